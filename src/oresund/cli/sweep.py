"""`oresund sweep`"""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from oresund.cli.jobs import RayOption, WorkersOption, counting_jobs
from oresund.cli.output import say, warn
from oresund.cli.parsing import EnvOption, LearnerOption, SetOption, StepsOption
from oresund.cli.settings import gather_settings, parse_axes, parse_value
from oresund.errors import OresundError, unknown_name

if TYPE_CHECKING:
    from oresund.experiments.sweeps import Ranking

FILE_KEYS = "task learner preset steps seeds search metric minimise episodes".split()
FILE_TABLES = ("vary", "settings", "env")
REPORTED = 4  # best points in the report: more would crowd the plots


def sweep(
    task_or_file: Annotated[
        str, typer.Argument(metavar="TASK|FILE", help="A task, or a .toml file about a sweep.")
    ],
    vary: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME=VALUES",
            help="Such as gamma=0.9,0.99 or learner=ppo,dqn or env.lag=0,2; in a search, also "
            "gamma=0.9..1 or learning_rate=log:1e-4..1e-2. It can be repeated.",
        ),
    ] = None,
    seeds: Annotated[
        str | None, typer.Option(metavar="N", help="How many (3), or a list such as [5,6].")
    ] = None,
    search: Annotated[
        int | None, typer.Option(metavar="N", help="Have Optuna choose N points, not a grid.")
    ] = None,
    metric: Annotated[
        str | None, typer.Option(metavar="NAME", help="success, return, steps or a task's own.")
    ] = None,
    minimise: Annotated[bool, typer.Option("--minimise", help="Lower is better.")] = False,
    learner: LearnerOption = None,
    preset: Annotated[str | None, typer.Option(metavar="NAME", help="The task's preset.")] = None,
    steps: StepsOption = None,
    assignments: SetOption = None,
    env: EnvOption = None,
    episodes: Annotated[int | None, typer.Option(metavar="N", help="Per evaluation.")] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Unless given, one under sweeps/.")
    ] = None,
    workers: WorkersOption = None,
    ray: RayOption = None,
    report: Annotated[bool, typer.Option(help="Write report.html about the best four.")] = True,
) -> None:
    """Train over a grid or a search of settings and seeds, and rank them."""
    from oresund import experiments
    from oresund.cli.ranking import print_ranking
    from oresund.learn.settings import merged_tables

    flags = {
        "seeds": seeds and parse_value(seeds),
        "steps": steps and parse_value(steps),
        "minimise": minimise or None,
        "vary": parse_axes(vary or []),
        "settings": gather_settings(None, assignments or []),
        "env": gather_settings(None, env or []),
        "search": search,
        "metric": metric,
        "learner": learner,
        "preset": preset,
        "episodes": episodes,
        "out": out,
    }
    given = {name: value for name, value in flags.items() if value not in (None, {})}
    arguments = merged_tables(_described(task_or_file), given)
    with counting_jobs() as counter:
        ranking = experiments.sweep(**arguments, workers=workers, ray=ray, on_result=counter)
        warn(counter.summary())
        print_ranking(ranking)
        if report and ranking[0].runs:
            _report(ranking)


def _described(task_or_file: str) -> dict[str, Any]:
    from oresund.experiments.sweeps import DEFAULT_PARENT

    path = Path(task_or_file)
    if path.suffix.lower() != ".toml":
        return {"task": task_or_file}
    given, valid = gather_settings(path, []), (*FILE_KEYS, *FILE_TABLES)
    for name in given.keys() - set(valid):
        hint = "A learner's settings go under [settings] or [vary]."
        raise OresundError(f"{path}: {unknown_name('key', name, valid)} {hint}")
    if not isinstance(task := given.get("task"), str):
        raise OresundError(f'{path} must name a task on its first lines, as in task = "pacman".')
    is_file = Path(task).suffix.lower() in (".xml", ".py")
    return given | {
        "task": path.parent / task if is_file else task,
        "out": DEFAULT_PARENT / path.stem,
    }


def _report(ranking: Ranking) -> None:
    from oresund.experiments import write_report
    from oresund.experiments.runs.storage import REPORT_FILE

    warn("Writing the report...")
    runs = [run for entry in ranking.entries[:REPORTED] for run in entry.runs]
    written = write_report(*runs, out=ranking.folder / REPORT_FILE, overwrite=True)
    say(f"The report is {written.page}")
