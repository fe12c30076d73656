"""MERGED: Java's `Random`, as its specification gives it, so that a seed builds what it builds in Malmo.

Weighted choices, made as Malmo's classroom makes them.
"""

import math
from collections.abc import Sequence
from typing import Annotated, Any

from oresund.game.geometry import clamp
from oresund.game.rng import below
from oresund.game.state import World
from oresund.kernels import Rows, f32, inlined, kernel, record
from oresund.mission.elements.decorators import RANDOM

MULTIPLIER, INCREMENT, STATE_BITS = 0x5DEECE66D, 11, 48
STATE_MASK = (1 << STATE_BITS) - 1
INT_RANGE = 1 << 31
FRESH, SAME = -1, -2  # in place of a seed: one from the world's stream; the other dice's


@record
class Dice:
    """One generator."""

    seed: int  # that it started from
    state: int


@record
class Odds:
    """A probability, which each build moves by up to `variance`."""

    value: float
    variance: float


def seed_of(given: int | str | None) -> int:
    """An element's seed as a design holds it. The bits that Java drops are dropped."""
    return SAME if given is None else FRESH if given == RANDOM else int(given) & STATE_MASK


@kernel
def seed_dice(dice: Dice, seed: int, world: World) -> None:
    """A fresh seed is small enough for any decorator's XML."""
    dice.seed = below(world, INT_RANGE) if seed == FRESH else seed
    dice.state = (dice.seed ^ MULTIPLIER) & STATE_MASK


@inlined
def seed_both(dice: Dice, materials: Dice, seed: int, material_seed: int, world: World) -> None:
    """For a decorator that has a `MaterialSeed`."""
    seed_dice(dice, seed, world)
    seed_dice(materials, dice.seed if material_seed == SAME else material_seed, world)


@inlined
def _next_bits(dice: Dice, count: int) -> int:
    dice.state = dice.state * MULTIPLIER + INCREMENT & STATE_MASK
    return dice.state >> STATE_BITS - count


@kernel
def next_int(dice: Dice, bound: int) -> int:
    """From 0 up to, but not including, `bound`."""
    bits = _next_bits(dice, 31)
    if bound & bound - 1 == 0:
        return bound * bits >> 31
    while bits - bits % bound + bound > INT_RANGE:  # the last, partial run would be unfair
        bits = _next_bits(dice, 31)
    return bits % bound


@kernel
def next_float(dice: Dice) -> float:
    """From 0 up to 1, in 24 bits."""
    return _next_bits(dice, 24) / 2**24


@kernel
def next_double(dice: Dice) -> float:
    """From 0 up to 1, in 53 bits."""
    high = _next_bits(dice, 26)
    return ((high << 27) + _next_bits(dice, 27)) / 2**53


@kernel
def next_gaussians(dice: Dice) -> tuple[float, float]:
    """Two standard normal numbers, by the polar method."""
    one = other = square = 0.0
    while not 0 < square < 1:
        one = 2 * next_double(dice) - 1
        other = 2 * next_double(dice) - 1
        square = one * one + other * other
    scale = math.sqrt(-2 * math.log(square) / square)
    return one * scale, other * scale


@kernel
def settle_odds(dice: Dice, odds: Odds) -> float:
    """The probability for one build."""
    return clamp(f32(f32(odds.value) + (next_float(dice) - 0.5) * 2 * f32(odds.variance)), 0, 1)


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
