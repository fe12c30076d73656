"""Blocks that need support: a floor, a wall, or a door's other half."""

from oresund.game.data.block_states import BLOCK_IDS
from oresund.game.data.blocks import AIR, DOOR, DOOR_TOP, LIQUID, SOLID
from oresund.game.data.mining import BLOCKS
from oresund.game.data.placement import FACING_RULES, FROM_SUPPORT
from oresund.game.geometry import DOWN, EAST, NORTH, OPPOSITE, SOUTH, UP, WEST, Cell, next_to
from oresund.game.redstone.power import ATTACHED_SIDES
from oresund.game.state import NOBODY, World
from oresund.game.world.storage import block_at, flags_at, flags_of
from oresund.kernels import kernel

LADDER, WALL_SIGN = BLOCK_IDS["ladder"], BLOCK_IDS["wall_sign"]
SUPPORT_SIDES = (SOUTH, SOUTH, SOUTH, NORTH, EAST, WEST, SOUTH, SOUTH)  # a ladder's, by metadata


@kernel
def _attached_side(state: int) -> int:
    """The side that a block is attached to, or NOBODY."""
    if state >> 4 in (LADDER, WALL_SIGN):
        return SUPPORT_SIDES[state & 7]
    return ATTACHED_SIDES[state & 7] if FACING_RULES[state >> 4] == FROM_SUPPORT else NOBODY


@kernel
def is_supported(world: World, cell: Cell, state: int) -> bool:
    """Whether a block can stay in a cell."""
    block, below = state >> 4, block_at(world, *next_to(cell, DOWN))
    if flags_of(state) & DOOR_TOP:
        return below >> 4 == block
    if flags_of(state) & DOOR and block_at(world, *next_to(cell, UP)) >> 4 != block:
        return False
    if _attached_side(state) != NOBODY:
        return flags_at(world, *next_to(cell, _attached_side(state))) & SOLID != 0
    return not BLOCKS[block].needs_floor or (below != AIR and not flags_of(below) & LIQUID)


@kernel
def has_lost_support(world: World, cell: Cell, state: int, side: int) -> bool:
    """Whether the block at `cell`, on `side` of a changed cell, has lost its support there."""
    holder = DOWN if _attached_side(state) == NOBODY else _attached_side(state)
    relied = OPPOSITE[side] == holder or flags_of(state) & DOOR != 0
    return relied and not is_supported(world, cell, state)
