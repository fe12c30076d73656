"""A world's two queues: deferred updates and scheduled block ticks.

Anything that can change many blocks or add many entities is a deferred update, because a world can
pause between two updates to grow its capacity. Updates run by tick, then in the order queued.
Block ticks run by tick, then priority, then in the order scheduled.
"""

from oresund.game.capacity import request_subsystem
from oresund.game.geometry import Cell, Point
from oresund.game.state import BLOCK_TICK_OVERFLOW, UPDATE_OVERFLOW, UPDATES, BlockTick, World
from oresund.game.world.storage import block_at, set_block
from oresund.kernels import inlined, kernel
from oresund.kernels.intrinsics import copy_values

# Kinds of deferred update.
CHANGED = 0  # block update: the block and its neighbours respond
FLOW, FALL, GROW = 1, 2, 3  # of the block there
LAND = 4  # a falling block; `detail` is its state
EXPLODE = 5  # `detail` is the power, negative if a mob caused it
DROP_INVENTORY = 6  # a dead player's inventory; `detail` is the role
SPAWNER = 7  # `detail` is the kind of mob
NATURAL_SPAWNS = 8
TICK_SHIFT = 32  # bits of an update's `order` below its tick
MARKER = 127  # as a priority: not a block tick, but a marker that expires when due


@kernel
def queue_update_at(world: World, kind: int, at: Point, delay: int, detail: int) -> None:
    """Queue an update at a point, `delay` ticks from now."""
    if world.update_count == len(world.updates):
        world.overflow |= UPDATE_OVERFLOW
        return
    push_update(world, world.tick + delay << TICK_SHIFT | world.updates_queued, kind, at, detail)
    world.updates_queued += 1


@inlined
def push_update(world: World, order: int, kind: int, at: Point, detail: int) -> None:
    """Insert an update into the heap. The caller ensures capacity."""
    heap, place = world.updates, int(world.update_count)
    world.update_count = place + 1
    while place > 0 and heap[(place - 1) // 2].order > order:
        copy_values(heap[place], heap[(place - 1) // 2])
        place = (place - 1) // 2
    update = heap[place]
    update.order, update.kind, update.detail = order, kind, detail
    update.x, update.y, update.z = at
    request_subsystem(world, UPDATES)


@kernel
def queue_update(world: World, kind: int, cell: Cell, delay: int, detail: int) -> None:
    """Queue an update at a cell, `delay` ticks from now."""
    queue_update_at(
        world, kind, Point(float(cell[0]), float(cell[1]), float(cell[2])), delay, detail
    )


@inlined
def is_update_due(world: World) -> bool:
    """Whether the earliest update is due."""
    return world.update_count > 0 and world.updates[0].order >> TICK_SHIFT <= world.tick


@kernel
def pop_update(world: World) -> None:
    """Remove the earliest update."""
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
    """Set a block and queue a block update, so that its neighbours respond within the tick."""
    if block_at(world, *cell) != state:
        set_block(world, cell, state)
        queue_update(world, CHANGED, cell, 0, 0)


@inlined
def _is_at(entry: BlockTick, cell: Cell) -> bool:
    return (entry.x == cell[0]) & (entry.z == cell[2]) & (entry.y == cell[1])


@kernel
def count_block_ticks(world: World, cell: Cell, markers: bool) -> int:
    """How many block ticks a cell has pending, or with `markers`, how many markers."""
    count = 0
    for index in range(world.block_tick_count):
        entry = world.block_ticks[index]
        count += _is_at(entry, cell) & ((entry.priority == MARKER) == markers)
    return count


@kernel
def schedule_block_tick(world: World, cell: Cell, delay: int, priority: int) -> None:
    """Schedule a block tick in `delay` ticks, unless the cell already has one pending."""
    if priority != MARKER and count_block_ticks(world, cell, False):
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
    """Whether the earliest block tick is due."""
    return (
        world.block_tick_count > 0
        and world.block_ticks[world.block_tick_count - 1].tick <= world.tick
    )


@inlined
def pop_block_tick(world: World) -> tuple[Cell, bool]:
    """Remove the earliest entry. Returns its cell, and False if it was only a marker."""
    world.block_tick_count -= 1
    entry = world.block_ticks[world.block_tick_count]
    return (int(entry.x), int(entry.y), int(entry.z)), entry.priority != MARKER
