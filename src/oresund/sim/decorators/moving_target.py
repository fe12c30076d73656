"""`MovingTargetDecorator`: a worm of two blocks that crawls at random, from either end."""

from typing import Annotated

import numpy as np

from oresund import mission as xml
from oresund.game.data.block_states import states_matching
from oresund.game.data.blocks import AIR, STATES
from oresund.game.geometry import Box, Cell, box_of, overlap
from oresund.game.state import Region, World
from oresund.game.world.storage import block_at, is_within
from oresund.kernels import Int32, Rows, inlined, kernel, record
from oresund.kernels.storage import Storage
from oresund.mission.elements.decorators import TURN_BASED
from oresund.sim.build.drawing import drawn_state
from oresund.sim.build.shapes import draw_block, has_capacity_to_draw
from oresund.sim.commands.actions import turn_order
from oresund.sim.decorators.base import Decoration, Stock, region_of
from oresund.sim.decorators.java_random import (
    FRESH,
    Dice,
    next_double,
    next_int,
    seed_dice,
    seed_of,
)
from oresund.sim.state import Episode

HEAD, TAIL = range(2)
MOVES = ((-1, 0), (0, -1), (0, 1), (1, 0))

Pair = Annotated[Rows[int], 2]


@record
class Target:
    """The design."""

    permeable: Rows[bool]  # for each block state
    turn_takers: Rows[int]  # the roles that it takes turns with, if it does
    arena: Region
    seed: int
    period: int  # ticks
    goes_first: bool
    needs_air: bool
    state: int
    x: int
    y: int
    z: int


@record
class Worm:
    """The memory. Until it first moves, its head and its tail are in one cell."""

    dice: Dice
    x: Pair
    z: Pair
    covered: Pair  # the states that were there
    waited: int  # ticks
    turns: int


def prepare(target: xml.MovingTargetDecorator, mission: xml.Mission) -> Decoration:
    """Make it data."""
    arena, given, start = region_of(target.arena_bounds), target.permeable_blocks, target.start_pos
    permeable = np.full(STATES, not given.type)
    permeable[list(states_matching(given.type, given.colour, given.variant, lenient=True))] = True
    x, y, z = (
        min(max(int(place), low), end - 1)
        for place, low, end in zip((start.x, start.y, start.z), arena, arena[3:], strict=False)
    )
    in_turn = target.update_speed == TURN_BASED
    state = drawn_state(target.block_type, target.block_type.type)
    handlers = [each for agent in mission.agents for each in agent.handlers]
    design = Storage.single(
        Target,
        permeable=permeable,
        turn_takers=turn_order(mission.agents) if in_turn else [],
        arena=arena,
        seed=seed_of(target.seed),
        period=1 if in_turn else target.update_speed,
        goes_first=all(getattr(each, "requested_position", None) != 0 for each in handlers),
        needs_air=target.requires_air_above,
        state=state,
        x=x,
        y=y,
        z=z,
    )
    return Decoration(
        element=target,
        design=design,
        build=_build,
        update=_update,
        memory=Worm,
        varies=seed_of(target.seed) == FRESH,
        stock=Stock(frozenset([state])),
    )


@kernel
def _build(episode: Episode, target: Target, worm: Worm, _: Rows[Int32]) -> None:
    seed_dice(worm.dice, target.seed, episode.world)
    worm.waited = worm.turns = 0
    for end in (HEAD, TAIL):
        worm.x[end], worm.z[end] = target.x, target.z
        worm.covered[end] = block_at(episode.world, target.x, target.y, target.z)
    draw_block(episode.world, (target.x, target.y, target.z), target.state, 0)


@kernel
def _update(episode: Episode, target: Target, worm: Worm, _: Rows[Int32]) -> None:
    for role in target.turn_takers:
        agent = episode.agents[role]
        if not agent.gone and agent.turns + target.goes_first <= worm.turns:
            return
    if worm.waited + 1 < target.period:
        worm.waited += 1
    elif has_capacity_to_draw(episode.world, 2):
        worm.waited, worm.turns = 0, worm.turns + 1
        if not _is_pinched(episode.world, target, worm):
            _crawl(episode.world, target, worm)


@inlined
def _is_pinched(world: World, target: Target, worm: Worm) -> bool:
    """Whether a player is in it or on it."""
    for end in (HEAD, TAIL):
        x, y, z = float(worm.x[end]), float(target.y), float(worm.z[end])
        for role in range(len(world.players)):
            if overlap(Box(x, y, z, x + 1, y + 2, z + 1), box_of(world.living[role])):
                return True
    return False


@inlined
def _crawl(world: World, target: Target, worm: Worm) -> None:
    forwards = _moves_from(world, target, worm, HEAD)
    backwards = _moves_from(world, target, worm, TAIL)
    if not forwards | backwards:
        return
    is_forwards = next_double(worm.dice) < 0.5 if forwards and backwards else forwards != 0
    lead, last, moves = (HEAD, TAIL, forwards) if is_forwards else (TAIL, HEAD, backwards)
    x, y, z = _cell_beside(target, worm, lead, _any_of(worm.dice, moves))
    if worm.x[HEAD] != worm.x[TAIL] or worm.z[HEAD] != worm.z[TAIL]:
        draw_block(world, (worm.x[last], y, worm.z[last]), worm.covered[last], 0)
    worm.x[last], worm.z[last], worm.covered[last] = worm.x[lead], worm.z[lead], worm.covered[lead]
    worm.x[lead], worm.z[lead], worm.covered[lead] = x, z, block_at(world, x, y, z)
    draw_block(world, (x, y, z), target.state, 0)


@inlined
def _cell_beside(target: Target, worm: Worm, end: int, move: int) -> Cell:
    return worm.x[end] + MOVES[move][0], target.y, worm.z[end] + MOVES[move][1]


@kernel
def _moves_from(world: World, target: Target, worm: Worm, end: int) -> int:
    """A bit for each that is open to this end."""
    moves = 0
    for move in range(len(MOVES)):
        x, y, z = cell = _cell_beside(target, worm, end, move)
        if is_within(target.arena, cell) and (x, z) != (worm.x[1 - end], worm.z[1 - end]):
            has_air = not target.needs_air or block_at(world, x, y + 1, z) == AIR
            moves |= (has_air and target.permeable[block_at(world, x, y, z)]) << move
    return moves


@inlined
def _any_of(dice: Dice, moves: int) -> int:
    left = next_int(dice, (moves & 1) + (moves >> 1 & 1) + (moves >> 2 & 1) + (moves >> 3))
    move = -1
    while left >= 0:
        move += 1
        left -= moves >> move & 1
    return move
