"""MERGED: A world's chores: what it has to see to later, in order of time and then of asking.

Whatever can change many blocks or add many entities is a chore, since a world can stop for room
between two chores.

Block ticks that are due later. They run by time, then priority, then order of scheduling.
"""

from oresund.game.capacity import want
from oresund.game.geometry import Cell, Point
from oresund.game.state import CHORE_ROOM, CHORES, DUE_ROOM, Due, World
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
def add_chore_at(world: World, kind: int, at: Point, delay: int, detail: int) -> None:
    """Have something done `delay` ticks from now."""
    if world.chore_count == len(world.chores):
        world.short_of |= CHORE_ROOM
        return
    file_chore(world, world.tick + delay << TICK_SHIFT | world.chores_made, kind, at, detail)
    world.chores_made += 1


@inlined
def file_chore(world: World, order: int, kind: int, at: Point, detail: int) -> None:
    """Put a chore in its place among the others. There must be room."""
    heap, place = world.chores, int(world.chore_count)
    world.chore_count = place + 1
    while place > 0 and heap[(place - 1) // 2].order > order:
        copy_values(heap[place], heap[(place - 1) // 2])
        place = (place - 1) // 2
    chore = heap[place]
    chore.order, chore.kind, chore.detail = order, kind, detail
    chore.x, chore.y, chore.z = at
    want(world, CHORES)


@kernel
def add_chore(world: World, kind: int, cell: Cell, delay: int, detail: int) -> None:
    """The same, for a cell."""
    add_chore_at(world, kind, Point(float(cell[0]), float(cell[1]), float(cell[2])), delay, detail)


@inlined
def is_chore_due(world: World) -> bool:
    """Whether the first is due by now."""
    return world.chore_count > 0 and world.chores[0].order >> TICK_SHIFT <= world.tick


@kernel
def strike_off(world: World) -> None:
    """Remove the first."""
    world.chore_count -= 1
    heap, size, place = world.chores, int(world.chore_count), 0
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
        add_chore(world, CHANGED, cell, 0, 0)


RECORD = 127  # in place of a priority: no block tick, but a note that lapses when it is due


@inlined
def _is_at(due: Due, cell: Cell) -> bool:
    return (due.x == cell[0]) & (due.z == cell[2]) & (due.y == cell[1])


@kernel
def count_due(world: World, cell: Cell, records: bool) -> int:
    """How many block ticks, or else notes, a cell has waiting."""
    count = 0
    for index in range(world.due_count):
        due = world.due[index]
        count += _is_at(due, cell) & ((due.priority == RECORD) == records)
    return count


@kernel
def schedule(world: World, cell: Cell, delay: int, priority: int) -> None:
    """Tick a block after `delay` ticks, unless it has a tick waiting already."""
    if priority != RECORD and count_due(world, cell, False):
        return
    if world.due_count == len(world.due):
        world.short_of |= DUE_ROOM
        return
    queue, at, tick = world.due, int(world.due_count), world.tick + delay
    world.due_count += 1
    while at > 0 and (queue[at - 1].tick, queue[at - 1].priority) <= (tick, priority):
        copy_values(queue[at], queue[at - 1])  # the soonest is last
        at -= 1
    queue[at].x, queue[at].y, queue[at].z = cell
    queue[at].tick, queue[at].priority = tick, priority


@inlined
def is_any_due(world: World) -> bool:
    """Whether the soonest is due by now."""
    return world.due_count > 0 and world.due[world.due_count - 1].tick <= world.tick


@inlined
def take_due(world: World) -> tuple[Cell, bool]:
    """Remove the soonest: its cell, and whether it is a block tick."""
    world.due_count -= 1
    due = world.due[world.due_count]
    return (int(due.x), int(due.y), int(due.z)), due.priority != RECORD
