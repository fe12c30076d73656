"""The dark maze's observation: what is in line of sight now, all round, and nothing remembered."""

import math

import numpy as np

from oresund.game.geometry import FACINGS, Point, clamp, eye_of
from oresund.game.state import NOBODY, Entity, World
from oresund.game.world.raycast import first_crossing, is_clear
from oresund.kernels import Float32, Rows, inlined, kernel
from oresund.sim.commands.movement import heading_of
from oresund.sim.state import Episode
from oresund.tasks.common import Observation, offsets_of
from oresund.tasks.stealth import guards
from oresund.tasks.stealth.maze import PITCH, centre_of
from oresund.tasks.stealth.observations import GUARDS_LISTED, observe_agent, proximity, way_to
from oresund.tasks.stealth.rules import PIT, WALL, WIDTH, StealthState, cell_under

SIDE = WIDTH // PITCH  # rooms
RAYS, LISTED_RAYS = 32, 16  # those between the listed ones only look for doorways
_ANGLES = np.arange(RAYS) * math.tau / RAYS
RAY_X, RAY_Z = -np.sin(_ANGLES), np.cos(_ANGLES)
GUARD_FIELDS = guards.FIELDS + 2

# A doorway is the three cells between two posts, whether they are open or a wall.
_ACROSS = [(a * PITCH // 2, b * PITCH) for a in (-3, -1, 1, 3) for b in (-1, 0, 1)]
DOORWAYS_LISTED = np.array(_ACROSS + [(b, a) for a, b in _ACROSS])
"""Those of the agent's room and the eight round it: (ahead, right) of its middle cell."""

ARRAYS = {
    "goal": (5,),
    "agent": (5,),
    "heading": (len(FACINGS),),
    "room": (2, SIDE),
    "guards": (GUARDS_LISTED, GUARD_FIELDS),
    "threats": (guards.SECTORS,),
    **dict.fromkeys(("walls", "lava"), (LISTED_RAYS,)),
    "doorways": (len(DOORWAYS_LISTED),),
}
GOAL, OWN, HEADING, ROOM, GUARDS, THREATS, WALLS, LAVA, DOORWAYS, SIZE = offsets_of(ARRAYS)


def _doorway_bit(x: int, z: int) -> int:
    """A bit of its own for each doorway, and 0 for a cell that is in none."""
    if (x % PITCH == 0) == (z % PITCH == 0):
        return 0
    line, along = (x // PITCH, z // PITCH) if z % PITCH else (SIDE + 1 + z // PITCH, x // PITCH)
    return 1 << line * SIDE + along


DOORWAY_BITS = np.array([_doorway_bit(*divmod(cell, WIDTH)) for cell in range(WIDTH**2)], np.int64)


@inlined
def _cast_ray(escape: StealthState, body: Entity, ray: int) -> tuple[float, float, int]:
    """The distances to a wall and to lava, and the doorways that the ray meets."""
    step_x, next_x, each_x = first_crossing(body.x, RAY_X[ray])
    step_z, next_z, each_z = first_crossing(body.z, RAY_Z[ray])
    cell, distance, lava = cell_under(body), 0.0, math.inf
    met = DOORWAY_BITS[cell]
    while escape.ground[cell] != WALL:
        if escape.ground[cell] == PIT:
            lava = min(lava, distance)
        if next_x < next_z:
            distance, next_x, cell = next_x, next_x + each_x, cell + step_x * WIDTH
        else:
            distance, next_z, cell = next_z, next_z + each_z, cell + step_z
        met |= DOORWAY_BITS[cell]
    return distance, lava, met


@inlined
def _room_of(body: Entity) -> int:
    """Each room has half of the doorways round it."""
    return math.floor((body.x - 0.5) / PITCH) * SIDE + math.floor((body.z - 0.5) / PITCH)


@kernel
def _observe_maze(escape: StealthState, body: Entity, obs: Rows[Float32]) -> None:
    """Walls and lava by rays. A doorway is 1 if open, -1 if a wall, and 0 if no ray meets it."""
    facing, seen, stride = heading_of(body), 0, RAYS // LISTED_RAYS
    for ray in range(RAYS):
        wall, lava, met = _cast_ray(escape, body, (ray + facing * RAYS // 4) % RAYS)
        seen |= met
        if ray % stride == 0:
            obs[WALLS + ray // stride] = proximity(wall)
            obs[LAVA + ray // stride] = proximity(lava)
    (middle_x, middle_z), (dx, dz) = centre_of(escape.maze, _room_of(body)), FACINGS[facing]
    for number in range(len(DOORWAYS_LISTED)):
        ahead, right = DOORWAYS_LISTED[number, 0], DOORWAYS_LISTED[number, 1]
        x, z = middle_x + ahead * dx - right * dz, middle_z + ahead * dz + right * dx
        if 0 <= x < WIDTH and 0 <= z < WIDTH and seen & DOORWAY_BITS[x * WIDTH + z]:
            obs[DOORWAYS + number] = -1 if escape.ground[x * WIDTH + z] == WALL else 1


@kernel
def _observe_guards(world: World, escape: StealthState, obs: Rows[Float32]) -> None:
    """The visible ones; and of the nearest, how squarely each faces the agent, and if it chases."""
    unlisted = guards.visible(world)
    for slot in range(1, world.living_count):
        if unlisted >> slot & 1:
            guards.mark_sectors(world, world.living[slot], obs, THREATS)
    for at in range(GUARDS, THREATS, GUARD_FIELDS):
        slot = guards.nearest(world, unlisted, math.inf)
        if slot == NOBODY:
            return
        guards.describe(world, world.living[slot], obs, at)
        obs[at + guards.FIELDS] = -(obs[at + 1] * obs[at + 3] + obs[at + 2] * obs[at + 4])
        obs[at + guards.FIELDS + 1] = escape.hunters >> slot & 1
        unlisted &= ~(1 << slot)


@kernel
def _observe_goal(world: World, escape: StealthState, obs: Rows[Float32]) -> None:
    """Its direction; whether it is in sight; and only then its offset, in rooms."""
    body, (x, z) = world.living[0], centre_of(escape.maze, escape.maze.goal)
    ahead, right, distance = way_to(escape, body, escape.maze.goal)
    obs[GOAL], obs[GOAL + 1] = ahead / distance, right / distance
    if is_clear(world, eye_of(body), Point(x + 0.5, body.y, z + 0.5)):
        obs[GOAL + 2] = 1
        obs[GOAL + 3], obs[GOAL + 4] = clamp(ahead / PITCH, -2, 2), clamp(right / PITCH, -2, 2)


@kernel
def _observe_position(escape: StealthState, body: Entity, obs: Rows[Float32]) -> None:
    """The way to the middle of the agent's room; and, one-hot, its heading, column and row."""
    room = _room_of(body)
    ahead, right, _ = way_to(escape, body, room)
    obs[OWN + 3], obs[OWN + 4] = 2 * ahead / PITCH, 2 * right / PITCH
    obs[HEADING + heading_of(body)] = obs[ROOM + room // SIDE] = obs[ROOM + SIDE + room % SIDE] = 1


@kernel
def observe(episode: Episode, escape: StealthState, obs: Rows[Float32]) -> None:
    """Directions are relative to the agent, which always faces along one of the maze's axes."""
    world, body = episode.world, episode.world.living[0]
    for at in range(SIZE):
        obs[at] = 0
    _observe_goal(world, escape, obs)
    observe_agent(world, obs, OWN)
    _observe_position(escape, body, obs)
    _observe_guards(world, escape, obs)
    _observe_maze(escape, body, obs)


OBSERVATION = Observation(observe, ARRAYS, -2, 2)
