"""Settling a drawn world, as Malmo's has settled by the time that a mission begins.

Rails are shaped, circuits are powered, and block updates that would change nothing are dropped.
"""

import numpy as np
from numpy.typing import NDArray

from oresund import mission as xml
from oresund.game.data.blocks import (
    BLOCK_FLAGS,
    CIRCUIT,
    FALLS,
    LAVA,
    LIQUID,
    RAIL,
    SOLID,
    TIMED,
    WATER,
)
from oresund.game.geometry import DOWN, UP, Cell, Point, next_to
from oresund.game.minecarts.motion import centre_on_rail
from oresund.game.minecarts.rails import is_unshaped, lay_rail
from oresund.game.redstone.circuits import update_placed
from oresund.game.state import BLOCK_TICK_OVERFLOW, UPDATES, World
from oresund.game.world import scheduler
from oresund.game.world.neighbours import STILL, can_fall_into
from oresund.game.world.storage import (
    BLOCK_TICKS_PER_BLOCK,
    BRICK,
    BRICK_CELLS,
    block_at,
    brick_corners,
    flags_at,
    flags_of,
    set_block,
)
from oresund.kernels import Table, kernel
from oresund.sim.capacity import EpisodeBatch

MAX_CIRCUIT_BLOCKS = 20_000
COUNT_MASK = (1 << scheduler.TICK_SHIFT) - 1


def settle_circuits(episodes: EpisodeBatch, blame: xml.Element) -> int:
    """Shape the rails and power the circuits. Returns the number of bricks with circuits."""
    world = episodes.first["world"]
    if not world["block_flags"] & (CIRCUIT | RAIL):
        return 0
    cells, live_bricks = find_circuits(episodes, blame)
    if not episodes.explore:  # in a save, this would count every block that earlier missions drew
        timed = np.count_nonzero(BLOCK_FLAGS[cells[:, 3]] & TIMED)
        world["block_tick_bound"] = world["block_tick_count"] + BLOCK_TICKS_PER_BLOCK * timed
    while episodes.capacities.block_ticks < world["block_tick_bound"]:
        world["overflow"] = BLOCK_TICK_OVERFLOW
        episodes.grow_capacity()
    settle(world, cells)
    return live_bricks


def find_circuits(episodes: EpisodeBatch, blame: xml.Element) -> tuple[NDArray[np.int64], int]:
    """Rows of x, y, z and state for drawn rails and circuits; and the bricks with circuits."""
    corners, numbers = brick_corners(episodes.arrays["change_index"][0])
    bricks = episodes.arrays["changes"][0].reshape(-1, BRICK_CELLS)[numbers]
    which, offsets = np.nonzero((BLOCK_FLAGS & (CIRCUIT | RAIL) != 0)[bricks])
    if len(which) > MAX_CIRCUIT_BLOCKS:
        raise blame.error(
            f"the mission draws more than the limit of {MAX_CIRCUIT_BLOCKS:,} rails and "
            "redstone parts. Draw fewer."
        )
    x, z, y = np.unravel_index(offsets, (BRICK,) * 3)
    cells = corners[which] + np.stack([x, y, z], axis=1)
    cells = np.unique(np.column_stack([cells, bricks[which, offsets]]), axis=0)
    live = np.unique(which[BLOCK_FLAGS[bricks[which, offsets]] & CIRCUIT != 0])
    return np.ascontiguousarray(cells), len(live)


@kernel
def settle(world: World, cells: Table[int]) -> None:
    """Lay the rails in drawing order, and let each cell respond to the power around it.

    As in Malmo, a rail that was drawn with a shape is given it back at the end.
    """
    while scheduler.is_update_due(world) and world.updates[0].kind == scheduler.CHANGED:
        cell = int(world.updates[0].x), int(world.updates[0].y), int(world.updates[0].z)
        if is_unshaped(block_at(world, *cell)):
            lay_rail(world, cell)
        scheduler.pop_update(world)
    for row in range(len(cells)):
        x, y, z, drawn = cells[row]
        is_same_block = block_at(world, x, y, z) >> 4 == drawn >> 4
        if is_same_block and flags_of(drawn) & RAIL and not is_unshaped(drawn):
            set_block(world, (x, y, z), drawn)
    for row in range(len(cells)):
        x, y, z, _ = cells[row]
        update_placed(world, (x, y, z))
    for cart in range(world.cart_count):  # Malmo's world ticks before a mission begins
        centre_on_rail(world, world.carts[cart])


def prune_updates(episodes: EpisodeBatch) -> None:
    """Drop idle block updates. A crop or a spawner that was drawn again keeps only its latest."""
    world = episodes.first["world"]
    if world["update_count"] > 1:
        updates = episodes.arrays["updates"][0, : world["update_count"]]
        recurs = (updates["kind"] == scheduler.GROW) | (updates["kind"] == scheduler.SPAWNER)
        if recurs.any():
            latest_first = updates[recurs][np.argsort(-(updates["order"][recurs] & COUNT_MASK))]
            _, once = np.unique(latest_first[["kind", "x", "y", "z"]], return_index=True)
            kept = np.concatenate([updates[~recurs], latest_first[once]], dtype=updates.dtype)
            updates[: len(kept)], world["update_count"] = kept, len(kept)
    drop_idle_updates(world)


@kernel
def _can_change(world: World, cell: Cell) -> bool:
    """Whether a block update of a liquid or a falling block could change anything."""
    state = block_at(world, *cell)
    block_flags = flags_of(state)
    if not block_flags & LIQUID:
        return block_flags & FALLS != 0 and can_fall_into(world, next_to(cell, DOWN))
    for side in range(6):
        other = next_to(cell, side)
        beside = flags_at(world, *other)
        if block_flags & LAVA and beside & WATER:
            return True
        if side != UP and other[1] >= 0 and not beside & (SOLID | LIQUID):
            return True
    return state & 15 != 0


@kernel
def drop_idle_updates(world: World) -> None:
    """Drop the updates that would change nothing. Malmo runs them before a mission begins."""
    count, world.update_count = world.update_count, 0
    world.requested_subsystems &= ~(1 << UPDATES)
    for number in range(count):
        update = world.updates[number]
        cell = int(update.x), int(update.y), int(update.z)
        state = block_at(world, *cell)
        if update.kind not in (scheduler.FLOW, scheduler.FALL) or _can_change(world, cell):
            at = Point(update.x, update.y, update.z)
            scheduler.push_update(world, update.order, update.kind, at, update.detail)
        elif flags_of(state) & LIQUID:
            set_block(world, cell, state | STILL)
