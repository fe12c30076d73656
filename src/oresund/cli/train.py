"""`oresund train`"""

from __future__ import annotations

import shlex
import signal
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from oresund.cli.output import print_evaluation, warn
from oresund.cli.parsing import EnvOption, PresetOption, TaskArgument
from oresund.cli.settings import gather_settings, parse_value

if TYPE_CHECKING:
    from oresund.experiments import Run

SIGNAL_EXIT_BASE = 128  # as in shells: the status is this plus the signal's number


def train(
    task: TaskArgument,
    learner: Annotated[
        str | None, typer.Option(metavar="NAME", help="Unless given, the task's own.")
    ] = None,
    preset: PresetOption = "default",
    seed: Annotated[int, typer.Option(metavar="N", help="The same seed gives the same run.")] = 0,
    steps: Annotated[
        str | None, typer.Option(metavar="N", help="Steps to train for, such as 500000 or 2e6.")
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="A new or empty folder. Unless given, one under runs/."),
    ] = None,
    config: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A TOML file of the learner's settings.")
    ] = None,
    assignments: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="NAME=VALUE", help="Change a setting. It can be repeated."),
    ] = None,
    env: EnvOption = None,
    report: Annotated[bool, typer.Option(help="Write report.html at the end.")] = True,
    tensorboard: Annotated[
        bool, typer.Option("--tensorboard", help="Also log to the run's tensorboard folder.")
    ] = False,
) -> None:
    """Train an agent, evaluate it, and save the run with a report."""
    from rich.console import Console

    from oresund import experiments
    from oresund.cli.display import TrainingDisplay

    try:
        with closing(TrainingDisplay(Console(stderr=True))) as display:
            run = experiments.train(
                task,
                learner=learner,
                preset=preset,
                seed=seed,
                steps=None if steps is None else parse_value(steps),
                out=out,
                settings=gather_settings(config, assignments or []),
                env=gather_settings(None, env or []),
                on_progress=display,
                report=False,  # it comes after the score, which need not wait for it
                tensorboard=tensorboard,
            )
    except experiments.Interrupted as stop:
        warn(f"{stop}, at step {stop.run.checkpoint().steps:,}.")
        warn(f"To score it: oresund eval {_quoted(stop.run)}")
        raise typer.Exit(SIGNAL_EXIT_BASE + stop.signal_number) from None
    if evaluation := run.evaluation():
        print_evaluation(evaluation)
    print(f"\nThe run is saved in {run.folder}", flush=True)
    if report:
        _report(run)
    _suggest(run)


def _report(run: Run) -> None:
    from oresund.experiments.report import try_to_report

    warn("Writing the report...")
    try:
        page = try_to_report(run)
    except KeyboardInterrupt:
        warn(f"Stopped. The run is complete. To write its report: oresund report {_quoted(run)}")
        raise typer.Exit(SIGNAL_EXIT_BASE + signal.SIGINT) from None
    if page:
        print(f"Its report is {page}")


def _suggest(run: Run) -> None:
    from oresund.experiments import RANDOM

    baseline = next(iter(run.task().baselines), RANDOM)
    print("Try next:")
    print(f"  oresund eval {_quoted(run)} --seed 1  # other unseen episodes")
    print(f"  oresund eval {_quoted(run)} --policy {baseline}  # a baseline to compare with")


def _quoted(run: Run) -> str:
    return shlex.quote(str(run.folder))
