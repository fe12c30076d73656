"""What a chapter of the reproduction says, apart from how it is shown."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from oresund.experiments.estimates import Estimate
from oresund.experiments.report.charts import Chart
from oresund.experiments.report.groups import Group
from oresund.experiments.report.learning import Plot, draw
from oresund.experiments.report.templating import UNKNOWN
from oresund.experiments.reproduction.arms import Arm
from oresund.experiments.reproduction.samples import Sample
from oresund.experiments.reproduction.verdicts import Verdict

Samples = Mapping[Arm, Sample]
"""An arm that this size of reproduction leaves out is not in it."""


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
class Chapter:
    """One task's experiments."""

    title: str
    summary: str
    claims: Sequence[Claim] = ()
    tables: Sequence[Table] = ()
    charts: Sequence[Chart] = field(default=(), repr=False)


def rate(found: Estimate | float | None) -> Cell:
    """With its interval, if it was measured here."""
    if found is None:
        return Cell(UNKNOWN)
    if not isinstance(found, Estimate):
        return Cell(f"{found:.0%}", share=found)
    return Cell(f"{found.mean:.0%}", f"{100 * found.low:.0f} to {100 * found.high:.0f}", found.mean)


def amount(found: Estimate | None, style: str = ",.0f") -> Cell:
    """With its lowest and highest seed, where they differ."""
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
