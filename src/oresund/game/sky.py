"""The time of day, the weather, and what is open to them."""

import math

from oresund.game.block_facts import SHADE
from oresund.game.blocks import traits_at
from oresund.game.geometry import clamp
from oresund.game.state import Entity, World
from oresund.kernels import inlined, kernel
from oresund.mission.elements.server import TICKS_PER_DAY

TICKS_PER_SECOND = 20
FULL_LIGHT = 15
NIGHT_DARKNESS = 11  # levels of sky light
DUSK_DARKNESS = 4  # from this on it is no longer daytime
CLOUD_SHARE = 11 / 16  # of the daylight that rain lets through, and thunder again


@kernel
def set_time(world: World, time: int) -> None:
    """Set the time of day, and with it the darkness of the sky."""
    since_noon = (time / TICKS_PER_DAY - 0.25) % 1
    sun_angle = (2 * since_noon + (1 - math.cos(math.pi * since_noon)) / 2) / 3
    daylight = clamp(2 * math.cos(math.tau * sun_angle) + 0.5, 0, 1)
    daylight *= (CLOUD_SHARE if world.raining else 1) * (CLOUD_SHARE if world.thundering else 1)
    world.time, world.darkness = time, int(NIGHT_DARKNESS * (1 - daylight))


@inlined
def is_daytime(world: World) -> bool:
    """Whether the sun can burn the undead."""
    return world.darkness < DUSK_DARKNESS


@inlined
def brightness(level: int) -> float:
    """How bright a light level looks, from 0 to 1."""
    return level / (60 - 3 * level)


@kernel
def is_under_sky(world: World, x: int, y: int, z: int) -> bool:
    """Whether the sky's light falls on a cell unreduced."""
    for above in range(max(y, 0), world.top + 1):
        if traits_at(world, x, above, z) & SHADE:
            return False
    return True


@kernel
def is_outdoors(world: World, entity: Entity) -> bool:
    """Whether there is open sky over its eyes."""
    eye = math.floor(entity.y + entity.eye_height)
    return is_under_sky(world, math.floor(entity.x), eye, math.floor(entity.z))
