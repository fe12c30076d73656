"""`oresund report`"""

from pathlib import Path
from typing import Annotated

import typer

from oresund.cli.output import say


def report(
    runs: Annotated[list[Path], typer.Argument(metavar="RUN...", help="The runs' folders.")],
    out: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="A new file. Unless given, report.html: in the folder of one run, or here.",
        ),
    ] = None,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace the file if it exists.")
    ] = False,
) -> None:
    """Write one HTML page about runs, side by side."""
    from oresund.experiments import write_report

    written = write_report(*runs, out=out, overwrite=overwrite)
    say(f"{'Replaced' if written.replaced else 'Wrote'} {written.page}")
    say(f"Its plots, numbers and videos are also in {written.folder}")
