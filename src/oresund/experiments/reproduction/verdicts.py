"""Deciding a claim from estimates. A verdict needs a whole 95% interval on one side of it."""

import math
from collections.abc import Iterable
from enum import Enum

from oresund.experiments.estimates import Estimate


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


def more(first: Estimate | None, second: Estimate | None) -> Verdict:
    """Whether the first is the greater."""
    return between(gap(first, second), low=0)


def gap(first: Estimate | None, second: Estimate | None) -> Estimate | None:
    """The first less the second, with the interval that Newcombe's method gives it."""
    if first is None or second is None:
        return None
    difference = first.mean - second.mean
    below = math.hypot(first.mean - first.low, second.high - second.mean)
    above = math.hypot(first.high - first.mean, second.mean - second.low)
    return Estimate((difference,), difference - below, difference + above)


def all_of(verdicts: Iterable[Verdict]) -> Verdict:
    found = set(verdicts)
    return next(each for each in (Verdict.FAILS, Verdict.OPEN, Verdict.HOLDS) if each in found)


def fact(true: bool) -> Verdict:
    """For a claim that one run can settle."""
    return Verdict.HOLDS if true else Verdict.FAILS
