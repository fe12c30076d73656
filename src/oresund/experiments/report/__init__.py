"""One self-contained HTML page about runs, and a folder of its plots, numbers and videos.

    groups -> agents -> scores, learning, tasks/, videos -> contents -> page -> destination

Matplotlib and Jinja2 are imported only when a report is made.
"""

from __future__ import annotations

import os
import shlex
import warnings
from pathlib import Path
from typing import TYPE_CHECKING

from oresund.errors import OresundError
from oresund.experiments.report.destination import Destination
from oresund.experiments.report.groups import open_runs
from oresund.experiments.runs.run import StoredRun
from oresund.terminal import escaped

if TYPE_CHECKING:
    from torch import nn


class ReportFailed(UserWarning):
    """A run was trained and saved, but its report could not be made."""


def write_report(
    *runs: str | os.PathLike[str],
    out: str | os.PathLike[str] | None = None,
    overwrite: bool = False,
    network: nn.Module | None = None,
) -> Destination:
    """Write the report of one run, or of several side by side, and say where it is.

    Args:
        runs: Runs or their folders. Those that differ only in seed are shown as one group.
        out: The page. Unless given, `report.html` in the folder of one run, or here for several.
        overwrite: Replace `out` if it exists. A run's own report is always brought up to date.
        network: The module that the runs were trained with, if it was your own.
    """
    if not runs:
        raise OresundError("a report needs at least one run.")
    members = open_runs(runs)
    destination = Destination.choose([member.run for member in members], out, overwrite)

    from oresund.experiments.report.contents import gather  # slow, so the input is checked first
    from oresund.experiments.report.page import render_page

    contents = gather(members, network)
    destination.write(render_page(contents), contents.files)
    return destination


def try_to_report(run: StoredRun, network: nn.Module | None = None) -> Path | None:
    """Write a finished run's report. A failure only warns, so the caller still gets the run."""
    try:
        return write_report(run, network=network).page
    except Exception as error:
        message = (
            f"The run is saved, but its report failed ({type(error).__name__}: {error}). "
            f"To try again: oresund report {shlex.quote(str(run.folder))}"
        )
        warnings.warn(escaped(message), ReportFailed, stacklevel=3)
        return None
