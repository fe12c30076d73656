"""Learning curves: a line for each group, in a band from its lowest seed to its highest.

Any number of episodes is binned into at most a hundred points, in linear time.
"""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter
from numpy.typing import NDArray

from oresund.experiments.report.charts import (
    COLOURS,
    MUTED,
    Canvas,
    Chart,
    colour_of,
    count_along_x,
)
from oresund.experiments.report.groups import Group, Member, split
from oresund.experiments.runs.storage import Table

MIN_POINTS, MAX_POINTS = 20, 100
MIN_PER_BIN = 10  # on average: the write-ups smooth over ten episodes
LINE_STYLES = ("-", "--", ":", "-.")  # once the colours have run out
MAX_MARKED_POINTS = 25
MAX_AXIS_TICKS = 6
LINEAR_RANGE = 30  # the x axis is logarithmic if run lengths differ by more than this factor
BAND_OPACITY = 0.2
RATE_LIMITS = (-0.03, 1.03)

Numbers = NDArray[np.float64]
Column = Callable[[Table], Numbers]


class Series(NamedTuple):
    """One run's values, in order of x, which counts steps or episodes from 1. NaN is no value."""

    x: Numbers
    y: Numbers


class Curve(NamedTuple):
    """For each non-empty bin of x: the mean and range of the runs' own means."""

    start: Numbers
    end: Numbers
    """A bin is from `start`, exclusive, to `end`, inclusive."""
    mean: Numbers
    lowest: Numbers
    highest: Numbers
    runs: Numbers
    """The number of runs with a value in the bin."""

    @property
    def middle(self) -> Numbers:
        return (self.start + self.end) / 2


def even_bins(runs: Sequence[Series], min_per_bin: int = MIN_PER_BIN) -> Numbers:
    """Edges of equal bins, each with about `min_per_bin` values of a run if that gives enough."""
    values = max(int(np.isfinite(run.y).sum()) for run in runs)
    points = max(values // min_per_bin, min(values, MIN_POINTS), 1)
    return np.linspace(0, _last(runs), min(points, MAX_POINTS) + 1)


def fixed_bins(runs: Sequence[Series], unit: int) -> Numbers:
    """Edges of bins sized a multiple of `unit`. A short last bin is dropped, unless it is alone."""
    last = _last(runs)
    size = unit * math.ceil(last / (unit * MAX_POINTS))
    return np.arange(0.0, last + 1, size) if last >= size else np.array([0, last])


def average(runs: Sequence[Series], edges: Numbers) -> Curve:
    """Average the runs by bin. Each has equal weight, however many episodes it has in the bin."""
    means = np.array([_means(run, edges) for run in runs])
    counts = np.isfinite(means).sum(axis=0)
    used = counts > 0
    means = means[:, used]
    return Curve(
        edges[:-1][used],
        edges[1:][used],
        np.nanmean(means, axis=0),
        np.nanmin(means, axis=0),
        np.nanmax(means, axis=0),
        counts[used],
    )


def _last(runs: Sequence[Series]) -> float:
    return max(float(run.x.max(initial=1)) for run in runs)


def _means(run: Series, edges: Numbers) -> Numbers:
    known = np.isfinite(run.y) & (run.x > edges[0]) & (run.x <= edges[-1])
    bins = np.searchsorted(edges, run.x[known]) - 1
    counts = np.bincount(bins, minlength=len(edges) - 1)
    totals = np.bincount(bins, run.y[known], minlength=len(edges) - 1)
    return np.where(counts > 0, totals / np.maximum(counts, 1), np.nan)


@dataclass(frozen=True)
class Plot:
    """What to draw a curve of."""

    name: str
    title: str
    caption: str
    y: str | Column
    """A column of the table, or a function of the table."""
    by: str = "step"
    """The x axis: `step` or `episode`."""
    is_rate: bool = False
    is_zoomed: bool = False
    """Fit a rate's axis to its values, instead of 0 to 100%."""
    table: Callable[[Member], Table] = lambda member: member.episodes
    bins: Callable[[Sequence[Series]], Numbers] = even_bins

    def series(self, member: Member) -> Series:
        """The run's values. Empty if it lacks the column, as before its first update."""
        table = self.table(member)
        try:
            y = table[self.y] if isinstance(self.y, str) else self.y(table)
            return Series(table["step"] if self.by == "step" else np.arange(1.0, len(y) + 1), y)
        except KeyError:
            return Series(np.empty(0), np.empty(0))

    def curve(self, group: Group) -> Curve:
        runs = [self.series(member) for member in group.members]
        return average(runs, self.bins(runs))


SUCCESS = Plot(
    "success",
    "Success rate",
    "The share of training episodes won, exploration included.",
    "success",
    is_rate=True,
)
RETURN = Plot("return", "Return", "The mean undiscounted return of training episodes.", "return")
LOSS = Plot(
    "loss",
    "Loss",
    "What the learner minimises. Its targets move as the policy does, so it need not fall.",
    "loss",
    table=lambda member: member.losses,
    bins=partial(even_bins, min_per_bin=2),
)


def learning_charts(groups: Sequence[Group]) -> Iterator[Chart]:
    """All success rates share a chart. Returns and losses share one only if they are comparable."""
    yield from draw(SUCCESS, groups)
    rewards = split(groups, lambda group: (group.family or group.record.task, group.record.preset))
    for alike in rewards.values():
        yield from draw(RETURN, alike)
    for alike in rewards.values():
        for same_learner in split(alike, lambda group: group.record.learner).values():
            yield from draw(LOSS, same_learner)


def draw(
    plot: Plot, groups: Sequence[Group], levels: Mapping[str, float] | None = None
) -> Iterator[Chart]:
    """The chart, unless no run has a value for it. `levels` are lines to compare with."""
    curves = {group: curve for group in groups if len((curve := plot.curve(group)).mean)}
    if not curves:
        return
    canvas = Canvas(plot.title)
    axes = canvas.axes(f"Training {plot.by}s")
    keys = [_draw_curve(axes, group, curve) for group, curve in curves.items()]
    for label, level in (levels or {}).items():
        keys.append((axes.axhline(level, color=MUTED, linestyle="--", linewidth=1), label))
    _scale(axes, plot, [curve.end[-1] for curve in curves.values()])
    canvas.legend(keys)
    header = ("group", f"after_{plot.by}", f"to_{plot.by}", *Curve._fields[2:])
    rows = [
        (group.label, *row) for group, curve in curves.items() for row in zip(*curve, strict=True)
    ]
    yield canvas.finish(plot.name, plot.caption, header, rows)


def _draw_curve(axes: Axes, group: Group, curve: Curve) -> tuple[Artist, str]:
    colour = colour_of(group.number)
    (line,) = axes.plot(
        curve.middle,
        curve.mean,
        color=colour,
        linestyle=LINE_STYLES[group.number // len(COLOURS) % len(LINE_STYLES)],
        marker="." if len(curve.mean) <= MAX_MARKED_POINTS else "",
    )
    axes.fill_between(
        curve.middle, curve.lowest, curve.highest, color=colour, alpha=BAND_OPACITY, linewidth=0
    )
    return line, group.label_for(len(group.members))


def _scale(axes: Axes, plot: Plot, lengths: Sequence[float]) -> None:
    if max(lengths) > LINEAR_RANGE * min(lengths):
        axes.set_xscale("log")
    else:
        axes.set_xlim(0, max(lengths))
        axes.locator_params("x", nbins=MAX_AXIS_TICKS)
    count_along_x(axes)
    if plot.is_rate:
        axes.yaxis.set_major_formatter(PercentFormatter(1))
    if plot.is_rate and not plot.is_zoomed:
        axes.set_ylim(*RATE_LIMITS)
