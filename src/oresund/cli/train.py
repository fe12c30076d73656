"""`oresund train`"""

from __future__ import annotations

import shlex
import signal
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from oresund.cli.output import SIGNAL_EXIT_BASE, describe, print_evaluation, say, warn
from oresund.cli.parsing import (
    TASK_HELP,
    EnvOption,
    LearnerOption,
    PresetOption,
    SetOption,
    StepsOption,
)
from oresund.cli.settings import gather_settings, parse_value
from oresund.errors import OresundError

if TYPE_CHECKING:
    from oresund.experiments import Run

# The only options that go with --resume. A run has recorded the others.
RESUME_OPTIONS = ("resume", "report", "checkpoint_seconds")


def train(
    context: typer.Context,
    task: Annotated[str | None, typer.Argument(metavar="TASK", help=TASK_HELP)] = None,
    learner: LearnerOption = None,
    preset: PresetOption = "default",
    seed: Annotated[int, typer.Option(metavar="N", help="The same seed gives the same run.")] = 0,
    steps: StepsOption = None,
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="A new or empty folder. Unless given, one under runs/."),
    ] = None,
    config: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A TOML file of the learner's settings.")
    ] = None,
    assignments: SetOption = None,
    env: EnvOption = None,
    report: Annotated[bool, typer.Option(help="Write report.html at the end.")] = True,
    tensorboard: Annotated[
        bool, typer.Option("--tensorboard", help="Also log to the run's tensorboard folder.")
    ] = False,
    resume: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Go on with this run, in place of a TASK.")
    ] = None,
    checkpoint_seconds: Annotated[
        float, typer.Option(metavar="N", help="The most training that a crash can cost.")
    ] = 30,
) -> None:
    """Train an agent, evaluate it, and save the run with a report."""
    from oresund import experiments

    if resume is not None:
        _refuse_others(context)
        run_training = partial(experiments.resume, resume)
    elif task is not None:
        run_training = partial(
            experiments.train,
            task,
            learner=learner,
            preset=preset,
            seed=seed,
            steps=None if steps is None else parse_value(steps),
            out=out,
            settings=gather_settings(config, assignments or []),
            env=gather_settings(None, env or []),
            tensorboard=tensorboard,
        )
    else:
        context.fail("Missing argument 'TASK'. Name a task, or a run with --resume DIR.")
    run = _with_display(partial(run_training, checkpoint_seconds=checkpoint_seconds))
    if evaluation := run.evaluation():
        print_evaluation(evaluation)
    say(f"\nThe run is saved in {run.folder}")
    if report:
        _report(run)
    _suggest(run)


def _with_display(run_training: Callable[..., Run]) -> Run:
    """Train with a progress display. If training stops early, say how to resume."""
    from rich.console import Console

    from oresund import experiments
    from oresund.cli.display import TrainingDisplay

    try:
        with closing(TrainingDisplay(Console(stderr=True))) as display:
            # The report comes after the score, which need not wait for it.
            return run_training(on_progress=display, report=False)
    except experiments.Interrupted as stop:
        warn(f"{stop}, at step {stop.run.checkpoint().steps:,}.")
        warn(f"To go on: oresund train --resume {_quoted(stop.run)}")
        warn(f"To score it: oresund eval {_quoted(stop.run)}")
        raise typer.Exit(SIGNAL_EXIT_BASE + stop.signal_number) from None
    except OSError as error:
        if display.folder is None:
            raise
        again = f"oresund train --resume {shlex.quote(str(display.folder))}"
        raise OresundError(
            f"{describe(error)}. Once that is mended, go on with: {again}"
        ) from error


def _refuse_others(context: typer.Context) -> None:
    for parameter in context.command.params:
        source = context.get_parameter_source(parameter.name or "")
        if source and source.name == "COMMANDLINE" and parameter.name not in RESUME_OPTIONS:
            context.fail(
                f"--resume goes on with the run's own settings: leave out {parameter.opts[0]}."
            )


def _report(run: Run) -> None:
    from oresund.experiments.report import try_to_report

    warn("Writing the report...")
    try:
        page = try_to_report(run)
    except KeyboardInterrupt:
        warn(f"Stopped. The run is complete. To write its report: oresund report {_quoted(run)}")
        raise typer.Exit(SIGNAL_EXIT_BASE + signal.SIGINT) from None
    if page:
        say(f"Its report is {page}")


def _suggest(run: Run) -> None:
    from oresund.experiments import RANDOM

    baseline = next(iter(run.task().baselines), RANDOM)
    say("Try next:")
    say(f"  oresund eval {_quoted(run)} --seed 1  # other unseen episodes")
    say(f"  oresund eval {_quoted(run)} --policy {baseline}  # a baseline to compare with")


def _quoted(run: Run) -> str:
    return shlex.quote(str(run.folder))
