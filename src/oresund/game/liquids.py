"""Whether an entity is in water or lava, and the currents that carry it."""

import math

from oresund.game.block_facts import LAVA, LIQUID, SOLID, WATER
from oresund.game.blocks import block_at, is_near, meets, traits_at, traits_of
from oresund.game.entity_facts import ITEM
from oresund.game.geometry import FACINGS, Box, Point, box_of, grown
from oresund.game.state import Entity, World
from oresund.kernels import f32, inlined, kernel

UPRIGHT_TRIM = float(f32(0.4))  # blocks off the top and bottom of the box
WATER_TRIM, LAVA_TRIM = 0.001, float(f32(0.1))  # blocks off its sides
CURRENT = 0.014  # blocks a tick squared
FALLING = 8  # the lowest metadata of water that falls; below it, metadata counts from the source
WATERFALL_PULL = 6


@inlined
def notice_liquids(world: World, entity: Entity) -> None:
    """Set `in_water` and `in_lava`, and add the current."""
    if is_near(world, entity, LIQUID):
        _notice(world, entity)
    else:
        entity.in_water = entity.in_lava = False


@kernel
def _notice(world: World, entity: Entity) -> None:
    box = box_of(entity)
    trim = 0 if entity.kind == ITEM else min(UPRIGHT_TRIM, entity.height / 2 - 2 * WATER_TRIM)
    wet = grown(box, -WATER_TRIM, -trim - WATER_TRIM)
    entity.in_water = meets(world, wet, WATER)
    entity.in_lava = meets(world, grown(box, -LAVA_TRIM, -trim), LAVA)
    if entity.in_water:
        entity.fall_distance = 0
        flow = _flow_within(world, wet)
        entity.vx += CURRENT * flow.x
        entity.vy += CURRENT * flow.y
        entity.vz += CURRENT * flow.z


@kernel
def _unit(x: float, y: float, z: float) -> Point:
    length = math.sqrt(x * x + y * y + z * z)
    return Point(x / length, y / length, z / length) if length > 1e-4 else Point(0.0, 0.0, 0.0)


@kernel
def _flow_within(world: World, box: Box) -> Point:
    east = up = south = 0.0
    for x in range(math.floor(box.x0), math.ceil(box.x1)):
        for z in range(math.floor(box.z0), math.ceil(box.z1)):
            for y in range(math.floor(box.y0), math.ceil(box.y1)):
                if traits_at(world, x, y, z) & WATER:
                    flow = _flow_at(world, x, y, z)
                    east, up, south = east + flow.x, up + flow.y, south + flow.z
    return _unit(east, up, south)


@kernel
def _shallowness(world: World, x: int, y: int, z: int) -> int:
    """0 for a full cell of water, up to 7 for a film; -1 for none."""
    state = block_at(world, x, y, z)
    if not traits_of(state) & WATER:
        return -1
    return 0 if state & FALLING else state & 7


@kernel
def _flow_at(world: World, x: int, y: int, z: int) -> Point:
    """Water runs towards shallower water, and over a drop into water below."""
    own, east, south, walled = _shallowness(world, x, y, z), 0, 0, False
    for dx, dz in FACINGS:
        other = _shallowness(world, x + dx, y, z + dz)
        if traits_at(world, x + dx, y, z + dz) & SOLID:
            walled = True
        elif other < 0:
            lower = _shallowness(world, x + dx, y - 1, z + dz)
            other = lower + FALLING if lower >= 0 else -1
        if other >= 0:
            east, south = east + dx * (other - own), south + dz * (other - own)
    flow = _unit(east, 0, south)
    if walled and block_at(world, x, y, z) & FALLING:
        return _unit(flow.x, -WATERFALL_PULL, flow.z)
    return flow
