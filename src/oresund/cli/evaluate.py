"""`oresund eval`"""

import json
from dataclasses import asdict
from typing import Annotated

import typer

from oresund.cli.output import print_evaluation
from oresund.cli.parsing import BaselineOption, EnvOption, RunPresetOption
from oresund.cli.settings import gather_settings


def evaluate(
    run_or_task: Annotated[
        str,
        typer.Argument(
            metavar="RUN|TASK", help="A run's folder; or, with --policy, a task or a mission file."
        ),
    ],
    policy: BaselineOption = None,
    preset: RunPresetOption = None,
    env: EnvOption = None,
    episodes: Annotated[int, typer.Option(metavar="N", help="Episodes to play.")] = 1000,
    seed: Annotated[int, typer.Option(metavar="N", help="Selects the episodes.")] = 0,
    as_json: Annotated[bool, typer.Option("--json", help="Print the result as JSON.")] = False,
) -> None:
    """Score a run or a baseline on unseen episodes."""
    from oresund import experiments

    options = gather_settings(None, env or [])
    result = experiments.evaluate(
        run_or_task, policy=policy, preset=preset, env=options, episodes=episodes, seed=seed
    )
    if as_json:
        print(json.dumps(asdict(result), indent=2))
    else:
        print_evaluation(result)
