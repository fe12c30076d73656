"""Learning curves: a line for each group, in a band from its lowest seed to its highest."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from oresund.experiments.report.charts import (
    COLOURS,
    MUTED,
    Canvas,
    Chart,
    colour_of,
    count_along_x,
)
from oresund.experiments.report.curves import Curve, Numbers, Series, average, even_spans
from oresund.experiments.report.groups import Group, Member, split
from oresund.experiments.tables import Table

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
