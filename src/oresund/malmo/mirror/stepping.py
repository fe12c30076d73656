"""The parts of a step that are not the game's tick, as kernels that Python can call in turn."""

from oresund.game.collision import is_free
from oresund.game.geometry import Box, box_of
from oresund.game.shield import hold_shield
from oresund.kernels import Float32, Rows, kernel
from oresund.sim import verbs
from oresund.sim.rules import count_command
from oresund.sim.state import Episode, Outcome
from oresund.sim.stepping import begin_step, close_tick, finish_step

FOOTING = 1e-3  # blocks: a body is standing if anything solid is this close below it


@kernel
def queue_action(episode: Episode, action: Rows[Float32]) -> None:
    """Put the action's commands in the episode's queue."""
    begin_step(episode, action)


@kernel
def recall_command(episode: Episode, operation: int, verb: int, argument: float) -> None:
    """Note a command of ours that should by now have arrived. Malmo does not report these."""
    world = episode.world
    if operation == verbs.ATTACK and argument > 0:
        world.players[0].swung_at = world.tick
    elif operation == verbs.USE:
        world.players[0].use_held = argument > 0
    elif operation == verbs.CROUCH:
        world.living[0].sneaking = argument > 0
    count_command(episode, 0, verb)


@kernel
def judge_tick(episode: Episode) -> None:
    """What follows from the world as it has been filled; then the handlers, and the task."""
    world, body = episode.world, episode.world.living[0]
    x0, y0, z0, x1, _, z1 = box_of(body)
    body.on_ground = not is_free(world, Box(x0, y0 - FOOTING, z0, x1, y0, z1))
    hold_shield(world, 0)
    close_tick(episode)


@kernel
def score_step(episode: Episode, outcomes: Rows[Outcome]) -> None:
    """Fill in the one outcome."""
    finish_step(episode, outcomes[0])
