"""A mission's observation handlers, as a vector. `senses.py` lays it out and names its parts."""

import math

from oresund.game.data.items import SUBTYPE_BITS
from oresund.game.data.mobs import ITEM
from oresund.game.entities.pool import GROUPS, LIVING, group_of
from oresund.game.geometry import sin_cos, squared_distance, wrap_degrees
from oresund.game.inventory import stack_in
from oresund.game.state import NOBODY, Entity, World
from oresund.game.world.storage import block_at
from oresund.kernels import Float32, Rows, inlined, kernel
from oresund.kernels.intrinsics import copy_rows
from oresund.sim.observations.perception import (
    RAY_LENGTH,
    UNLISTED,
    discrete_cell,
    distance_to,
    is_in_range,
    line_of_sight,
    next_subgoal,
    read_compass,
    read_grid,
)
from oresund.sim.state import Episode, Senses, Sensor, Word

STATS, GRID, ENTITIES, RAY, INVENTORY, DISTANCE, CELL, SUBGOAL, COMPASS = range(9)
NEAREST = 8  # entities reported for each range
ENTITY_FIELDS = ("distance", "dx", "dy", "dz", "amount")  # the last is life, or a stack's size


@kernel
def observe_mission(episode: Episode, _: Word, out: Rows[Float32]) -> None:
    """The hook that observes through a mission's own handlers."""
    world, senses = episode.world, episode.params.senses
    for place in range(len(out)):
        out[place] = 0
    for sensor in senses.sensors:
        body, at = world.living[sensor.role], sensor.start
        if sensor.kind == STATS:
            _stats(world, sensor.role, at, out)
        elif sensor.kind == GRID:
            read_grid(world, senses, sensor, out)
        elif sensor.kind == ENTITIES:
            _entities(world, senses, sensor, out)
        elif sensor.kind == RAY:
            _ray(world, senses, sensor, out)
        elif sensor.kind == INVENTORY:
            _inventory(world, senses, sensor, out)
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
    carried, way, offset = read_compass(episode, role)
    if carried:
        out[at], out[at + 1], out[at + 2], out[at + 3] = 1, way.x, way.y, way.z
        out[at + 4], out[at + 5] = offset - 180, math.sqrt(way.x**2 + way.y**2 + way.z**2)


@inlined
def _inventory(world: World, senses: Senses, sensor: Sensor, out: Rows[Float32]) -> None:
    for slot in range(int(sensor.x1)):
        stack = stack_in(world, sensor.role, slot)
        place = senses.item_places[stack.item >> SUBTYPE_BITS]
        if place != UNLISTED:
            out[sensor.start + place] += stack.count


@inlined
def _entities(world: World, senses: Senses, sensor: Sensor, out: Rows[Float32]) -> None:
    body = world.living[sensor.role]
    for group in range(GROUPS):
        entities, count = group_of(world, group)
        for slot in range(count):
            if is_in_range(body, entities[slot], sensor) and (
                group != LIVING or slot != sensor.role
            ):
                _rank_entity(body, entities[slot], senses, sensor, out)


@kernel
def _rank_entity(
    body: Entity, other: Entity, senses: Senses, sensor: Sensor, out: Rows[Float32]
) -> None:
    """Insert an entity among the nearest so far."""
    distance = math.sqrt(squared_distance(body, other))
    width = 1 + len(ENTITY_FIELDS) + senses.kind_count + senses.item_count
    at, end = int(sensor.start), sensor.start + NEAREST * width
    if out[end - width] and out[end - width + 1] <= distance:
        return
    while at < end and out[at] and out[at + 1] <= distance:
        at += width
    for later in range(end - width, at, -width):
        if out[later - width]:
            copy_rows(out, later, out, later - width, width)
    for place in range(at, at + width):
        out[place] = 0
    out[at], out[at + 1], out[at + 5] = (
        1,
        distance,
        other.count if other.kind == ITEM else other.health,
    )
    out[at + 2], out[at + 3], out[at + 4] = other.x - body.x, other.y - body.y, other.z - body.z
    _mark(senses, other, at + 6, out)


@kernel
def _ray(world: World, senses: Senses, sensor: Sensor, out: Rows[Float32]) -> None:
    seen, at = line_of_sight(world, sensor.role), sensor.start
    out[at] = min(seen.share, 1) * RAY_LENGTH
    if seen.slot != NOBODY:
        _mark(senses, group_of(world, seen.group)[0][seen.slot], at + 1 + senses.block_count, out)
    elif seen.share <= 1:
        place = senses.block_places[block_at(world, *seen.cell) >> 4]
        if place != UNLISTED:
            out[at + 1 + place] = 1


@kernel
def _mark(senses: Senses, entity: Entity, at: int, out: Rows[Float32]) -> None:
    """In a one-hot code of kinds, and then of items."""
    place = senses.kind_places[entity.kind]
    if entity.kind == ITEM:
        place, at = senses.item_places[entity.item >> SUBTYPE_BITS], at + senses.kind_count
    if place != UNLISTED:
        out[at + place] = 1
