"""`oresund play`"""

from typing import Annotated

import typer

from oresund.cli.output import describe_outcome, say, warn
from oresund.cli.parsing import CameraOption, SizeOption, TaskArgument
from oresund.errors import OresundError


def play(
    task: TaskArgument,
    camera: CameraOption = "first",
    size: SizeOption = "640x360",
    seed: Annotated[int, typer.Option(metavar="N", help="Selects the first episode.")] = 0,
) -> None:
    """Play a task or a mission with the keyboard and mouse."""
    from oresund.envs.playing import PlaySession
    from oresund.envs.spaces import LARGEST_SEED
    from oresund.envs.window import NoDisplayError
    from oresund.errors import whole_number
    from oresund.tasks import find_task

    whole_number("--seed", seed, 0, LARGEST_SEED)
    try:
        game = PlaySession(find_task(task), camera, size)
    except NoDisplayError as error:
        raise OresundError(
            f"play needs a window, but {error} Run it on a desktop or through `ssh -X`; "
            "or make a video with `oresund watch`."
        ) from None
    warn(game.instructions())
    for result in game.episodes(seed):
        say(describe_outcome(*result))
