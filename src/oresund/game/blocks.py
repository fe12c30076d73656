"""Reading and changing blocks.

A cell is looked for in the world's own changes, then in the scene's drawn bricks, and last in
the flat layers. The first change to a brick copies it into the world.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from oresund.game.block_facts import AIR, CIRCUIT, GLOWING, TIMED, TRAITS
from oresund.game.geometry import Box, Cell
from oresund.game.state import CHANGE_ROOM, MOST_LAMPS, Scene, World
from oresund.kernels import inlined, kernel
from oresund.kernels.hashing import slot_of
from oresund.kernels.intrinsics import copy_rows

WORLD_HEIGHT = 256
BRICK_BITS = 3
BRICK = 1 << BRICK_BITS  # cells along each edge
BRICK_CELLS = BRICK**3
KEY_BITS = 26  # for each of x and z, which holds the whole world of 60 million blocks
KEY_ORIGIN = 1 << KEY_BITS - 1
HEIGHT_BITS = 10
DUE_PER_BLOCK = 9  # a block tick, and a torch's notes of its last eight turn-offs


@inlined
def cell_key(x: int, y: int, z: int) -> int:
    """One non-zero number for a cell, or for a brick."""
    return ((x + KEY_ORIGIN << KEY_BITS) + z + KEY_ORIGIN << HEIGHT_BITS) + y + WORLD_HEIGHT


@inlined
def brick_key(x: int, y: int, z: int) -> int:
    """The key of the brick that holds a cell."""
    return cell_key(x >> BRICK_BITS, y >> BRICK_BITS, z >> BRICK_BITS)


@inlined
def place_in_brick(brick: int, x: int, y: int, z: int) -> int:
    """Where a cell is stored, given the number of its brick. Columns are contiguous."""
    return ((brick * BRICK + x % BRICK) * BRICK + z % BRICK) * BRICK + y % BRICK


@inlined
def _drawn_block(scene: Scene, x: int, y: int, z: int) -> int:
    slot = slot_of(scene.brick_index, brick_key(x, y, z))
    return scene.bricks[place_in_brick(slot.value, x, y, z)] if slot.key else scene.layers[y]


@kernel
def block_at(world: World, x: int, y: int, z: int) -> int:
    """The state of the block in a cell."""
    if not 0 <= y <= world.top:
        return AIR
    if world.changed_bricks:
        slot = slot_of(world.change_index, brick_key(x, y, z))
        if slot.key:
            return world.changes[place_in_brick(slot.value, x, y, z)]
    return _drawn_block(world.scene, x, y, z)


@kernel
def traits_of(state: int) -> int:
    """The trait bits of a block state."""
    return int(TRAITS[state])


@kernel
def traits_at(world: World, x: int, y: int, z: int) -> int:
    """The trait bits of the block in a cell."""
    return traits_of(block_at(world, x, y, z))


@inlined
def is_in(world: World, x: float, y: float, z: float, traits: int) -> bool:
    """Whether the cell round a point has any of these traits."""
    if not world.traits & traits:
        return False
    return traits_at(world, math.floor(x), math.floor(y), math.floor(z)) & traits != 0


@kernel
def traits_within(world: World, box: Box) -> int:
    """The traits of all the cells that a box meets."""
    found = 0
    for x in range(math.floor(box.x0), math.ceil(box.x1)):
        for z in range(math.floor(box.z0), math.ceil(box.z1)):
            for y in range(math.floor(box.y0), math.ceil(box.y1)):
                found |= traits_at(world, x, y, z)
    return found


@inlined
def meets(world: World, box: Box, traits: int) -> bool:
    """Whether a box meets a cell with any of these traits."""
    return world.traits & traits != 0 and traits_within(world, box) & traits != 0


@kernel
def set_block(world: World, cell: Cell, state: int) -> None:
    """Change a block in this world alone."""
    x, y, z = cell
    old = block_at(world, x, y, z)
    if not 0 <= y < WORLD_HEIGHT or old == state:
        return
    key = brick_key(x, y, z)
    slot = slot_of(world.change_index, key)
    if not slot.key:
        if (world.changed_bricks + 1) * BRICK_CELLS > len(world.changes):
            world.short_of |= CHANGE_ROOM
            return
        slot.key, slot.value = key, world.changed_bricks
        world.changed_bricks += 1
        _copy_brick(world, slot.value, x - x % BRICK, y - y % BRICK, z - z % BRICK)
    world.changes[place_in_brick(slot.value, x, y, z)] = state
    world.top = max(world.top, y)
    _note_change(world, x, y, z, traits_of(old), traits_of(state))


@inlined
def _note_change(world: World, x: int, y: int, z: int, old: int, new: int) -> None:
    world.traits |= new
    world.blocks_changed |= not old & new & CIRCUIT  # switching a circuit disturbs nothing
    if new & ~old & TIMED:
        world.due_bound += DUE_PER_BLOCK
    if new & ~old & GLOWING and world.lamp_count <= MOST_LAMPS:
        if world.lamp_count < MOST_LAMPS:
            lamp = world.lamps[world.lamp_count]
            lamp.x, lamp.y, lamp.z = x, y, z
        world.lamp_count += 1


@kernel
def fill(world: World, first: Cell, last: Cell, state: int) -> None:
    """Change every block from one corner to the other, both included."""
    for x in range(first[0], last[0] + 1):
        for z in range(first[2], last[2] + 1):
            for y in range(first[1], last[1] + 1):
                set_block(world, (x, y, z), state)


@kernel
def _copy_brick(world: World, brick: int, x: int, y: int, z: int) -> None:
    scene, changes = world.scene, world.changes
    drawn = slot_of(scene.brick_index, brick_key(x, y, z))
    if drawn.key:
        copy_rows(changes, brick * BRICK_CELLS, scene.bricks, drawn.value * BRICK_CELLS, BRICK_CELLS)
    else:
        for column in range(brick * BRICK_CELLS, (brick + 1) * BRICK_CELLS, BRICK):
            copy_rows(changes, column, scene.layers, y, BRICK)


def brick_corners(index: NDArray[Any]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The lowest (x, y, z) of each brick in an index, and the bricks' numbers."""
    used = index[index["key"] != 0]
    columns, y = np.divmod(used["key"], 1 << HEIGHT_BITS)
    x, z = np.divmod(columns, 1 << KEY_BITS)
    corners = np.stack([x - KEY_ORIGIN, y - WORLD_HEIGHT, z - KEY_ORIGIN], axis=1) * BRICK
    return corners, used["value"]
