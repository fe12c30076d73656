"""Any number of episodes as a curve of at most a hundred points, in linear time."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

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
