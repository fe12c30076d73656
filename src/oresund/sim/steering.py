"""Continuous commands persist: this turns them into the player's controls before each move."""

from oresund.game.geometry import clamp
from oresund.game.player import SHIELD_PACE
from oresund.game.walking import SNEAK_SCALE
from oresund.kernels import f32, inlined
from oresund.sim.state import Episode

EASING_TICKS = 6  # for `move` to reach its target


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
    if episode.world.players[role].shield_ticks:
        agent.strafe *= SHIELD_PACE
    if agent.turn != 0 or agent.pitch != 0:
        body.yaw += agent.turn * agent.turn_speed
        body.pitch = clamp(body.pitch + agent.pitch * agent.turn_speed, -90, 90)
