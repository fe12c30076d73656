"""A mission's observation handlers, as a vector. `senses.py` lays it out and names its parts."""

import math

from oresund.game.attack import gaze
from oresund.game.blocks import block_at
from oresund.game.entities import GROUPS, LIVING, group_of
from oresund.game.entity_facts import ITEM, NOTHING
from oresund.game.geometry import (
    box_of,
    entry_into,
    eye_of,
    sin_cos,
    squared_distance,
    wrap_degrees,
)
from oresund.game.inventory import stack_in
from oresund.game.item_codes import SUBTYPE_BITS
from oresund.game.sight import cast_ray
from oresund.game.state import Entity, World
from oresund.kernels import Float32, Rows, kernel
from oresund.sim.state import Episode, Senses, Sensor, Word

STATS, GRID, ENTITIES, RAY, INVENTORY = range(5)
NEAREST = 8  # entities reported for each range
ENTITY_FIELDS = ("distance", "dx", "dy", "dz", "amount")  # the last is life, or a stack's size
RAY_LENGTH = 50  # blocks


@kernel
def observe_mission(episode: Episode, _: Word, out: Rows[Float32]) -> None:
    """The hook that observes through a mission's own handlers."""
    world, senses = episode.world, episode.plan.senses
    for place in range(len(out)):
        out[place] = 0
    for sensor in senses.sensors:
        if sensor.kind == STATS:
            _stats(world, sensor.start, out)
        elif sensor.kind == GRID:
            _grid(world, senses, sensor, out)
        elif sensor.kind == ENTITIES:
            for group in range(GROUPS):
                entities, count = group_of(world, group)
                for slot in range(group == LIVING, count):
                    _rank_entity(world.living[0], entities[slot], senses, sensor, out)
        elif sensor.kind == RAY:
            _ray(world, senses, sensor.start, out)
        else:
            for slot in range(int(sensor.x1)):
                stack = stack_in(world, 0, slot)
                if stack.count:
                    out[sensor.start + senses.item_places[stack.item >> SUBTYPE_BITS]] += (
                        stack.count
                    )


@kernel
def _stats(world: World, at: int, out: Rows[Float32]) -> None:
    body = world.living[0]
    out[at], out[at + 1], out[at + 2] = body.x, body.y, body.z
    out[at + 3], out[at + 4] = wrap_degrees(body.yaw), body.pitch
    out[at + 5], out[at + 6] = sin_cos(body.yaw)
    out[at + 7], out[at + 8], out[at + 9] = body.health, world.players[0].food, body.air


@kernel
def _grid(world: World, senses: Senses, sensor: Sensor, out: Rows[Float32]) -> None:
    body, at = world.living[0], int(sensor.start)
    here_x, here_y, here_z = math.floor(body.x), math.floor(body.y), math.floor(body.z)
    if sensor.absolute:
        here_x = here_y = here_z = 0
    for y in range(int(sensor.y0), int(sensor.y1) + 1):
        for z in range(int(sensor.z0), int(sensor.z1) + 1):
            for x in range(int(sensor.x0), int(sensor.x1) + 1):
                block = block_at(world, here_x + x, here_y + y, here_z + z) >> 4
                out[at + senses.block_places[block]] = 1
                at += senses.block_count


@kernel
def _rank_entity(
    body: Entity, other: Entity, senses: Senses, sensor: Sensor, out: Rows[Float32]
) -> None:
    """Insert an entity, if it is in range, among the nearest so far."""
    dx, dy, dz = other.x - body.x, other.y - body.y, other.z - body.z
    if (
        other.kind == NOTHING
        or abs(dx) >= sensor.x1
        or abs(dy) >= sensor.y1
        or abs(dz) >= sensor.z1
    ):
        return
    distance = math.sqrt(squared_distance(body, other))
    width = 1 + len(ENTITY_FIELDS) + senses.kind_count + senses.item_count
    at, end = int(sensor.start), sensor.start + NEAREST * width
    while at < end and out[at] and out[at + 1] <= distance:
        at += width
    if at == end:
        return
    for place in range(end - 1, at - 1, -1):
        out[place] = out[place - width] if place - width >= at else 0
    out[at], out[at + 1], out[at + 2], out[at + 3], out[at + 4] = 1, distance, dx, dy, dz
    out[at + 5] = other.count if other.kind == ITEM else other.health
    out[at + 6 + _place_of(senses, other)] = 1


@kernel
def _ray(world: World, senses: Senses, at: int, out: Rows[Float32]) -> None:
    """It passes through blocks that have no collision box."""
    eye, line = eye_of(world.living[0]), gaze(world.living[0], RAY_LENGTH)
    nearest, x, y, z = cast_ray(world, eye, line)
    seen = senses.block_places[block_at(world, x, y, z) >> 4]
    for group in range(GROUPS):
        entities, count = group_of(world, group)
        for slot in range(group == LIVING, count):
            entry = entry_into(box_of(entities[slot]), eye, line)
            if entry < nearest and entities[slot].kind != NOTHING:
                nearest, seen = entry, senses.block_count + _place_of(senses, entities[slot])
    out[at] = min(nearest, 1) * RAY_LENGTH
    if nearest <= 1:
        out[at + 1 + seen] = 1


@kernel
def _place_of(senses: Senses, entity: Entity) -> int:
    """In a one-hot code of kinds, and then of items."""
    if entity.kind == ITEM:
        return senses.kind_count + senses.item_places[entity.item >> SUBTYPE_BITS]
    return senses.kind_places[entity.kind]
