"""Neighbour updates: a block change queues the fluids that may flow and blocks that may fall."""

from oresund.game.data.blocks import AIR, FALLS, FIRE, LAVA, LIQUID
from oresund.game.geometry import DOWN, Cell, next_to
from oresund.game.state import World
from oresund.game.world.scheduler import FALL, FLOW, queue_update
from oresund.game.world.storage import block_at, flags_of, set_block
from oresund.kernels import inlined, kernel

WATER_TICKS, LAVA_TICKS, FALL_TICKS = 5, 30, 2
STILL = 1 << 4  # the bit of a state that tells `water` from `flowing_water`, and likewise of lava
UPDATED_CELLS = 7  # a cell and its neighbours


@inlined
def flow_ticks(state: int) -> int:
    """Ticks that this liquid takes to spread by one cell."""
    return LAVA_TICKS if flags_of(state) & LAVA else WATER_TICKS


@inlined
def can_fall_into(world: World, cell: Cell) -> bool:
    """Whether sand above this cell would come down."""
    state = block_at(world, *cell)
    return cell[1] >= 0 and (state == AIR or flags_of(state) & (LIQUID | FIRE) != 0)


@kernel
def _update_neighbour(world: World, cell: Cell, is_new: bool) -> None:
    """As in the game, a liquid is `flowing` exactly while it has an update queued."""
    state = block_at(world, *cell)
    if flags_of(state) & LIQUID and is_new == (state & STILL == 0):
        set_block(world, cell, state & ~STILL)
        queue_update(world, FLOW, cell, flow_ticks(state), 0)
    elif flags_of(state) & FALLS and can_fall_into(world, next_to(cell, DOWN)):
        queue_update(world, FALL, cell, FALL_TICKS, 0)


@inlined
def update_neighbours(world: World, cell: Cell) -> None:
    """Notify a changed block and its six neighbours. A newly placed still liquid stays still."""
    if world.block_flags & (LIQUID | FALLS):
        _update_neighbour(world, cell, True)
        for side in range(6):
            _update_neighbour(world, next_to(cell, side), False)
