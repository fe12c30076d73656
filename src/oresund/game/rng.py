"""Each world's own random stream (SplitMix64)."""

import math

import numpy as np

from oresund.game.state import World
from oresund.kernels import inlined, kernel
from oresund.kernels.hashing import GOLDEN


@inlined
def _mix(state: int) -> int:
    bits = np.uint64(state)
    bits = (bits ^ bits >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ bits >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return np.int64(bits ^ bits >> np.uint64(31))  # type: ignore[return-value]


@kernel
def seed_world(world: World, seed: int) -> None:
    """Seed the stream. Mixing first keeps neighbouring seeds far apart in it."""
    world.random = _mix(seed + GOLDEN)


@inlined
def uniform(world: World) -> float:
    """A uniform float in [0, 1)."""
    world.random += GOLDEN
    return (_mix(world.random) & 2**53 - 1) / 2**53


@kernel
def below(world: World, limit: int) -> int:
    """A uniform integer in [0, `limit`)."""
    return int(uniform(world) * limit)


@kernel
def between(world: World, low: float, high: float) -> float:
    """A uniform float in [`low`, `high`)."""
    return low + (high - low) * uniform(world)


@kernel
def normal(world: World) -> float:
    """A standard normal sample (Box-Muller)."""
    return math.sqrt(-2 * math.log(1 - uniform(world))) * math.cos(math.tau * uniform(world))
