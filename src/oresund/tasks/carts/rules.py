"""Scripted boarding, the one decision that is the agent's, and how a crossing ends."""

import math
from typing import Annotated

from oresund.game.block_facts import AIR
from oresund.game.block_states import block_state
from oresund.game.blocks import set_block
from oresund.game.chance import below
from oresund.game.state import World
from oresund.kernels import Float32, Int8, Int32, Rows, inlined, kernel, record
from oresund.kernels.hashing import scatter
from oresund.sim import verbs
from oresund.sim.commands import send
from oresund.sim.state import Episode
from oresund.tasks.carts.tracks import EAST_END, GROUND, RAILS, SPACING, WEST_END

MOST_TRACKS = 32
STAY, GET_OFF = range(2)
ACTIONS = ("", "crouch 1")
BOARDING, RIDING, LEAVING = range(3)
UNTIL_TOLD = 2**30  # ticks: the step lasts until `watch` ends it
GOAL, LAST_GOAL = block_state("emerald_block"), block_state("diamond_block")
LANDING_REWARD, TICK_COST = 1.0, 0.001  # a miss costs as much as a landing pays
PUBLISHED_REWARD = 10.0


@record
class Journey:
    """The crossing's own record."""

    length: Int32  # tracks
    layout: Int32  # selects goals that never change; with 0 they are new in every episode
    tracks: Int32  # crossed
    stage: Int32
    landing: Int32  # in this step: 1 on the goal, -1 in the fire, or 0
    walking: bool
    goals: Annotated[Rows[Int8], MOST_TRACKS]  # x


@kernel
def reset(episode: Episode, journey: Journey) -> None:
    """Put a gap in each line of fire, and board the first cart before the first step."""
    world = episode.world
    for track in range(journey.length):
        x, z = WEST_END + 1 + _goal_place(world, journey, track), SPACING * track + 2
        journey.goals[track] = x
        set_block(world, (x, GROUND, z), LAST_GOAL if track == journey.length - 1 else GOAL)
        set_block(world, (x, RAILS, z), AIR)
    episode.ticks_left = UNTIL_TOLD


@inlined
def _goal_place(world: World, journey: Journey, track: int) -> int:
    places = EAST_END - WEST_END - 1
    if journey.layout:
        return scatter((journey.layout * MOST_TRACKS + track + 1) ** 2, places)
    return below(world, places)


@kernel
def act(episode: Episode, journey: Journey, action: Rows[Float32]) -> None:
    """Getting off is one step, up to the next cart, so that no dismount hides in the lag."""
    journey.landing = 0
    if action[0] == GET_OFF:
        journey.stage, episode.ticks_left = LEAVING, UNTIL_TOLD


@kernel
def watch(episode: Episode, journey: Journey) -> None:
    """Judge a landing, and board the next cart."""
    body = episode.world.living[0]
    if journey.stage == LEAVING and not body.riding:
        if body.sneaking:
            send(episode, 0, verbs.CROUCH, 0)
        if body.on_ground:
            _land(episode, journey)
    elif journey.stage == BOARDING:
        _board(episode, journey)


@inlined
def _land(episode: Episode, journey: Journey) -> None:
    body = episode.world.living[0]
    goal = int(journey.goals[journey.tracks]), SPACING * journey.tracks + 2
    if (math.floor(body.x), math.floor(body.z)) == goal:
        journey.landing, journey.stage = 1, BOARDING
        journey.tracks += 1
    else:
        journey.landing = -1
    episode.success = journey.tracks == journey.length
    episode.terminated |= episode.success or journey.landing < 0


@inlined
def _board(episode: Episode, journey: Journey) -> None:
    """Walk up to the track, and keep clicking until the cart comes by."""
    body = episode.world.living[0]
    short_of_track = body.z < SPACING * journey.tracks
    if short_of_track != journey.walking:
        journey.walking = short_of_track
        send(episode, 0, verbs.MOVE, short_of_track)
    if body.riding:
        journey.stage, episode.ticks_left = RIDING, 0
    elif not short_of_track:
        send(episode, 0, verbs.USE, 1)
        send(episode, 0, verbs.USE, 0)


@kernel
def score(episode: Episode, journey: Journey) -> None:
    """Pay for each landing on a goal."""
    episode.agents[0].reward += LANDING_REWARD * journey.landing - TICK_COST


@kernel
def score_as_published(episode: Episode, journey: Journey) -> None:
    """+10 on a goal and -10 in the fire."""
    episode.agents[0].reward += PUBLISHED_REWARD * journey.landing
