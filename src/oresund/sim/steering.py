"""Continuous commands persist: this turns them into the player's controls before each move."""

from oresund.game.chance import between
from oresund.game.geometry import clamp
from oresund.game.player import BUSY_PACE, is_busy
from oresund.game.state import Entity
from oresund.game.walking import SNEAK_SCALE
from oresund.kernels import f32, inlined, kernel
from oresund.sim import verbs
from oresund.sim.state import Agent, Episode

EASING_TICKS = 6  # for `move` to reach its target
MOST_LEAD = 0.28  # ticks: so that a turn of 9 degrees scatters from 4 to 14


@inlined
def steer(episode: Episode, role: int) -> None:
    """Ease `move`, and turn at the rates that `turn` and `pitch` have set."""
    agent, body = episode.agents[role], episode.world.living[role]
    if agent.easing_ticks < EASING_TICKS:
        agent.easing_ticks += 1
        share = f32(agent.easing_ticks) / f32(EASING_TICKS)
        agent.pace += (agent.target_pace - agent.pace) * share
    else:
        agent.pace = agent.target_pace
    body.forward, body.strafe = agent.pace, agent.strafe
    # Malmo lets the game slow the stored strafe itself, so it dies away until it is sent again.
    if body.sneaking:
        agent.strafe *= SNEAK_SCALE
    if is_busy(episode.world.players[role]):
        agent.strafe *= BUSY_PACE
    if agent.keys:
        _press_keys(body, agent.keys)
    if agent.turn != 0 or agent.pitch != 0:
        speed = (
            f32(agent.turn_speed * _jitter(episode, agent))
            if episode.plan.turn_jitter
            else agent.turn_speed
        )
        body.yaw += agent.turn * speed
        body.pitch = clamp(body.pitch + agent.pitch * speed, -90, 90)


@kernel
def _jitter(episode: Episode, agent: Agent) -> float:
    """The length of this tick by the wall clock: one that runs late shortens the next."""
    before, agent.turn_lead = agent.turn_lead, between(episode.world, -MOST_LEAD, MOST_LEAD)
    return 1 + agent.turn_lead - before


@kernel
def _press_keys(body: Entity, keys: int) -> None:
    body.forward = (keys & verbs.FORWARD_KEY != 0) - (keys & verbs.BACK_KEY != 0)
    body.strafe = (keys & verbs.RIGHT_KEY != 0) - (keys & verbs.LEFT_KEY != 0)
    body.sprinting |= keys & verbs.SPRINT_KEY != 0
