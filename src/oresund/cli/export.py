"""`oresund export`"""

from pathlib import Path
from typing import Annotated

import typer

from oresund.cli.output import warn
from oresund.cli.parsing import PresetOption, TaskArgument
from oresund.errors import OresundError
from oresund.terminal import escaped_xml


def export(
    task: TaskArgument,
    preset: PresetOption = "default",
    seed: Annotated[int, typer.Option(metavar="N", help="Selects the episode.")] = 0,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A new file, in place of standard output.")
    ] = None,
    plain: Annotated[
        bool, typer.Option("--plain", help="Leave out Oresund's extensions to Malmo's format.")
    ] = False,
) -> None:
    """Write one episode of a task as Mission XML."""
    from oresund.envs import export_episode
    from oresund.mission import write_mission

    mission = export_episode(task, seed=seed, preset=preset)
    # Bytes, because the XML declares UTF-8 whatever the terminal's encoding is.
    xml = escaped_xml(write_mission(mission, extensions=not plain)).encode()
    if out is None:
        typer.echo(xml, nl=False)
        return
    try:
        with out.open("xb") as file:
            file.write(xml)
    except FileExistsError:
        raise OresundError(f"{out} already exists. Remove it, or choose another name.") from None
    warn(f"Wrote {out}")
