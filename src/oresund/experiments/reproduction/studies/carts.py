"""CrossyCarts: the scoring rule on two to four tracks, and its one-track forerunner."""

from collections.abc import Iterator
from dataclasses import replace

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
    amount,
    between,
    counted,
    curves,
    listed,
    near,
    rate,
    verdict_of,
)
from oresund.experiments.reproduction.samples import LAST, Sample, first_win

TITLE = "Minecart crossing"
SUMMARY = (
    "The published program drew its goals once for a run, and stopped at its first crossing. Here "
    "each seed has fixed goals of its own, and trains on. With fixed goals every greedy episode is "
    "the same, and not unseen; the default task has new goals in each."
)
PUBLISHED_ATTEMPTS = 14  # on one track
FIXED = "Rule, fixed goals"

TRACKS = (2, 3, 4)
POSITION_ONLY = {"inputs": [0], "mirror": False, "nonzero_input": None, "steps": 3000}


def _crossing(tracks: int) -> dict[str, Condition]:
    task = f"carts:{tracks}"
    return {
        "Rule, fixed goals": Condition(
            task, ORIGINAL, seeds=5, seed_parameter="layout", episodes=5
        ),
        "Rule, new goals": Condition(task, ORIGINAL),
        "Default": Condition(task, cut={"steps": 3_000_000}),
        "Script": Condition(task, policy="scripted"),
        "Random": Condition(task, policy=RANDOM),
    }


CROSSING = {tracks: _crossing(tracks) for tracks in TRACKS}
ONE_TRACK = Condition(
    "carts:1",
    ORIGINAL,
    settings=POSITION_ONLY,
    seeds=20,
    seed_parameter="layout",
    episodes=5,
    quick_share=1,
)
CONDITIONS = (CROSSING, ONE_TRACK)


def findings(samples: Samples) -> Study:
    fixed = {f"{tracks} tracks": samples[group[FIXED]] for tracks, group in CROSSING.items()}
    chart = curves(replace(SUCCESS, title="Crossings with fixed goals", by="episode"), fixed)
    return Study(TITLE, SUMMARY, list(_claims(samples)), [_table(samples)], chart)


def _claims(samples: Samples) -> Iterator[Claim]:
    fixed = [samples[group[FIXED]] for group in CROSSING.values()]
    yield Claim(
        "The rule finds a way over two, three and four tracks (in any run).",
        verdict_of(all(each.each(first_win) for each in fixed)),
        f"{', '.join(map(_crossed, fixed))} seeds do, after "
        f"{listed((each.each(first_win) for each in fixed), amount)} attempts.",
        fixed[0].is_cut,
    )
    yield Claim(
        "It then crosses reliably (in 80% of its attempts).",
        all_of(between(each.wins(), low=0.8) for each in fixed),
        f"It crosses in {listed(each.wins() for each in fixed)} of its last {LAST}.",
        fixed[0].is_cut,
    )
    alone = samples[ONE_TRACK]
    yield Claim(
        f"On one track, position alone does it in about {PUBLISHED_ATTEMPTS} attempts (7 to 21).",
        near(alone.each(first_win), PUBLISHED_ATTEMPTS, PUBLISHED_ATTEMPTS / 2),
        f"{_crossed(alone)} seeds cross, after {amount(alone.each(first_win))} attempts.",
        alone.is_cut,
    )


def _table(samples: Samples) -> Table:
    group = [(1, "Rule, position only", ONE_TRACK)]
    group += [(tracks, *entry) for tracks, each in CROSSING.items() for entry in each.items()]
    rows: list[list[Cell | str]] = []
    for tracks, agent, condition in group:
        sample, in_training = samples[condition], ["", "", ""]
        if condition.preset == ORIGINAL:
            first = amount(sample.each(first_win))
            rows.append([str(tracks), agent, _crossed(sample), first, rate(sample.wins())])
        else:
            rows.append([str(tracks), agent, *in_training])
        rows[-1].append(rate(sample.greedy()))
    header = ("Tracks", "Agent", "Seeds that cross", "Attempts to the first")
    caption = "The write-up gives no rates, and attempts only for one track."
    return Table(
        "One to four tracks", caption, (*header, f"Last {LAST} in training", "Greedy"), rows
    )


def _crossed(sample: Sample) -> str:
    return counted(sample, sample.each(first_win))
