"""`oresund check`"""

from pathlib import Path
from typing import Annotated

import typer

from oresund.cli.output import describe
from oresund.errors import OresundError


def check(
    files: Annotated[
        list[str], typer.Argument(metavar="FILE...", help="Mission XML files, or tasks in Python.")
    ],
) -> None:
    """Say whether missions run here, and why not.

    The exit status is 0 if all of them do, and 1 if any does not.
    """
    verdicts = [_check_one(Path(file)) for file in files]
    if not all(verdicts):
        raise typer.Exit(1)


def _check_one(file: Path) -> bool:
    from oresund.envs import check_mission

    try:
        notes, runs = check_mission(file), True
    except (OresundError, OSError) as error:
        notes, runs = describe(error).splitlines(), False
    print(f"{file}: {'runs' if runs else 'does not run'}")
    for note in notes:
        print(f"  {note}")
    return runs
