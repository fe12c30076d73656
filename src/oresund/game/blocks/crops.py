"""Tilling, and the growth of crops."""

import numpy as np

from oresund.game.data.block_states import BLOCK_IDS, block_state
from oresund.game.data.blocks import AIR, CROP, STATES, WATER
from oresund.game.data.mining import RIPE
from oresund.game.geometry import UP, Box, Cell, next_to
from oresund.game.rng import below, uniform
from oresund.game.state import World
from oresund.game.world.scheduler import GROW, change_block, queue_update
from oresund.game.world.storage import block_at, flags_of, overlaps_flags, set_block
from oresund.kernels import kernel

GRASS, DIRT, FARMLAND = block_state("grass"), block_state("dirt"), block_state("farmland")
GROWTH_PERIOD = 20  # ticks between a crop's growth updates
DEFAULT_TICK_SPEED, SECTION_CELLS = 3, 4096  # random ticks per game tick, per 16x16x16 section
WET_CHANCE, DRY_CHANCE = 1 / 3, 1 / 7  # that a random tick grows a crop in a field
WATER_REACH = 4  # blocks
RIPENESS = np.zeros(STATES >> 4, np.int64)
RIPENESS[[BLOCK_IDS[name] for name in RIPE]] = list(RIPE.values())


@kernel
def till(world: World, cell: Cell) -> bool:
    """Hoe grass or dirt that has nothing on it."""
    bare = block_at(world, *cell) in (GRASS, DIRT) and block_at(world, *next_to(cell, UP)) == AIR
    if bare:
        change_block(world, cell, FARMLAND)
    return bare


@kernel
def _ripen(world: World, cell: Cell, stages: int) -> bool:
    """Advance a crop by `stages`. Returns whether there was an unripe crop."""
    state = block_at(world, *cell)
    if not flags_of(state) & CROP or state & 15 >= RIPENESS[state >> 4]:
        return False
    set_block(world, cell, state & ~15 | min((state & 15) + stages, RIPENESS[state >> 4]))
    return True


@kernel
def fertilise(world: World, cell: Cell) -> bool:
    """Apply bone meal, which advances a crop by two to five stages."""
    return _ripen(world, cell, 2 + below(world, 4))


@kernel
def grow(world: World, cell: Cell) -> None:
    """A crop's growth update, standing in for random ticks. Requeues itself until it is ripe."""
    x, y, z = cell[0] - WATER_REACH, cell[1] - 1.0, cell[2] - WATER_REACH
    side = 2.0 * WATER_REACH + 1
    wet = overlaps_flags(world, Box(float(x), y, float(z), x + side, y + 2, z + side), WATER)
    visits = (
        GROWTH_PERIOD * (DEFAULT_TICK_SPEED + world.game_rules.extra_tick_speed) / SECTION_CELLS
    )
    stages = int(visits * (WET_CHANCE if wet else DRY_CHANCE) + uniform(world))
    if _ripen(world, cell, stages):
        queue_update(world, GROW, cell, GROWTH_PERIOD, 0)
