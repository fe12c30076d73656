"""`BuildBattleDecorator`: scores a copy of a structure, and marks its blocks right or wrong."""

import math

from oresund import mission as xml
from oresund.game.data.blocks import AIR
from oresund.game.geometry import Cell
from oresund.game.state import Region, World
from oresund.game.world.storage import block_at
from oresund.kernels import Int32, Rows, inlined, kernel, record
from oresund.kernels.intrinsics import copy_values
from oresund.kernels.storage import Storage
from oresund.sim.build.drawing import drawn_state
from oresund.sim.build.shapes import draw_block
from oresund.sim.decorators.base import Decoration, Stock, refuse_excess, region_of
from oresund.sim.state import Episode

MOST_CELLS = 1_000_000
UNMARKED = -1  # in place of a state
WANTED, PLACED, SHOWN = range(3)  # for each cell in the workspace: the last is with any mark


@record
class Battle:
    """The design."""

    goal: Region
    dx: int  # from a cell of that to the players' cell
    dy: int
    dz: int
    right: int  # the states that mark a block
    wrong: int


@record
class Tally:
    """The memory."""

    score: int
    was_complete: bool
    updates_seen: int  # play changes no block without making a chore


def prepare(battle: xml.BuildBattleDecorator, _: xml.Mission) -> Decoration:
    """Check it, and make it data."""
    goal, copy = region_of(battle.goal_bounds), region_of(battle.player_bounds)
    shape, other = ([plot[axis + 3] - plot[axis] for axis in range(3)] for plot in (goal, copy))
    if min(shape) < 1 or shape != other:
        raise battle.error(
            "the two structures' bounds must be of one size, with no <min> beyond its <max>, "
            f"but they are {'x'.join(map(str, shape))} and {'x'.join(map(str, other))} blocks."
        )
    refuse_excess(battle, math.prod(shape), MOST_CELLS, "cells")
    right, wrong = (
        drawn_state(each, each.type) if each else UNMARKED
        for each in (battle.on_correct, battle.on_incorrect)
    )
    dx, dy, dz = (copy[axis] - goal[axis] for axis in range(3))
    return Decoration(
        element=battle,
        design=Storage.single(Battle, goal=goal, dx=dx, dy=dy, dz=dz, right=right, wrong=wrong),
        build=_build,
        update=_update,
        memory=Tally,
        workspace=3 * math.prod(shape),
        varies=True,  # its workspace does
        stock=Stock(frozenset({right, wrong} - {UNMARKED})),
    )


@inlined
def _cells_of(battle: Battle, number: int) -> tuple[Cell, Cell]:
    """One of the goal's, and the players' that answers to it."""
    goal = battle.goal
    width, length = goal.x1 - goal.x0, goal.z1 - goal.z0
    x, y, z = (
        goal.x0 + number % width,
        goal.y0 + number // (width * length),
        goal.z0 + number // width % length,
    )
    return (x, y, z), (x + battle.dx, y + battle.dy, z + battle.dz)


@kernel
def _build(episode: Episode, battle: Battle, tally: Tally, cells: Rows[Int32]) -> None:
    """It draws no marks yet, so that it never has to be done twice."""
    world = episode.world
    copy_values(world.protected, battle.goal)
    for at in range(0, len(cells), 3):
        goal, copy = _cells_of(battle, at // 3)
        cells[at + WANTED] = block_at(world, *goal)
        cells[at + PLACED] = cells[at + SHOWN] = block_at(world, *copy)
    tally.score, tally.was_complete = _score(cells)
    tally.updates_seen = -1


@kernel
def _update(episode: Episode, battle: Battle, tally: Tally, cells: Rows[Int32]) -> None:
    world = episode.world
    if tally.updates_seen == world.updates_queued:
        return
    for at in range(0, len(cells), 3):
        _review(world, battle, cells, at)
        if world.overflow:
            return
    score, complete = _score(cells)
    episode.copied += score - tally.score
    episode.completed |= complete and not tally.was_complete
    tally.score, tally.was_complete = score, tally.was_complete or complete
    tally.updates_seen = world.updates_queued


@inlined
def _review(world: World, battle: Battle, cells: Rows[Int32], at: int) -> None:
    """Note what has become of one cell, and mark it."""
    goal, copy = _cells_of(battle, at // 3)
    if block_at(world, *copy) != cells[at + SHOWN]:
        cells[at + PLACED] = block_at(world, *copy)
    wanted, placed = cells[at + WANTED], cells[at + PLACED]
    marking = UNMARKED if placed == AIR else battle.right if placed == wanted else battle.wrong
    if marking != UNMARKED:
        draw_block(world, copy, marking, 0)
    draw_block(world, goal, marking if marking != UNMARKED and placed == wanted else wanted, 0)
    cells[at + SHOWN] = block_at(world, *copy)


@kernel
def _score(cells: Rows[Int32]) -> tuple[int, bool]:
    """The blocks that are right less those that are wrong, and whether every cell is right."""
    score, complete = 0, True
    for at in range(0, len(cells), 3):
        is_right = cells[at + PLACED] == cells[at + WANTED]
        score += (2 * is_right - 1) * (cells[at + PLACED] != AIR)
        complete &= is_right
    return score, complete
