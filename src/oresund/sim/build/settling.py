"""MERGED: Bringing drawn circuits and rails to the state in which a mission finds them.

Weeding the chores that drawing leaves.
"""

import numpy as np
from numpy.typing import NDArray
from oresund import mission as xml
from oresund.game.world import scheduler
from oresund.game.data.blocks import CIRCUIT
from oresund.game.data.blocks import RAIL
from oresund.game.data.blocks import TIMED
from oresund.game.data.blocks import BLOCK_FLAGS
from oresund.game.world.storage import BRICK
from oresund.game.world.storage import BRICK_CELLS
from oresund.game.world.storage import BLOCK_TICKS_PER_BLOCK
from oresund.game.world.storage import block_at
from oresund.game.world.storage import brick_corners
from oresund.game.world.storage import set_block
from oresund.game.world.storage import flags_of
from oresund.game.minecarts.motion import centre_on_rail
from oresund.game.redstone.circuits import wake
from oresund.game.state import BLOCK_TICK_OVERFLOW, World
from oresund.game.minecarts.rails import is_unshaped
from oresund.game.minecarts.rails import lay_rail
from oresund.kernels import Table, kernel
from oresund.sim.capacity import EpisodeBatch
from oresund.game.data.blocks import FALLS
from oresund.game.data.blocks import LAVA
from oresund.game.data.blocks import LIQUID
from oresund.game.data.blocks import SOLID
from oresund.game.data.blocks import WATER
from oresund.game.world.storage import flags_at
from oresund.game.geometry import DOWN, UP, Cell, Point, next_to
from oresund.game.state import UPDATES, World
from oresund.game.world.neighbours import STILL
from oresund.game.world.neighbours import can_fall_into
from oresund.kernels import kernel

MOST_CIRCUIT_BLOCKS = 20_000


def settle_circuits(canvas: EpisodeBatch, blame: xml.Element) -> int:
    """Shape the rails and power the circuits of a drawn world. Says how many bricks are live."""
    world = canvas.first["world"]
    if not world["block_flags"] & (CIRCUIT | RAIL):
        return 0
    cells, live_bricks = find_circuits(canvas, blame)
    if not canvas.explore:  # or else it would count every block that earlier missions drew
        timed = np.count_nonzero(BLOCK_FLAGS[cells[:, 3]] & TIMED)
        world["block_tick_bound"] = world["block_tick_count"] + BLOCK_TICKS_PER_BLOCK * timed
    while canvas.capacities.block_ticks < world["block_tick_bound"]:
        world["overflow"] = BLOCK_TICK_OVERFLOW
        canvas.grow_capacity()
    settle(world, cells)
    return live_bricks


def find_circuits(canvas: EpisodeBatch, blame: xml.Element) -> tuple[NDArray[np.int64], int]:
    """Rows of x, y, z and state for a world's own rails and circuits, and its live bricks."""
    corners, numbers = brick_corners(canvas.arrays["change_index"][0])
    bricks = canvas.arrays["changes"][0].reshape(-1, BRICK_CELLS)[numbers]
    which, places = np.nonzero((BLOCK_FLAGS & (CIRCUIT | RAIL) != 0)[bricks])
    if len(which) > MOST_CIRCUIT_BLOCKS:
        raise blame.error(
            f"the mission draws more than the limit of {MOST_CIRCUIT_BLOCKS:,} rails and "
            "redstone parts. Draw fewer."
        )
    x, z, y = np.unravel_index(places, (BRICK,) * 3)
    cells = corners[which] + np.stack([x, y, z], axis=1)
    cells = np.unique(np.column_stack([cells, bricks[which, places]]), axis=0)
    live = np.unique(which[BLOCK_FLAGS[bricks[which, places]] & CIRCUIT != 0])
    return np.ascontiguousarray(cells), len(live)


@kernel
def settle(world: World, cells: Table[int]) -> None:
    """Lay the rails in the order of their drawing, and let each cell respond to the power round it.

    As in Malmo, a rail that was drawn with a shape is given it back at the end.
    """
    while scheduler.is_update_due(world) and world.updates[0].kind == scheduler.CHANGED:
        cell = int(world.updates[0].x), int(world.updates[0].y), int(world.updates[0].z)
        if is_unshaped(block_at(world, *cell)):
            lay_rail(world, cell)
        scheduler.strike_off(world)
    for row in range(len(cells)):
        x, y, z, drawn = cells[row]
        is_same_block = block_at(world, x, y, z) >> 4 == drawn >> 4
        if is_same_block and flags_of(drawn) & RAIL and not is_unshaped(drawn):
            set_block(world, (x, y, z), drawn)
    for row in range(len(cells)):
        x, y, z, _ = cells[row]
        wake(world, (x, y, z))
    for cart in range(world.cart_count):  # Malmo's world ticks before a mission begins
        centre_on_rail(world, world.carts[cart])


COUNT_MASK = (1 << scheduler.TICK_SHIFT) - 1


def prune_updates(canvas: EpisodeBatch) -> None:
    """Drop the idle ones. A crop or a spawner that has been drawn again keeps only its latest."""
    world = canvas.first["world"]
    if world["update_count"] > 1:
        updates = canvas.arrays["updates"][0, : world["update_count"]]
        recurs = (updates["kind"] == scheduler.GROW) | (updates["kind"] == scheduler.SPAWNER)
        if recurs.any():
            latest_first = updates[recurs][np.argsort(-(updates["order"][recurs] & COUNT_MASK))]
            _, once = np.unique(latest_first[["kind", "x", "y", "z"]], return_index=True)
            kept = np.concatenate([updates[~recurs], latest_first[once]], dtype=updates.dtype)
            updates[: len(kept)], world["update_count"] = kept, len(kept)
    drop_idle_updates(world)


@kernel
def _is_loose(world: World, cell: Cell) -> bool:
    """Whether anything could come of a liquid's or a falling block's chore."""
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
    """Those that nothing could come of. In Malmo they are over before a mission begins."""
    count, world.update_count = world.update_count, 0
    world.wants &= ~(1 << UPDATES)
    for number in range(count):
        update = world.updates[number]
        cell = int(update.x), int(update.y), int(update.z)
        state = block_at(world, *cell)
        if update.kind not in (scheduler.FLOW, scheduler.FALL) or _is_loose(world, cell):
            at = Point(update.x, update.y, update.z)
            scheduler.push_update(world, update.order, update.kind, at, update.detail)
        elif flags_of(state) & LIQUID:
            set_block(world, cell, state | STILL)
