"""MERGED: A world's chores: what it has to see to later, in order of time and then of asking.

Whatever can change many blocks or add many entities is a chore, since a world can stop for room
between two chores.

Block ticks that are due later. They run by time, then priority, then order of scheduling.
"""

from oresund.game.capacity import want
from oresund.game.geometry import Cell, Point
from oresund.game.state import BLOCK_TICK_OVERFLOW, UPDATE_OVERFLOW, UPDATES, BlockTick, World
from oresund.game.world.storage import block_at, set_block
from oresund.kernels import inlined, kernel
from oresund.kernels.intrinsics import copy_values

CHANGED = 0  # a block has: it and its neighbours respond
FLOW, FALL, GROW = 1, 2, 3  # of the block there
LAND = 4  # a falling block, whose state is the detail
BLAST = 5  # the detail is its power, negative if a mob has caused it
SPILL = 6  # what the dead player, whose role is the detail, was carrying
SPAWNER = 7  # the detail is the kind of mob
WILD_SPAWNS = 8
TICK_SHIFT = 32  # bits of a chore's order that are below its tick


@kernel
def queue_update_at(world: World, kind: int, at: Point, delay: int, detail: int) -> None:
    """Have something done `delay` ticks from now."""
    if world.update_count == len(world.updates):
        world.overflow |= UPDATE_OVERFLOW
        return
    push_update(world, world.tick + delay << TICK_SHIFT | world.updates_queued, kind, at, detail)
    world.updates_queued += 1


@inlined
def push_update(world: World, order: int, kind: int, at: Point, detail: int) -> None:
    """Put a chore in its place among the others. There must be room."""
    heap, place = world.updates, int(world.update_count)
    world.update_count = place + 1
    while place > 0 and heap[(place - 1) // 2].order > order:
        copy_values(heap[place], heap[(place - 1) // 2])
        place = (place - 1) // 2
    update = heap[place]
    update.order, update.kind, update.detail = order, kind, detail
    update.x, update.y, update.z = at
    want(world, UPDATES)


@kernel
def queue_update(world: World, kind: int, cell: Cell, delay: int, detail: int) -> None:
    """The same, for a cell."""
    queue_update_at(
        world, kind, Point(float(cell[0]), float(cell[1]), float(cell[2])), delay, detail
    )


@inlined
def is_update_due(world: World) -> bool:
    """Whether the first is due by now."""
    return world.update_count > 0 and world.updates[0].order >> TICK_SHIFT <= world.tick


@kernel
def strike_off(world: World) -> None:
    """Remove the first."""
    world.update_count -= 1
    heap, size, place = world.updates, int(world.update_count), 0
    while 2 * place + 1 < size:
        child = 2 * place + 1
        child += child + 1 < size and heap[child + 1].order < heap[child].order
        if heap[child].order >= heap[size].order:
            break
        copy_values(heap[place], heap[child])
        place = child
    if place < size:
        copy_values(heap[place], heap[size])


@kernel
def change_block(world: World, cell: Cell, state: int) -> None:
    """Change a block as play does: within the tick, what is round it responds."""
    if block_at(world, *cell) != state:
        set_block(world, cell, state)
        queue_update(world, CHANGED, cell, 0, 0)


RECORD = 127  # in place of a priority: no block tick, but a note that lapses when it is due


@inlined
def _is_at(block_ticks: BlockTick, cell: Cell) -> bool:
    return (block_ticks.x == cell[0]) & (block_ticks.z == cell[2]) & (block_ticks.y == cell[1])


@kernel
def count_block_ticks(world: World, cell: Cell, records: bool) -> int:
    """How many block ticks, or else notes, a cell has waiting."""
    count = 0
    for index in range(world.block_tick_count):
        block_ticks = world.block_ticks[index]
        count += _is_at(block_ticks, cell) & ((block_ticks.priority == RECORD) == records)
    return count


@kernel
def schedule(world: World, cell: Cell, delay: int, priority: int) -> None:
    """Tick a block after `delay` ticks, unless it has a tick waiting already."""
    if priority != RECORD and count_block_ticks(world, cell, False):
        return
    if world.block_tick_count == len(world.block_ticks):
        world.overflow |= BLOCK_TICK_OVERFLOW
        return
    queue, at, tick = world.block_ticks, int(world.block_tick_count), world.tick + delay
    world.block_tick_count += 1
    while at > 0 and (queue[at - 1].tick, queue[at - 1].priority) <= (tick, priority):
        copy_values(queue[at], queue[at - 1])  # the soonest is last
        at -= 1
    queue[at].x, queue[at].y, queue[at].z = cell
    queue[at].tick, queue[at].priority = tick, priority


@inlined
def is_block_tick_due(world: World) -> bool:
    """Whether the soonest is due by now."""
    return (
        world.block_tick_count > 0
        and world.block_ticks[world.block_tick_count - 1].tick <= world.tick
    )


@inlined
def pop_block_tick(world: World) -> tuple[Cell, bool]:
    """Remove the soonest: its cell, and whether it is a block tick."""
    world.block_tick_count -= 1
    block_ticks = world.block_ticks[world.block_tick_count]
    return (
        int(block_ticks.x),
        int(block_ticks.y),
        int(block_ticks.z),
    ), block_ticks.priority != RECORD
