"""`oresund eval`"""

import json
from dataclasses import asdict
from typing import Annotated

import typer

from oresund.cli.output import print_evaluation, say, warn
from oresund.cli.parsing import BaselineOption, EnvOption, MinecraftOption, RunPresetOption
from oresund.cli.settings import gather_settings

EPISODES, EPISODES_IN_REAL_TIME = 1000, 30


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
    episodes: Annotated[
        int | None,
        typer.Option(metavar="N", help="Episodes to play.", show_default="1000; in Minecraft, 30"),
    ] = None,
    seed: Annotated[int, typer.Option(metavar="N", help="Selects the episodes.")] = 0,
    as_json: Annotated[bool, typer.Option("--json", help="Print the result as JSON.")] = False,
    minecraft: MinecraftOption = None,
) -> None:
    """Score a run or a baseline on unseen episodes."""
    from oresund import experiments

    options = gather_settings(None, env or [])
    usual = EPISODES_IN_REAL_TIME if minecraft else EPISODES
    result = experiments.evaluate(
        run_or_task,
        policy=policy,
        preset=preset,
        env=options,
        episodes=usual if episodes is None else episodes,
        seed=seed,
        minecraft=minecraft or (),
        tell=warn,
    )
    if as_json:
        say(json.dumps(asdict(result), indent=2))
    else:
        print_evaluation(result)
