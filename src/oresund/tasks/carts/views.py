"""The state, which is the same on every track: distance from the goal, and the cart's velocity."""

import math

from oresund.game.minecart import FASTEST_MOVE, RIDDEN_SHARE
from oresund.kernels import Float32, Rows, inlined, kernel
from oresund.sim.state import Episode
from oresund.tasks.carts.rules import GET_OFF, STAY, Journey

RESOLUTION = 0.25  # blocks


@inlined
def _goal_and_velocity(episode: Episode, journey: Journey) -> tuple[int, float]:
    track = min(journey.tracks, journey.length - 1)
    return journey.goals[track], episode.world.carts[track].vx


@kernel
def observe(episode: Episode, journey: Journey, state: Rows[Float32]) -> None:
    """Quarter blocks from the middle of the goal, and velocity to one decimal."""
    goal, velocity = _goal_and_velocity(episode, journey)
    distance = episode.world.living[0].x - goal - 0.5
    state[0], state[1] = round(distance / RESOLUTION) * RESOLUTION, round(velocity * 10) / 10


@kernel
def observe_as_published(episode: Episode, journey: Journey, state: Rows[Float32]) -> None:
    """Whole blocks, with x rounded half away from zero."""
    (goal, velocity), x = _goal_and_velocity(episode, journey), episode.world.living[0].x
    state[0], state[1] = int(x + math.copysign(0.5, x)) - goal, round(velocity * 10) / 10


@kernel
def scripted(episode: Episode, journey: Journey, action: Rows[Float32]) -> None:
    """At top speed, get off when the lag will carry the agent to the goal."""
    goal, velocity = _goal_and_velocity(episode, journey)
    lead = math.copysign(FASTEST_MOVE, velocity) * (
        episode.plan.lag + episode.plan.lag_jitter / 2 + 1
    )
    on_target = abs(episode.world.living[0].x + lead - goal - 0.5) <= FASTEST_MOVE / 2 + 0.01
    action[0] = GET_OFF if on_target and abs(velocity) * RIDDEN_SHARE >= FASTEST_MOVE else STAY
