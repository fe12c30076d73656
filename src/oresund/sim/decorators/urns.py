"""Weighted choices, made as Malmo's classroom makes them."""

from collections.abc import Sequence
from typing import Annotated, Any

from oresund.kernels import Rows, kernel, record
from oresund.sim.decorators.dice import Dice, next_double, next_int

MOST_OUTCOMES = 8


@record
class Urn:
    """The weight of each outcome."""

    weights: Annotated[Rows[float], MOST_OUTCOMES]
    count: int
    total: float
    empties: bool  # what is drawn is not put back


def counted_urn(counts: Sequence[int]) -> tuple[Any, ...]:
    """The fields of one that holds so many of each. With none at all, it holds one of the first."""
    weights = [*counts] if any(counts) else [1, *counts[1:]]
    return _padded(weights), len(weights), sum(weights), True


def graded_urn(count: int, complexity: float) -> tuple[Any, ...]:
    """The fields of one that lets in the later outcomes as `complexity` goes from 0 to 1."""
    total = left = (1 - complexity) / count + complexity
    weights = []
    for _ in range(count):
        weights.append(min(1 / count, left))
        left -= weights[-1]
    return _padded(weights), count, total, False


def _padded(weights: Sequence[float]) -> list[float]:
    return [*weights, *[0] * (MOST_OUTCOMES - len(weights))]


@kernel
def draw_from(dice: Dice, urn: Urn) -> int:
    """An outcome. Once the urn is empty, all are equally likely."""
    left = next_double(dice) * urn.total
    for outcome in range(urn.count):
        left -= urn.weights[outcome]
        if left < 0:
            urn.weights[outcome] -= urn.empties
            urn.total -= urn.empties
            return outcome
    return next_int(dice, urn.count)
