"""`java.util.Random` from its specification, and the weighted choices of Malmo's classroom.

With them, a seed builds the same world as in Malmo.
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
ANY_SEED, SAME_SEED = -1, -2  # sentinels: a seed from the world's RNG; the main RNG's seed
MAX_OUTCOMES = 8


@record
class JavaRandom:
    """The state of one generator."""

    seed: int  # the seed that it started from
    state: int


@record
class Probability:
    """A probability, which each build moves by up to `variance`."""

    value: float
    variance: float


def seed_of(given: int | str | None) -> int:
    """An element's seed, truncated to Java's 48 bits, or else a sentinel."""
    return SAME_SEED if given is None else ANY_SEED if given == RANDOM else int(given) & STATE_MASK


@kernel
def seed_rng(rng: JavaRandom, seed: int, world: World) -> None:
    """Seed a generator. A random seed is below 2**31, so that any decorator's XML can hold it."""
    rng.seed = below(world, INT_RANGE) if seed == ANY_SEED else seed
    rng.state = (rng.seed ^ MULTIPLIER) & STATE_MASK


@inlined
def seed_rngs(
    rng: JavaRandom, material_rng: JavaRandom, seed: int, material_seed: int, world: World
) -> None:
    """Seed the main and the material generator of a decorator that has a `MaterialSeed`."""
    seed_rng(rng, seed, world)
    seed_rng(material_rng, rng.seed if material_seed == SAME_SEED else material_seed, world)


@inlined
def _next_bits(rng: JavaRandom, count: int) -> int:
    rng.state = rng.state * MULTIPLIER + INCREMENT & STATE_MASK
    return rng.state >> STATE_BITS - count


@kernel
def next_int(rng: JavaRandom, bound: int) -> int:
    """`nextInt`: uniform in [0, bound)."""
    bits = _next_bits(rng, 31)
    if bound & bound - 1 == 0:
        return bound * bits >> 31
    while bits - bits % bound + bound > INT_RANGE:  # the last, partial range would add bias
        bits = _next_bits(rng, 31)
    return bits % bound


@kernel
def next_float(rng: JavaRandom) -> float:
    """`nextFloat`: uniform in [0, 1), with 24 bits."""
    return _next_bits(rng, 24) / 2**24


@kernel
def next_double(rng: JavaRandom) -> float:
    """`nextDouble`: uniform in [0, 1), with 53 bits."""
    high = _next_bits(rng, 26)
    return ((high << 27) + _next_bits(rng, 27)) / 2**53


@kernel
def next_gaussians(rng: JavaRandom) -> tuple[float, float]:
    """Two standard normal numbers, by the polar method."""
    one = other = square = 0.0
    while not 0 < square < 1:
        one = 2 * next_double(rng) - 1
        other = 2 * next_double(rng) - 1
        square = one * one + other * other
    scale = math.sqrt(-2 * math.log(square) / square)
    return one * scale, other * scale


@kernel
def sample_probability(rng: JavaRandom, probability: Probability) -> float:
    """Sample the probability that one build uses."""
    return clamp(
        f32(f32(probability.value) + (next_float(rng) - 0.5) * 2 * f32(probability.variance)), 0, 1
    )


@record
class Urn:
    """A weighted choice among outcomes."""

    weights: Annotated[Rows[float], MAX_OUTCOMES]
    count: int
    total: float
    without_replacement: bool


def counted_urn(counts: Sequence[int]) -> tuple[Any, ...]:
    """The fields of an `Urn` with these counts. If all are 0, it holds one of the first outcome."""
    weights = [*counts] if any(counts) else [1, *counts[1:]]
    return _padded(weights), len(weights), sum(weights), True


def graded_urn(count: int, complexity: float) -> tuple[Any, ...]:
    """The fields of an `Urn` that admits later outcomes as `complexity` goes from 0 to 1."""
    total = left = (1 - complexity) / count + complexity
    weights = []
    for _ in range(count):
        weights.append(min(1 / count, left))
        left -= weights[-1]
    return _padded(weights), count, total, False


def _padded(weights: Sequence[float]) -> list[float]:
    return [*weights, *[0] * (MAX_OUTCOMES - len(weights))]


@kernel
def draw_from(rng: JavaRandom, urn: Urn) -> int:
    """Sample an outcome. Once the urn is empty, all are equally likely."""
    left = next_double(rng) * urn.total
    for outcome in range(urn.count):
        left -= urn.weights[outcome]
        if left < 0:
            urn.weights[outcome] -= urn.without_replacement
            urn.total -= urn.without_replacement
            return outcome
    return next_int(rng, urn.count)
