"""The default observation: the agent's own state, the edge of the platform, and the zombies."""

import math

from oresund.game.entities.damage import RAISING_TICKS
from oresund.game.entities.pool import is_alive
from oresund.game.geometry import clamp, sin_cos
from oresund.game.player.combat import REACH, aim, charge_of
from oresund.game.player.hunger import FULL_HEALTH
from oresund.game.state import NOBODY, Entity, World
from oresund.kernels import Float32, Rows, inlined, kernel
from oresund.sim.state import Episode
from oresund.tasks.arena.rules import FEET, HALF_WIDTH, Fight
from oresund.tasks.common import ahead_and_right

NEAR = 3.0  # blocks: a thing this far off has a nearness of a half
LISTED = 4  # zombies that are described one by one, nearest first
ZOMBIE_FIELDS = 6
# Where each part starts.
OWN, EDGES, SECTORS, ZOMBIES = 0, 11, 15, 23
VIEW_SIZE = ZOMBIES + LISTED * ZOMBIE_FIELDS


@inlined
def _nearness(distance: float) -> float:
    return NEAR / (NEAR + max(distance, 0))


@kernel
def observe(episode: Episode, fight: Fight, view: Rows[Float32]) -> None:
    """All of it follows from Malmo's stats, ray and entity list, and the agent's own commands."""
    world = episode.world
    for at in range(SECTORS, VIEW_SIZE):
        view[at] = 0
    _see_self(episode, fight, view)
    _see_edges(world.living[0], view)
    for slot in range(1, world.living_count):
        if is_alive(world.living[slot]):
            _see_zombie(world, world.living[slot], view)


@inlined
def _see_self(episode: Episode, fight: Fight, view: Rows[Float32]) -> None:
    world, body = episode.world, episode.world.living[0]
    target, charge = aim(world, 0, REACH)[0], charge_of(world, 0)
    view[OWN], view[OWN + 1], view[OWN + 2] = body.health / FULL_HEALTH, charge, charge == 1
    view[OWN + 3] = target != NOBODY and is_alive(world.living[target])
    view[OWN + 4] = min(world.players[0].shield_ticks / RAISING_TICKS, 1)
    ahead, right = ahead_and_right(body, body.vx, body.vz)
    view[OWN + 5], view[OWN + 6] = clamp(8 * ahead, -2, 2), clamp(8 * right, -2, 2)
    view[OWN + 7], view[OWN + 8] = body.y > FEET, fight.zombie_health / (8 * FULL_HEALTH)
    ahead, right = ahead_and_right(body, 0.5 - body.x, 0.5 - body.z)
    view[OWN + 9], view[OWN + 10] = (
        clamp(ahead / HALF_WIDTH, -2, 2),
        clamp(right / HALF_WIDTH, -2, 2),
    )


@inlined
def _see_edges(body: Entity, view: Rows[Float32]) -> None:
    """How near the lava is ahead, to the right, behind and to the left."""
    sin, cos = sin_cos(body.yaw)
    dx, dz = -sin, cos
    for side in range(4):
        along_x = (HALF_WIDTH - math.copysign(1, dx) * (body.x - 0.5)) / max(abs(dx), 1e-6)
        along_z = (HALF_WIDTH - math.copysign(1, dz) * (body.z - 0.5)) / max(abs(dz), 1e-6)
        view[EDGES + side] = _nearness(min(along_x, along_z))
        dx, dz = -dz, dx


@inlined
def _see_zombie(world: World, zombie: Entity, view: Rows[Float32]) -> None:
    body = world.living[0]
    ahead, right = ahead_and_right(body, zombie.x - body.x, zombie.z - body.z)
    distance = max(math.sqrt(ahead * ahead + right * right), 1e-6)
    nearness = _nearness(distance)
    sector = SECTORS + 4 * (ahead < 0) + 2 * (right < 0) + (abs(right) > abs(ahead))
    view[sector] = max(view[sector], 2 * nearness**2)
    at = VIEW_SIZE
    while at > ZOMBIES and view[at - ZOMBIE_FIELDS] < 2 * nearness:  # move the farther ones down
        at -= ZOMBIE_FIELDS
        for field in range(at + ZOMBIE_FIELDS, min(at + 2 * ZOMBIE_FIELDS, VIEW_SIZE)):
            view[field] = view[field - ZOMBIE_FIELDS]
    if at < VIEW_SIZE:
        view[at], view[at + 1], view[at + 2] = 2 * nearness, ahead / distance, right / distance
        view[at + 3] = clamp(right, -1, 1)  # aiming needs the fine detail
        view[at + 4], view[at + 5] = zombie.health / FULL_HEALTH, clamp(zombie.y - FEET, -1, 2)
