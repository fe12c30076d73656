"""MERGED: Any number of episodes as a curve of at most a hundred points, in linear time.

Learning curves: a line for each group, in a band from its lowest seed to its highest.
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

FEWEST_POINTS, MOST_POINTS = 20, 100
FEWEST_PER_POINT = 10  # on average: the write-ups smooth over ten episodes

Numbers = NDArray[np.float64]


class Series(NamedTuple):
    """One run's values, in order of x, which counts steps or episodes from 1. NaN is no value."""

    x: Numbers
    y: Numbers


class Curve(NamedTuple):
    """For each span of x that has any value: the mean and range of the runs' own means."""

    start: Numbers
    end: Numbers
    """A span is from `start`, exclusive, to `end`, inclusive."""
    mean: Numbers
    lowest: Numbers
    highest: Numbers
    runs: Numbers
    """How many have a value in the span."""

    @property
    def middle(self) -> Numbers:
        return (self.start + self.end) / 2


def even_spans(runs: Sequence[Series], fewest: int = FEWEST_PER_POINT) -> Numbers:
    """The edges of spans with about `fewest` values of a run in each, if that makes enough."""
    values = max(int(np.isfinite(run.y).sum()) for run in runs)
    points = max(values // fewest, min(values, FEWEST_POINTS), 1)
    return np.linspace(0, _last(runs), min(points, MOST_POINTS) + 1)


def whole_blocks(runs: Sequence[Series], unit: int) -> Numbers:
    """The edges of blocks of a multiple of `unit`. A short last one is left out, unless alone."""
    last = _last(runs)
    size = unit * math.ceil(last / (unit * MOST_POINTS))
    return np.arange(0.0, last + 1, size) if last >= size else np.array([0, last])


def average(runs: Sequence[Series], edges: Numbers) -> Curve:
    """Every run weighs the same in a span, however many episodes it has there."""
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
    spans = np.searchsorted(edges, run.x[known]) - 1
    counts = np.bincount(spans, minlength=len(edges) - 1)
    totals = np.bincount(spans, run.y[known], minlength=len(edges) - 1)
    return np.where(counts > 0, totals / np.maximum(counts, 1), np.nan)


LINE_STYLES = ("-", "--", ":", "-.")  # once the colours have run out
MOST_MARKED_POINTS = 25
MOST_TICKS = 6
LINEAR_RANGE = 30  # an axis is logarithmic if one run is more times than this as long as another
BAND_OPACITY = 0.2
RATE_LIMITS = (-0.03, 1.03)

Column = Callable[[Table], Numbers]


@dataclass(frozen=True)
class Plot:
    """What to draw a curve of."""

    name: str
    title: str
    caption: str
    y: str | Column
    """A column of the table, or a function of the table."""
    by: str = "step"
    """Or `episode`."""
    is_rate: bool = False
    is_close_up: bool = False
    """A rate's axis spans only its values, in place of 0 to 100%."""
    table: Callable[[Member], Table] = lambda member: member.episodes
    spans: Callable[[Sequence[Series]], Numbers] = even_spans

    def series(self, member: Member) -> Series:
        """Empty if the run has no such column, as before its first update."""
        table = self.table(member)
        try:
            y = table[self.y] if isinstance(self.y, str) else self.y(table)
            return Series(table["step"] if self.by == "step" else np.arange(1.0, len(y) + 1), y)
        except KeyError:
            return Series(np.empty(0), np.empty(0))

    def curve(self, group: Group) -> Curve:
        runs = [self.series(member) for member in group.members]
        return average(runs, self.spans(runs))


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
    spans=partial(even_spans, fewest=2),
)


def learning_charts(groups: Sequence[Group]) -> Iterator[Chart]:
    """Wins always compare. Returns and losses share a chart only where they do too."""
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
        marker="." if len(curve.mean) <= MOST_MARKED_POINTS else "",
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
        axes.locator_params("x", nbins=MOST_TICKS)
    count_along_x(axes)
    if plot.is_rate:
        axes.yaxis.set_major_formatter(PercentFormatter(1))
    if plot.is_rate and not plot.is_close_up:
        axes.set_ylim(*RATE_LIMITS)
