"""Blocks that need another: to stand on, to hang from, or as their other half."""

from oresund.game.block_facts import AIR, DOOR, DOOR_TOP, LIQUID, SOLID
from oresund.game.block_states import BLOCK_IDS
from oresund.game.blocks import block_at, traits_at, traits_of
from oresund.game.digging_facts import BLOCKS
from oresund.game.geometry import Cell
from oresund.game.placing_facts import FROM_SUPPORT, TURNS
from oresund.game.power import DOWN, EAST, FIXINGS, NORTH, SOUTH, UP, WEST, next_to
from oresund.game.state import World
from oresund.kernels import kernel

LADDER, WALL_SIGN = BLOCK_IDS["ladder"], BLOCK_IDS["wall_sign"]
BACKINGS = (SOUTH, SOUTH, SOUTH, NORTH, EAST, WEST, SOUTH, SOUTH)  # of a ladder, by metadata


@kernel
def is_supported(world: World, cell: Cell, state: int) -> bool:
    """Whether a block can stay in a cell."""
    block, below = state >> 4, block_at(world, *next_to(cell, DOWN))
    if traits_of(state) & DOOR_TOP:
        return below >> 4 == block
    if traits_of(state) & DOOR and block_at(world, *next_to(cell, UP)) >> 4 != block:
        return False
    if block in (LADDER, WALL_SIGN):
        return traits_at(world, *next_to(cell, BACKINGS[state & 7])) & SOLID != 0
    if TURNS[block] == FROM_SUPPORT:
        return traits_at(world, *next_to(cell, FIXINGS[state & 7])) & SOLID != 0
    return not BLOCKS[block].needs_floor or (below != AIR and not traits_of(below) & LIQUID)
