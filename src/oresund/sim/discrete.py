"""Discrete commands, which act at once: a whole cell or a quarter turn at a time."""

import math

from oresund.game.collision import is_free
from oresund.game.geometry import box_of, shifted
from oresund.game.movement import move
from oresund.game.player import count_travel, move_player
from oresund.game.state import Entity
from oresund.game.walking import RESTING_VY
from oresund.kernels import inlined, kernel
from oresund.sim.rules import feel_blocks
from oresund.sim.state import Episode
from oresund.sim.steering import steer

LOOK_STEP = 45  # degrees
OFF_CENTRE = 0.01  # blocks, summed over x and z, beyond which a move is undone
LONGEST_AUTO_FALL = 256  # tries


@inlined
def heading_of(body: Entity) -> int:
    """A place in `FACINGS`. Malmo rounds towards zero, so that a yaw of -90 counts as 0."""
    return int((body.yaw + 45) / 90) % 4


@kernel
def _extra_update(episode: Episode, role: int) -> None:
    """Malmo runs the player's physics once more after each of these commands."""
    steer(episode, role)
    move_player(episode.world, role)


@kernel
def turn_or_look(episode: Episode, role: int, turning: bool, sign: int) -> None:
    """Turn to the next compass point, or tilt the head."""
    body = episode.world.living[role]
    if turning:
        body.yaw = (heading_of(body) + sign) % 4 * 90
    else:
        body.pitch += sign * LOOK_STEP
    _extra_update(episode, role)


@kernel
def step(episode: Episode, role: int, dx: int, dy: int, dz: int) -> None:
    """Move by a cell. Knock-back from the last tick reaches Malmo's client only after this."""
    body = episode.world.living[role]
    knocked = body.hurt_until == episode.world.tick and body.on_ground and body.vy > 0
    velocity = body.vx, body.vy, body.vz
    if knocked:
        body.vx, body.vy, body.vz = 0, RESTING_VY, 0
    _try_step(episode, role, dx, dy, dz)
    if knocked:
        body.vx, body.vy, body.vz = velocity


@inlined
def _try_step(episode: Episode, role: int, dx: int, dy: int, dz: int) -> None:
    """A move that ends off a cell's centre touches what it met, and is undone."""
    world, agent = episode.world, episode.agents[role]
    body = world.living[role]
    if agent.auto_jump and dy == 0 and not is_free(world, shifted(box_of(body), dx, 0, dz)):
        dy = 1
    old_x, old_z = body.x, body.z
    _shift(episode, role, dx, dy, dz)
    for _ in range(LONGEST_AUTO_FALL if agent.auto_fall else 0):
        if body.on_ground:
            break
        _shift(episode, role, 0, math.floor(body.y - 1e-7) - body.y, 0)
    off_x, off_z = body.x - math.floor(body.x) - 0.5, body.z - math.floor(body.z) - 0.5
    if abs(off_x) + abs(off_z) > OFF_CENTRE:
        if episode.plan.touch_rules:
            feel_blocks(episode, role, False)
        _shift(episode, role, old_x - body.x, 0, old_z - body.z)
    count_travel(world.players[role], body, math.hypot(body.x - old_x, body.z - old_z))


@kernel
def _shift(episode: Episode, role: int, dx: float, dy: float, dz: float) -> None:
    move(episode.world, episode.world.living[role], dx, dy, dz)
    _extra_update(episode, role)
