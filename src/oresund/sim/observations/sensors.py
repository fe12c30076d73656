"""Kernels that read the world for Malmo's observation handlers: grid, ray, subgoals, compass.

Both the observation vector and Malmo's JSON are made from these.
"""

import math
from typing import NamedTuple

from oresund import mission as xml
from oresund.game.data.items import item_code
from oresund.game.data.mobs import NOTHING
from oresund.game.entities.pool import GROUPS, LIVING_GROUP, group_of
from oresund.game.geometry import (
    Cell,
    Point,
    box_of,
    eye_of,
    ray_box_entry,
    wrap_degrees,
    yaw_towards,
)
from oresund.game.inventory import stack_in
from oresund.game.state import INVENTORY_SLOTS, NOBODY, Entity, World
from oresund.game.world.raycast import VISIBLE, cast_ray, look_vector
from oresund.game.world.storage import BRICK, LAST, X_STRIDE, stored_at
from oresund.kernels import Float32, Rows, f32, inlined, kernel
from oresund.sim.state import Episode, Sensor, SensorTable

RAY_LENGTH = 50  # blocks
NO_INDEX = -1  # the one-hot index of something that is not in the vocabulary
NO_SUBGOAL = -1
COMPASS = item_code("compass")


class RayHit(NamedTuple):
    """What a line of sight hits: an entity, or a block if `slot` is NOBODY."""

    fraction: float  # of RAY_LENGTH; infinite if it hits nothing
    cell: Cell
    group: int
    slot: int


@kernel
def read_grid(world: World, table: SensorTable, sensor: Sensor, out: Rows[Float32]) -> None:
    """Write each cell's block id or one-hot code. x varies fastest, then z, then y."""
    body, at = world.living[sensor.role], int(sensor.start)
    here_x, here_y, here_z = math.floor(body.x), math.floor(body.y), math.floor(body.z)
    if sensor.absolute:
        here_x = here_y = here_z = 0
    x, length = here_x + int(sensor.x0), int(sensor.x1) - int(sensor.x0) + 1
    for y in range(here_y + int(sensor.y0), here_y + int(sensor.y1) + 1):
        for z in range(here_z + int(sensor.z0), here_z + int(sensor.z1) + 1):
            _read_row(world, table, (x, y, z), length, at, out)
            at += length * max(table.block_count, 1)


@inlined
def _read_row(
    world: World, table: SensorTable, first: Cell, length: int, at: int, out: Rows[Float32]
) -> None:
    """Read a row along x brick by brick, which is far faster than looking up each cell."""
    (x, y, z), end, width = first, first[0] + length, table.block_count
    in_world = 0 <= y <= world.top
    while x < end:
        states, offset = stored_at(world, x, y * in_world, z)
        run = min(BRICK - (offset // X_STRIDE & LAST), end - x)
        for step in range(run):
            block = (states[offset + step * X_STRIDE] >> 4) * in_world  # air is 0
            if width == 0:
                out[at] = block
            elif table.block_indices[block] != NO_INDEX:
                out[at + table.block_indices[block]] = 1
            at += max(width, 1)
        x += run


@inlined
def is_in_range(body: Entity, other: Entity, sensor: Sensor) -> bool:
    """Whether an entity is strictly within the sensor's range on each axis."""
    near = abs(other.x - body.x) < sensor.x1 and abs(other.z - body.z) < sensor.z1
    return near and abs(other.y - body.y) < sensor.y1 and other.kind != NOTHING


@kernel
def line_of_sight(world: World, role: int) -> RayHit:
    """Cast a player's ray. It hits items and flowers too, and passes through liquids."""
    eye, line = eye_of(world.living[role]), look_vector(world.living[role], RAY_LENGTH)
    nearest, cell = cast_ray(world, eye, line, VISIBLE)
    found_in, found = LIVING_GROUP, NOBODY
    for group in range(GROUPS):
        entities, count = group_of(world, group)
        for slot in range(count):
            entity = entities[slot]
            if (
                entity.kind != NOTHING
                and not entity.no_clip
                and (group, slot) != (LIVING_GROUP, role)
            ):
                entry = ray_box_entry(box_of(entity), eye, line)
                if entry < nearest and entry <= 1:
                    nearest, found_in, found = entry, group, slot
    return RayHit(nearest, cell, found_in, found)


@kernel
def distance_to(body: Entity, x: float, y: float, z: float) -> float:
    """The distance from the feet to a point, rounded to a 32-bit float."""
    return float(f32(math.sqrt((body.x - x) ** 2 + (body.y - y) ** 2 + (body.z - z) ** 2)))


@kernel
def discrete_cell(body: Entity) -> tuple[int, int]:
    """Malmo's `cell`. The game's client rounds a player's position to the nearest, not down."""
    return math.floor(body.x + 0.5), math.floor(body.z + 0.5)


def mazes_of(mission: xml.Mission) -> list[xml.MazeDecorator]:
    """The mission's mazes, in order. If several add a quit, or subgoals, Malmo uses the last."""
    decorators = mission.server.handlers.decorators
    return [each for each in decorators if isinstance(each, xml.MazeDecorator)]


def handlers_of(mission: xml.Mission, role: int) -> list[xml.Element]:
    """An agent's handlers, with a maze's subgoals in place of its own."""
    own: list[xml.Element] = list(mission.agents[role].handlers)
    if added := [maze.navigation for maze in mazes_of(mission) if maze.navigation]:
        own = [each for each in own if not isinstance(each, xml.ObservationFromSubgoalPositionList)]
    return [*own, *added[-1:]]


def subgoals_of(mission: xml.Mission, role: int) -> list[xml.Subgoal]:
    """The subgoals that an agent's own handler lists."""
    return [goal for each in handlers_of(mission, role) for goal in getattr(each, "subgoals", ())]


@kernel
def first_unpassed(episode: Episode, role: int) -> int:
    """The index of an agent's next subgoal, or `end_subgoal`. They must be passed in order."""
    agent, body = episode.agents[role], episode.world.living[role]
    for index in range(agent.subgoal, agent.end_subgoal):
        goal = episode.subgoals[index]
        if abs(goal.x - body.x) + abs(goal.z - body.z) >= goal.tolerance:
            return index
    return agent.end_subgoal


@kernel
def next_subgoal(episode: Episode, role: int) -> tuple[int, float]:
    """The index of the next subgoal, or NO_SUBGOAL; and the turn to face it, in half turns.

    Malmo advances subgoals as it observes, and so also before the first tick.
    """
    index, body = first_unpassed(episode, role), episode.world.living[role]
    episode.agents[role].subgoal = index
    if index == episode.agents[role].end_subgoal:
        return NO_SUBGOAL, 0.0
    goal = episode.subgoals[index]
    return index, wrap_degrees(yaw_towards(goal.x - body.x, goal.z - body.z) - body.yaw) / 180


@kernel
def read_compass(episode: Episode, role: int) -> tuple[bool, Point, float]:
    """Whether an agent has a compass; whole blocks to its target; Malmo's offset in degrees."""
    body, target, carried = episode.world.living[role], episode.compass, False
    for slot in range(INVENTORY_SLOTS):
        carried |= stack_in(episode.world, role, slot).item == COMPASS
    dx, dz = target.x - math.floor(body.x + 0.5), target.z - math.floor(body.z + 0.5)
    offset = math.degrees(math.atan2(0.0 - dz, 0.0 - dx) + math.pi) - body.yaw
    offset += 360 * (offset < 0) - 360 * (offset > 360)
    return carried, Point(dx, target.y - math.floor(body.y + 0.5), dz), offset
