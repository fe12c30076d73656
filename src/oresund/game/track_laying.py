"""How a new rail and its neighbours turn to meet one another."""

from oresund.game.block_facts import RAIL
from oresund.game.blocks import block_at, set_block, traits_of
from oresund.game.geometry import Cell
from oresund.game.power import EAST, NORTH, ON, SOUTH, UP, WEST, next_to
from oresund.game.rails import (
    ENDS,
    FIRST_CURVE,
    FIRST_SLOPE,
    PLAIN_RAIL,
    UNSHAPED,
    is_laid,
    rail_beside,
    shape_of,
)
from oresund.game.state import World
from oresund.kernels import inlined, kernel

FACING = ((NORTH, SOUTH), (SOUTH, NORTH), (WEST, EAST), (EAST, WEST))


@inlined
def is_unshaped(state: int) -> bool:
    """Whether it is a rail that has yet to be laid."""
    return traits_of(state) & RAIL != 0 and state & 15 == UNSHAPED


@kernel
def lay_rail(world: World, cell: Cell) -> None:
    """Join a rail to those neighbours that have an end to spare, which turn to meet it."""
    sides = 0
    for side, back in FACING:
        other, found = rail_beside(world, cell, side)
        if found and _sides_with(world, other, back):
            sides |= 1 << side
    _bend(world, cell, sides)
    for side, back in FACING:
        other, found = rail_beside(world, cell, side)
        joined = _sides_with(world, other, back) if found and _points(world, cell, side) else 0
        if joined:
            _bend(world, other, joined)


@kernel
def _points(world: World, cell: Cell, side: int) -> bool:
    return side in ENDS[shape_of(block_at(world, *cell))]


@kernel
def _sides_with(world: World, cell: Cell, new_side: int) -> int:
    """As bits, the sides on which a rail is joined and a new one; none if that makes three."""
    sides, count = 1 << new_side, 1
    for side, back in FACING:
        if side != new_side and _points(world, cell, side):
            other, found = rail_beside(world, cell, side)
            if found and _points(world, other, back):
                sides, count = sides | 1 << side, count + 1
    return sides if count <= 2 else 0


@kernel
def _bend(world: World, cell: Cell, sides: int) -> None:
    """Given a choice, a plain rail curves, to the south and east if it can."""
    state = block_at(world, *cell)
    is_plain, straight = state >> 4 == PLAIN_RAIL, int(sides & (1 << WEST | 1 << EAST) != 0)
    shape = straight
    for slope in range(FIRST_SLOPE, FIRST_CURVE):
        higher = ENDS[slope][1]
        if higher in ENDS[straight] and is_laid(world, next_to(next_to(cell, higher), UP)):
            shape = slope
    for curve in range(len(ENDS) - 1, FIRST_CURVE - 1, -1):
        if is_plain and sides >> ENDS[curve][0] & sides >> ENDS[curve][1] & 1:
            shape = curve
    power = 0 if is_plain or is_unshaped(state) else state & ON
    set_block(world, cell, state & ~15 | power | shape)
