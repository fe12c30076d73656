"""`oresund check`"""

from pathlib import Path
from typing import Annotated

import typer

from oresund.cli.output import describe, say
from oresund.errors import OresundError


def check(
    files: Annotated[
        list[str], typer.Argument(metavar="FILE...", help="Mission XML files, or tasks in Python.")
    ],
) -> None:
    """Say whether missions run here, what wins them, and what differs from the game.

    The exit status is 0 if all of them do, and 1 if any does not.
    """
    verdicts = [_check_one(Path(file)) for file in files]
    if not all(verdicts):
        raise typer.Exit(1)


def _check_one(file: Path) -> bool:
    from oresund.envs.making import checked_task
    from oresund.sim.build.compiled import all_notes
    from oresund.tasks.mission_file import what_wins

    try:
        task = checked_task(file)
        notes, runs = [*what_wins(task), *all_notes(task.compiled)], True
    except (OresundError, OSError) as error:
        notes, runs = describe(error).splitlines(), False
    say(f"{file}: {'runs' if runs else 'does not run'}")
    for note in notes:
        say(f"  {note}")
    return runs
