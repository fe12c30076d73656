"""`oresund run`"""

from pathlib import Path
from typing import Annotated

import typer

from oresund.cli.parsing import MinecraftOption


def run(
    script: Annotated[Path, typer.Argument(metavar="SCRIPT", help="A Python program for Malmo.")],
    arguments: Annotated[
        list[str] | None, typer.Argument(metavar="[ARG...]", help="For the program.")
    ] = None,
    seed: Annotated[
        int | None, typer.Option(metavar="N", help="Seeds the game, and the program's randomness.")
    ] = None,
    realtime: Annotated[
        bool, typer.Option("--realtime", help="Keep to the real clock, as Minecraft would.")
    ] = False,
    max_missions: Annotated[
        int | None, typer.Option(metavar="N", min=0, help="End the program when it asks for more.")
    ] = None,
    minecraft: MinecraftOption = None,
) -> None:
    """Run an unmodified Malmo program, faster than real time.

    Options for Oresund go before SCRIPT. All that follows it goes to the program.
    """
    from oresund.malmo.launcher.launch import launch
    from oresund.malmo.wire.addresses import read_addresses

    games = read_addresses(minecraft or [])
    launch(
        script,
        arguments or [],
        seed=seed,
        realtime=realtime,
        most_missions=max_missions,
        minecraft=games,
    )
