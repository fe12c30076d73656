"""Filling a mission's observation vector. `spec.py` lays it out and names its parts."""

import math

from oresund.game.data.items import SUBTYPE_BITS
from oresund.game.data.mobs import ITEM
from oresund.game.entities.pool import GROUPS, LIVING_GROUP, group_of
from oresund.game.geometry import sin_cos, squared_distance, wrap_degrees
from oresund.game.inventory import stack_in
from oresund.game.state import NOBODY, Entity, World
from oresund.game.world.storage import block_at
from oresund.kernels import Float32, Rows, inlined, kernel
from oresund.kernels.intrinsics import copy_rows
from oresund.sim.observations.sensors import (
    NO_INDEX,
    RAY_LENGTH,
    discrete_cell,
    distance_to,
    is_in_range,
    line_of_sight,
    next_subgoal,
    read_compass,
    read_grid,
)
from oresund.sim.state import Episode, Sensor, SensorTable, Word

STATS, GRID, ENTITIES, RAY, INVENTORY, DISTANCE, CELL, SUBGOAL, COMPASS = range(9)
NEAREST = 8  # entities reported for each range
ENTITY_FIELDS = ("distance", "dx", "dy", "dz", "amount")  # the last is life, or a stack's size


@kernel
def observe_mission(episode: Episode, _: Word, out: Rows[Float32]) -> None:
    """The `observe` hook that runs a mission's own observation handlers."""
    world, table = episode.world, episode.params.sensor_table
    for index in range(len(out)):
        out[index] = 0
    for sensor in table.sensors:
        body, at = world.living[sensor.role], sensor.start
        if sensor.kind == STATS:
            _stats(world, sensor.role, at, out)
        elif sensor.kind == GRID:
            read_grid(world, table, sensor, out)
        elif sensor.kind == ENTITIES:
            _entities(world, table, sensor, out)
        elif sensor.kind == RAY:
            _ray(world, table, sensor, out)
        elif sensor.kind == INVENTORY:
            _inventory(world, table, sensor, out)
        elif sensor.kind == DISTANCE:
            out[at] = distance_to(body, sensor.x0, sensor.y0, sensor.z0)
        elif sensor.kind == SUBGOAL:
            out[at] = next_subgoal(episode, sensor.role)[1]
        elif sensor.kind == COMPASS:
            _compass(episode, sensor.role, at, out)
        else:
            out[at], out[at + 1] = discrete_cell(body)


@kernel
def _stats(world: World, role: int, at: int, out: Rows[Float32]) -> None:
    body = world.living[role]
    out[at], out[at + 1], out[at + 2] = body.x, body.y, body.z
    out[at + 3], out[at + 4] = wrap_degrees(body.yaw), body.pitch
    out[at + 5], out[at + 6] = sin_cos(body.yaw)
    out[at + 7], out[at + 8], out[at + 9] = body.health, world.players[role].food, body.air


@kernel
def _compass(episode: Episode, role: int, at: int, out: Rows[Float32]) -> None:
    carried, to_target, offset = read_compass(episode, role)
    if carried:
        out[at], out[at + 1], out[at + 2], out[at + 3] = 1, to_target.x, to_target.y, to_target.z
        out[at + 4], out[at + 5] = (
            offset - 180,
            math.sqrt(to_target.x**2 + to_target.y**2 + to_target.z**2),
        )


@inlined
def _inventory(world: World, table: SensorTable, sensor: Sensor, out: Rows[Float32]) -> None:
    for slot in range(int(sensor.x1)):
        stack = stack_in(world, sensor.role, slot)
        index = table.item_indices[stack.item >> SUBTYPE_BITS]
        if index != NO_INDEX:
            out[sensor.start + index] += stack.count


@inlined
def _entities(world: World, table: SensorTable, sensor: Sensor, out: Rows[Float32]) -> None:
    body = world.living[sensor.role]
    for group in range(GROUPS):
        entities, count = group_of(world, group)
        for slot in range(count):
            if is_in_range(body, entities[slot], sensor) and (
                group != LIVING_GROUP or slot != sensor.role
            ):
                _rank_entity(body, entities[slot], table, sensor, out)


@kernel
def _rank_entity(
    body: Entity, other: Entity, table: SensorTable, sensor: Sensor, out: Rows[Float32]
) -> None:
    """Insert an entity into the list of the nearest so far, which is sorted by distance."""
    distance = math.sqrt(squared_distance(body, other))
    width = 1 + len(ENTITY_FIELDS) + table.kind_count + table.item_count
    at, end = int(sensor.start), sensor.start + NEAREST * width
    if out[end - width] and out[end - width + 1] <= distance:
        return
    while at < end and out[at] and out[at + 1] <= distance:
        at += width
    for later in range(end - width, at, -width):
        if out[later - width]:
            copy_rows(out, later, out, later - width, width)
    for index in range(at, at + width):
        out[index] = 0
    out[at], out[at + 1], out[at + 5] = (
        1,
        distance,
        other.count if other.kind == ITEM else other.health,
    )
    out[at + 2], out[at + 3], out[at + 4] = other.x - body.x, other.y - body.y, other.z - body.z
    _set_one_hot(table, other, at + 6, out)


@kernel
def _ray(world: World, table: SensorTable, sensor: Sensor, out: Rows[Float32]) -> None:
    hit, at = line_of_sight(world, sensor.role), sensor.start
    out[at] = min(hit.fraction, 1) * RAY_LENGTH
    if hit.slot != NOBODY:
        _set_one_hot(
            table, group_of(world, hit.group)[0][hit.slot], at + 1 + table.block_count, out
        )
    elif hit.fraction <= 1:
        index = table.block_indices[block_at(world, *hit.cell) >> 4]
        if index != NO_INDEX:
            out[at + 1 + index] = 1


@kernel
def _set_one_hot(table: SensorTable, entity: Entity, at: int, out: Rows[Float32]) -> None:
    """Set an entity's bit in the one-hot code of kinds, or in that of items which follows it."""
    index = table.kind_indices[entity.kind]
    if entity.kind == ITEM:
        index, at = table.item_indices[entity.item >> SUBTYPE_BITS], at + table.kind_count
    if index != NO_INDEX:
        out[at + index] = 1
