"""steve.ai: DQN against one, two and three zombies."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from oresund.experiments.evaluation import RANDOM
from oresund.experiments.report.learning import SUCCESS
from oresund.experiments.reproduction.conditions import ORIGINAL, Condition
from oresund.experiments.reproduction.findings import (
    Cell,
    Claim,
    Samples,
    Study,
    Table,
    all_of,
    curves,
    greater,
    listed,
    near,
    rate,
)
from oresund.experiments.reproduction.samples import first_win
from oresund.experiments.runs.storage import Table as Episodes
from oresund.tasks.arena import PUBLISHED_SUCCESS

TITLE = "Zombie arena"
SUMMARY = (
    "A rate in training counts from the first win on, as the published ones do. A script aims for "
    "every agent but the default and the scripted one. The published plots imply steps of some 10 "
    "ticks, in place of the nominal 2 to 4, so both are run: slow steps let the sword recharge."
)

ZOMBIES = (1, 2, 3)
# The published plots imply some 10 ticks for a step that strikes, in place of the nominal 4.
SLOW = {"ticks_per_step": 8}
# About 200 episodes, by which training was said to be done.
STEPS, SLOW_STEPS = 20_000, 8_000


def _arena(zombies: int) -> dict[str, Condition]:
    task = f"arena:{zombies}"
    return {
        "DQN": Condition(task, ORIGINAL, cut={"steps": STEPS}),
        "DQN, slow steps": Condition(task, ORIGINAL, env=SLOW, cut={"steps": SLOW_STEPS}),
        "Always strike": Condition(task, ORIGINAL, policy="strike"),
        "Always strike, slow steps": Condition(task, ORIGINAL, policy="strike", env=SLOW),
        "Default": Condition(task, cut={"steps": 1_000_000 + 200_000 * zombies}),
        "Script": Condition(task, policy="scripted"),
        "Random": Condition(task, ORIGINAL, policy=RANDOM),
    }


ARENA = {zombies: _arena(zombies) for zombies in ZOMBIES}
CONDITIONS = (ARENA,)


def findings(samples: Samples) -> Study:
    charts = [
        chart
        for agent in ("DQN", "DQN, slow steps")
        for chart in curves(
            replace(SUCCESS, title=f"{agent}: wins", by="episode"),
            {f"{count} against one": samples[group[agent]] for count, group in ARENA.items()},
        )
    ]
    return Study(TITLE, SUMMARY, list(_claims(samples)), [_table(samples)], charts)


def _claims(samples: Samples) -> Iterator[Claim]:
    nominal, slow = (
        [samples[group[agent]].wins_of(_from_first_win) for group in ARENA.values()]
        for agent in ("DQN", "DQN, slow steps")
    )
    striking, random = (
        [samples[group[agent]].greedy() for group in ARENA.values()]
        for agent in ("Always strike", "Random")
    )
    reported, cut = PUBLISHED_SUCCESS.values(), samples[ARENA[1]["DQN"]].is_cut
    yield Claim(
        "DQN wins 92%, 65% and 38% against one, two and three zombies (within 10 points).",
        all_of(near(found, target, 0.1) for found, target in zip(nominal, reported, strict=True)),
        f"It wins {listed(nominal)}; with slow steps, {listed(slow)}.",
        cut,
    )
    yield Claim(
        "Each further zombie makes the fight harder.",
        all_of(greater(*pair) for pair in pairwise(nominal)),
        f"It wins {listed(nominal)}.",
        cut,
    )
    yield Claim(
        "The network learns to fight: it beats both always striking and random actions.",
        all_of(map(greater, nominal * 2, striking + random)),
        f"Always striking wins {listed(striking)}; random actions, {listed(random)}.",
        cut,
    )


def _table(samples: Samples) -> Table:
    rows: list[list[Cell | str]] = []
    for agent, first in ARENA[1].items():
        found = [samples[group[agent]] for group in ARENA.values()]
        if agent.startswith("DQN"):
            rows.append(
                [f"{agent}, in training", *(rate(e.wins_of(_from_first_win)) for e in found)]
            )
        rows.append([agent + ", greedy" * (not first.policy), *(rate(e.greedy()) for e in found)])
    published: list[Cell | str] = ["Published", *map(rate, PUBLISHED_SUCCESS.values())]
    caption = "Win rates. Always striking has the published 10% of random actions."
    header = ("Agent", "One zombie", "Two", "Three")
    return Table("One to three zombies", caption, header, [published, *rows])


def _from_first_win(table: Episodes) -> NDArray[np.float64]:
    return table["success"][int(first_win(table) or 1) - 1 :]
