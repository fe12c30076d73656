"""What the agent can tell of the guards. A set of them has a bit for each one's slot."""

import math

from oresund.game.entities.tracking import client_eye, client_position, client_yaw
from oresund.game.geometry import Point, eye_of, offset, position_of, sin_cos, squared_length
from oresund.game.state import NOBODY, Entity, World
from oresund.game.world.raycast import is_clear
from oresund.kernels import Float32, Rows, inlined, kernel
from oresund.tasks.common import ahead_and_right, turn_towards

ALL = -1
FIELDS = 6  # that `describe` fills
SECTORS = 16  # round the agent
MIN_DISTANCE = 1e-6  # blocks


@inlined
def _offset_to(world: World, guard: Entity) -> Point:
    return offset(position_of(world.living[0]), client_position(world, guard))


@inlined
def distance_to(world: World, guard: Entity) -> float:
    """Blocks, and never 0."""
    return max(math.sqrt(squared_length(_offset_to(world, guard))), MIN_DISTANCE)


@kernel
def is_in_sight(world: World, guard: Entity) -> bool:
    """Whether no wall, not even one of glass, is between its eyes and the agent's."""
    return is_clear(world, eye_of(world.living[0]), client_eye(world, guard))


@kernel
def visible(world: World) -> int:
    """The guards with a side that no wall hides, as it shows round a corner before their eyes."""
    eye, seen = eye_of(world.living[0]), 0
    for slot in range(1, world.living_count):
        guard = world.living[slot]
        (x, y, z), scale = client_eye(world, guard), guard.half_width / distance_to(world, guard)
        dx, dz = (eye.z - z) * scale, (x - eye.x) * scale
        one_side, other_side = Point(x + dx, y, z + dz), Point(x - dx, y, z - dz)
        if is_clear(world, eye, one_side) or is_clear(world, eye, other_side):
            seen |= 1 << slot
    return seen


@inlined
def nearest(world: World, among: int, reach: float) -> int:
    """The slot of the nearest of these guards, or `NOBODY` if none is within `reach` blocks."""
    found, least = NOBODY, reach**2
    for slot in range(1, world.living_count):
        squared = squared_length(_offset_to(world, world.living[slot]))
        if squared < least and among >> slot & 1:
            found, least = slot, squared
    return found


@inlined
def describe(world: World, guard: Entity, obs: Rows[Float32], at: int) -> None:
    """Its nearness; its direction and its heading, each as (ahead, right); whether it walks."""
    body, gap, distance = world.living[0], _offset_to(world, guard), distance_to(world, guard)
    ahead, right = ahead_and_right(body, gap.x, gap.z)
    sin, cos = sin_cos(client_yaw(world, guard))
    obs[at], obs[at + 1], obs[at + 2] = min(2.5 / distance, 2), ahead / distance, right / distance
    obs[at + 3], obs[at + 4] = ahead_and_right(body, -sin, cos)
    obs[at + 5] = guard.forward > 0


@inlined
def mark_sectors(world: World, guard: Entity, obs: Rows[Float32], at: int) -> None:
    """Raise the three sectors nearest to its bearing, by how near it is."""
    seen, nearness = client_position(world, guard), min(3 / distance_to(world, guard), 2)
    bearing = turn_towards(world.living[0], seen.x, seen.z) * SECTORS / 360
    for sector in range(round(bearing) - 1, round(bearing) + 2):
        threat = nearness * (1 - abs(sector - bearing) / 2)
        obs[at + sector % SECTORS] = max(obs[at + sector % SECTORS], threat)
