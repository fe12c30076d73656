"""Java's `Random`, as its specification gives it, so that a seed builds what it builds in Malmo."""

import math

from oresund.game.chance import below
from oresund.game.geometry import clamp
from oresund.game.state import World
from oresund.kernels import f32, inlined, kernel, record
from oresund.mission.elements.decorating import RANDOM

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
