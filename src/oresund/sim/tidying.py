"""Weeding the chores that drawing leaves."""

import numpy as np

from oresund.game import agenda
from oresund.game.block_facts import FALLS, LAVA, LIQUID, SOLID, WATER
from oresund.game.blocks import block_at, set_block, traits_at, traits_of
from oresund.game.geometry import Cell, Point
from oresund.game.power import DOWN, UP, next_to
from oresund.game.state import CHORES, World
from oresund.game.stirring import STILL, can_fall_into
from oresund.kernels import kernel
from oresund.sim.room import Episodes

COUNT_MASK = (1 << agenda.TICK_SHIFT) - 1


def tidy_chores(canvas: Episodes) -> None:
    """Drop the idle ones. A crop or a spawner that has been drawn again keeps only its latest."""
    world = canvas.first["world"]
    if world["chore_count"] > 1:
        chores = canvas.arrays["chores"][0, : world["chore_count"]]
        recurs = (chores["kind"] == agenda.GROW) | (chores["kind"] == agenda.SPAWNER)
        if recurs.any():
            latest_first = chores[recurs][np.argsort(-(chores["order"][recurs] & COUNT_MASK))]
            _, once = np.unique(latest_first[["kind", "x", "y", "z"]], return_index=True)
            kept = np.concatenate([chores[~recurs], latest_first[once]], dtype=chores.dtype)
            chores[: len(kept)], world["chore_count"] = kept, len(kept)
    drop_idle_chores(world)


@kernel
def _is_loose(world: World, cell: Cell) -> bool:
    """Whether anything could come of a liquid's or a falling block's chore."""
    state = block_at(world, *cell)
    traits = traits_of(state)
    if not traits & LIQUID:
        return traits & FALLS != 0 and can_fall_into(world, next_to(cell, DOWN))
    for side in range(6):
        other = next_to(cell, side)
        beside = traits_at(world, *other)
        if traits & LAVA and beside & WATER:
            return True
        if side != UP and other[1] >= 0 and not beside & (SOLID | LIQUID):
            return True
    return state & 15 != 0


@kernel
def drop_idle_chores(world: World) -> None:
    """Those that nothing could come of. In Malmo they are over before a mission begins."""
    count, world.chore_count = world.chore_count, 0
    world.wants &= ~(1 << CHORES)
    for number in range(count):
        chore = world.chores[number]
        cell = int(chore.x), int(chore.y), int(chore.z)
        state = block_at(world, *cell)
        if chore.kind not in (agenda.FLOW, agenda.FALL) or _is_loose(world, cell):
            at = Point(chore.x, chore.y, chore.z)
            agenda.file_chore(world, chore.order, chore.kind, at, chore.detail)
        elif traits_of(state) & LIQUID:
            set_block(world, cell, state | STILL)
