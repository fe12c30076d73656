"""A study's findings, apart from their presentation: verdicts, claims, tables and budget cuts.

A verdict needs a whole 95% interval on one side of the claim's threshold. Budget cuts are derived
from the jobs themselves, so that none can go unreported.
"""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum

from oresund.experiments.report.charts import Chart
from oresund.experiments.report.groups import Group, flatten, split
from oresund.experiments.report.learning import Plot, draw
from oresund.experiments.report.templating import UNKNOWN
from oresund.experiments.reproduction.conditions import Condition, Size
from oresund.experiments.reproduction.samples import Sample
from oresund.experiments.scoring import DEFAULT_EPISODES, Estimate

Samples = Mapping[Condition, Sample]
"""Conditions that this size of reproduction skips are absent."""


class Verdict(Enum):
    HOLDS = "holds"
    FAILS = "does not hold"
    OPEN = "undecided"


def between(found: Estimate | None, low: float = -math.inf, high: float = math.inf) -> Verdict:
    """Whether the true value is above `low` and below `high`."""
    if found is None:
        return Verdict.OPEN
    if low < found.low and found.high < high:
        return Verdict.HOLDS
    return Verdict.FAILS if found.high <= low or found.low >= high else Verdict.OPEN


def near(found: Estimate | None, target: float, tolerance: float) -> Verdict:
    return between(found, target - tolerance, target + tolerance)


def greater(first: Estimate | None, second: Estimate | None) -> Verdict:
    """Whether the first is the greater."""
    return between(difference(first, second), low=0)


def difference(first: Estimate | None, second: Estimate | None) -> Estimate | None:
    """`first` minus `second`, with an interval by Newcombe's method."""
    if first is None or second is None:
        return None
    delta = first.mean - second.mean
    below = math.hypot(first.mean - first.low, second.high - second.mean)
    above = math.hypot(first.high - first.mean, second.mean - second.low)
    return Estimate((delta,), delta - below, delta + above)


def all_of(verdicts: Iterable[Verdict]) -> Verdict:
    found = set(verdicts)
    return next(each for each in (Verdict.FAILS, Verdict.OPEN, Verdict.HOLDS) if each in found)


def verdict_of(true: bool) -> Verdict:
    """The verdict on a claim that a single run can settle."""
    return Verdict.HOLDS if true else Verdict.FAILS


@dataclass(frozen=True)
class Cell:
    """A figure, the interval or the range beside it, and for a rate the length of its bar."""

    text: str
    spread: str = ""
    share: float | None = None

    def __str__(self) -> str:
        return f"{self.text} ({self.spread})" if self.spread else self.text


@dataclass(frozen=True)
class Table:
    title: str
    caption: str
    header: Sequence[str]
    rows: Sequence[Sequence[Cell | str]]


@dataclass(frozen=True)
class Claim:
    """A published conclusion, and what became of it here."""

    statement: str
    verdict: Verdict
    evidence: str
    is_cut: bool = False
    """It was tested with less training than was published."""


@dataclass(frozen=True)
class Study:
    """One task's experiments."""

    title: str
    summary: str
    claims: Sequence[Claim] = ()
    tables: Sequence[Table] = ()
    charts: Sequence[Chart] = field(default=(), repr=False)


def rate(found: Estimate | float | None) -> Cell:
    """A rate's cell, with its interval if it was measured here."""
    if found is None:
        return Cell(UNKNOWN)
    if not isinstance(found, Estimate):
        return Cell(f"{found:.0%}", share=found)
    return Cell(f"{found.mean:.0%}", f"{100 * found.low:.0f} to {100 * found.high:.0f}", found.mean)


def amount(found: Estimate | None, style: str = ",.0f") -> Cell:
    """A quantity's cell, with its lowest and highest seed where they differ."""
    if found is None:
        return Cell(UNKNOWN)
    mean, low, high = (format(x, style) for x in (found.mean, min(found.values), max(found.values)))
    return Cell(mean, "" if low == high else f"{low} to {high}")


def listed(found: Iterable[Estimate | None], show: Callable[..., Cell] = rate) -> str:
    """Means in a sentence: `1%, 2% and 3%`."""
    *others, last = (show(each).text for each in found)
    return f"{', '.join(others)} and {last}" if others else last


def counted(sample: Sample, found: Estimate | None) -> str:
    """How many of the runs have the figure: `2 of 3`."""
    return f"{len(found.values) if found else 0} of {len(sample.results)}"


def curves(plot: Plot, samples: Mapping[str, Sample]) -> list[Chart]:
    """A learning curve for each label."""
    groups = [Group(n, label, each.members) for n, (label, each) in enumerate(samples.items())]
    return list(draw(plot, groups))


def cuts_of(condition: Condition, size: Size) -> str:
    """How a condition's training differs from the uncut size's. Empty if it does not."""
    if condition.policy:
        return ""
    whole, own = (
        dict(flatten(condition.config(each).settings.to_mapping())) for each in (Size.UNCUT, size)
    )
    changed = (name for name in whole if whole[name] != own[name])
    return "; ".join(f"{name} {_tidy(own[name])} for {_tidy(whole[name])}" for name in changed)


def cut_tables(conditions: Iterable[Condition], size: Size) -> list[Table]:
    """The table of budget cuts, or none if nothing is cut."""
    trained = [condition for condition in conditions if not condition.policy]
    rows = [
        (", ".join(dict.fromkeys(condition.task.partition(":")[2] for condition in alike)), *key)
        for key, alike in split(trained, lambda condition: _described(condition, size)).items()
        if key[1]
    ]
    caption = "Each setting that was changed to save time, and the value that it stands in for."
    return [Table("Budgets cut", caption, ("Variants", "Agent", "Cut"), rows)] if rows else []


def _described(condition: Condition, size: Size) -> tuple[str, str]:
    agent = f"{condition.preset.partition('-')[0]}, {condition.config(size).learner}"
    if not (jobs := condition.jobs(size)):
        return agent, "a longer run is left out"
    episodes = jobs[0].work.eval_spec.episodes
    fewer = f"evaluation episodes {episodes:,} for {DEFAULT_EPISODES:,}"
    cuts = cuts_of(condition, size), fewer if episodes < DEFAULT_EPISODES else ""
    return agent, "; ".join(filter(None, cuts))


def _tidy(value: str) -> str:
    return f"{int(value):,}" if value.isdigit() else value
