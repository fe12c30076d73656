"""Block ticks that are due later. They run by time, then priority, then order of scheduling."""

from oresund.game.geometry import Cell
from oresund.game.state import DUE_ROOM, Due, World
from oresund.kernels import inlined, kernel
from oresund.kernels.intrinsics import copy_values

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
