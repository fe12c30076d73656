"""StealthEscape: the baseline against the enhanced agent, and what each enhancement is worth."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from time import process_time
from timeit import timeit

import numpy as np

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
    greater,
    listed,
    near,
    rate,
    verdict_of,
)
from oresund.experiments.reproduction.samples import LAST, Sample, first_win, pooled
from oresund.experiments.runs.run import StoredRun
from oresund.experiments.runs.storage import Table as Episodes
from oresund.experiments.scoring import Estimate
from oresund.tasks import FAMILIES

TITLE = "Stealth maze"
SUMMARY = (
    "No program was published, so the mazes, the networks' sizes and the shaping are ours, and the "
    "write-up's curves do not look measured. Every episode has a new maze. A run has converged "
    "once its last 50 episodes reach nine tenths of its final win rate, if that is 20% or more."
)
WINDOW, CONVERGED_SHARE, MIN_FINAL_RATE = 50, 0.9, 0.2
PUBLISHED_FIRST_GOAL = 18
TIMED_CALLS, TIMED_ROUNDS = 30, 8
Times = dict[str, Estimate]  # microseconds for one action, by agent

DEFAULT_STEPS = {"simple": 2_000_000, "lava": 2_000_000, "guards": 3_000_000, "complex": 4_000_000}
ENHANCEMENTS = FAMILIES["stealth"].switches
BASELINE, ENHANCED = "Baseline", "Enhanced"
PRESETS = {
    BASELINE: "original-baseline",
    ENHANCED: ORIGINAL,
    **{f"Without {name}": f"{ORIGINAL}-{name}" for name in ENHANCEMENTS},
}
# As many episodes, and a quarter of the replayed samples, in a sixth of the time.
DQN_CUT = {"num_envs": 8, "steps_per_update": 16, "batch_size": 128}


def _layout(layout: str) -> dict[str, Condition]:
    task = f"stealth:{layout}"
    return {
        **{
            name: Condition(task, each, cut=DQN_CUT, episodes=200) for name, each in PRESETS.items()
        },
        "Default": Condition(task, cut={"steps": DEFAULT_STEPS[layout]}),
        "Follow the wall": Condition(task, policy="follow-wall"),
        "Random": Condition(task, "original-baseline", policy=RANDOM, episodes=200),
    }


LAYOUT = {layout: _layout(layout) for layout in DEFAULT_STEPS}
CONDITIONS = (LAYOUT,)


def findings(samples: Samples) -> Study:
    charts = [
        chart
        for layout in ("simple", "complex")
        for chart in curves(
            replace(SUCCESS, title=f"Wins in the {layout} maze", by="episode"),
            {agent: samples[LAYOUT[layout][agent]] for agent in (BASELINE, ENHANCED)},
        )
    ]
    times = _action_times(samples)
    claims = [*_on_the_two_agents(samples), *_on_speed(samples, times), *_on_enhancements(samples)]
    tables = [
        _rates(samples, in_training=True),
        _rates(samples, in_training=False),
        _costs(samples, times),
    ]
    return Study(TITLE, SUMMARY, claims, tables, charts)


def _across(samples: Samples, agent: str) -> list[Sample]:
    return [samples[group[agent]] for group in LAYOUT.values()]


def _on_the_two_agents(samples: Samples) -> Iterator[Claim]:
    plain, enhanced = (
        [e.wins() for e in _across(samples, agent)] for agent in (BASELINE, ENHANCED)
    )
    runs = pooled(*_across(samples, BASELINE))
    yield Claim(
        "The baseline never reaches the goal.",
        verdict_of(runs.each(first_win) is None),
        f"It does in {counted(runs, runs.each(first_win))} runs.",
        runs.is_cut,
    )
    gain = _gain(samples, BASELINE)
    yield Claim(
        "The enhanced agent does better than the baseline.",
        between(gain, low=0),
        f"It wins {listed(enhanced)} of its last {LAST}, against {listed(plain)}: {_points(gain)}.",
        runs.is_cut,
    )
    yield Claim(
        "It does well on all four layouts (half of its games won).",
        all_of(between(each, low=0.5) for each in enhanced),
        "The rates above.",
        runs.is_cut,
    )


def _on_speed(samples: Samples, times: Times) -> Iterator[Claim]:
    plain, enhanced = (pooled(*_across(samples, agent)) for agent in (BASELINE, ENHANCED))
    first = enhanced.each(first_win)
    yield Claim(
        f"Its first goal comes at about episode {PUBLISHED_FIRST_GOAL} (9 to 27).",
        near(first, PUBLISHED_FIRST_GOAL, PUBLISHED_FIRST_GOAL / 2),
        f"It comes at episode {amount(first)}, in {counted(enhanced, first)} runs.",
        enhanced.is_cut,
    )
    slow, quick = plain.each(episodes_to_converge), enhanced.each(episodes_to_converge)
    yield Claim(
        "It converges sooner: in about 300 episodes, against 500.",
        greater(slow, quick),
        f"{counted(enhanced, quick)} of its runs converge, after {amount(quick)} episodes. "
        f"Of the baseline's, {counted(plain, slow)} do.",
        enhanced.is_cut,
    )
    pair = times[ENHANCED], times[BASELINE]
    yield Claim(
        "It takes a little longer to choose an action.",
        greater(*pair),
        f"The two take {listed(pair, amount)} microseconds.",
    )


def _on_enhancements(samples: Samples) -> Iterator[Claim]:
    for name in ENHANCEMENTS:
        gain = _gain(samples, f"Without {name}")
        yield Claim(
            f'The enhancement "{name}" helps.',
            between(gain, low=0),
            f"Over all layouts, it is worth {_points(gain)}.",
            samples[LAYOUT["simple"][ENHANCED]].is_cut,
        )


def _gain(samples: Samples, other: str) -> Estimate:
    """The enhanced agent's gain in win rate over another, paired by layout and seed."""
    ours, theirs = (pooled(*_across(samples, agent)).wins().values for agent in (ENHANCED, other))
    return Estimate.of(np.subtract(ours, theirs))


def _points(gain: Estimate) -> str:
    return f"{100 * gain.mean:+z.0f} points ({100 * gain.low:+z.0f} to {100 * gain.high:+z.0f})"


def _rates(samples: Samples, in_training: bool) -> Table:
    measure = Sample.wins if in_training else Sample.greedy
    agents = PRESETS if in_training else LAYOUT["simple"]
    rows: list[list[Cell | str]] = [
        [name, *(rate(measure(each)) for each in _across(samples, name))] for name in agents
    ]
    title = f"Wins in the last {LAST} training episodes" if in_training else "Greedy wins"
    caption = (
        "The write-up gives no win rates. Each ablation is the enhanced agent less one enhancement."
        if in_training
        else "The published agents have no memory, so without random actions they can stick."
    )
    return Table(title, caption, ("Agent", *LAYOUT), rows)


def _costs(samples: Samples, times: Times) -> Table:
    rows: list[list[Cell | str]] = [
        ["Published baseline", "never", "", "500", "", "", ""],
        ["Published enhanced", str(PUBLISHED_FIRST_GOAL), "", "300", "", "", ""],
    ]
    for agent in PRESETS:
        runs = pooled(*_across(samples, agent))
        first, converged = runs.each(first_win), runs.each(episodes_to_converge)
        learning = amount(first), counted(runs, first), amount(converged), counted(runs, converged)
        costs = amount(runs.processor_seconds(), ".1f"), amount(times[agent]).text
        rows.append([agent, *learning, *costs])
    header = ("Agent", "First goal", "Runs", "Converged", "Runs", "Training, s", "An action, µs")
    caption = (
        "Episodes, over all layouts, in the runs that got so far. They are numbered as they end, "
        "which with several envs can be a few places from where they began. Times are the "
        "processor's."
    )
    return Table("Episodes and compute", caption, header, rows)


def episodes_to_converge(table: Episodes) -> float | None:
    wins = table["success"]
    if len(wins) < LAST or (final := wins[-LAST:].mean()) < MIN_FINAL_RATE:
        return None
    moving = np.convolve(wins, np.ones(WINDOW), "valid") / WINDOW
    return float(np.argmax(moving >= CONVERGED_SHARE * final) + WINDOW)


def _action_times(samples: Samples) -> Times:
    """The best of several rounds, each of which times every run: a machine's speed drifts."""
    acts = {
        agent: [_one_action(member.run) for member in pooled(*_across(samples, agent)).members]
        for agent in PRESETS
    }
    rounds = [
        [
            [timeit(act, timer=process_time, number=TIMED_CALLS) for act in each]
            for each in acts.values()
        ]
        for _ in range(TIMED_ROUNDS)
    ]
    best = np.min(rounds, axis=0) / TIMED_CALLS * 1e6
    return {agent: Estimate.of(times) for agent, times in zip(acts, best, strict=True)}


def _one_action(run: StoredRun) -> Callable[[], object]:
    observation = np.zeros((1, *run.task().observation_space.shape), np.float32)
    return partial(run.policy(), observation)
