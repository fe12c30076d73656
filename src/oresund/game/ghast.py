"""A ghast's mind: it drifts about, and spits fireballs at a player that it can see."""

import math

from oresund.game.chance import below, between
from oresund.game.collision import is_free
from oresund.game.entities import launch
from oresund.game.entity_facts import FIREBALL
from oresund.game.geometry import Point, box_of, shifted, squared_distance, yaw_towards
from oresund.game.hunting import keep_track, keep_watch
from oresund.game.state import NOBODY, Entity, Mind, World
from oresund.kernels import kernel

DRIFT_RANGE, THRUST = 16, 0.1  # blocks; blocks a tick, given every few ticks
FIRING_RANGE, MUZZLE, FARTHEST_GOAL = 64, 4, 60  # blocks
CHARGE_TICKS, REST_TICKS = 20, 40


@kernel
def haunt(world: World, slot: int) -> None:
    """One tick of its mind. It is making for the place in `planned_x` and the rest."""
    ghast, mind = world.living[slot], world.minds[slot]
    keep_watch(world, slot, True)
    mind.replan_wait -= 1
    if mind.replan_wait <= 0:
        mind.replan_wait = 2 + below(world, 5)
        _drift(world, ghast, mind)
    ghast.yaw = yaw_towards(ghast.vx, ghast.vz)
    aiming = False
    if mind.target != NOBODY and keep_track(world, slot):
        prey = world.living[mind.target]
        aiming = mind.unseen_ticks == 0 and squared_distance(ghast, prey) < FIRING_RANGE**2
        ghast.yaw = yaw_towards(prey.x - ghast.x, prey.z - ghast.z)
    mind.timer += 1 if aiming else -(mind.timer > 0)
    if mind.timer == CHARGE_TICKS:
        mind.timer = -REST_TICKS
        _spit(world, slot, world.living[mind.target])


@kernel
def _drift(world: World, ghast: Entity, mind: Mind) -> None:
    dx, dy, dz = mind.planned_x - ghast.x, mind.planned_y - ghast.y, mind.planned_z - ghast.z
    gap = math.sqrt(dx * dx + dy * dy + dz * dz)
    clear = mind.chasing and 1 <= gap <= FARTHEST_GOAL
    for step in range(1, math.ceil(gap) if clear else 0):
        share = step / gap
        clear = clear and is_free(world, shifted(box_of(ghast), dx * share, dy * share, dz * share))
    if clear:
        ghast.vx += THRUST * dx / gap
        ghast.vy += THRUST * dy / gap
        ghast.vz += THRUST * dz / gap
    else:
        mind.chasing = True
        mind.planned_x = ghast.x + between(world, -DRIFT_RANGE, DRIFT_RANGE)
        mind.planned_y = ghast.y + between(world, -DRIFT_RANGE, DRIFT_RANGE)
        mind.planned_z = ghast.z + between(world, -DRIFT_RANGE, DRIFT_RANGE)


@kernel
def _spit(world: World, slot: int, prey: Entity) -> None:
    ghast = world.living[slot]
    dx, dz = prey.x - ghast.x, prey.z - ghast.z
    gap = max(math.hypot(dx, dz), 1e-4)
    mouth = Point(
        ghast.x + MUZZLE * dx / gap, ghast.y + ghast.height / 2 + 0.5, ghast.z + MUZZLE * dz / gap
    )
    ball = world.arrows[launch(world, FIREBALL, mouth, Point(0.0, 0.0, 0.0))]
    dx, dy, dz = prey.x - mouth.x, prey.y + prey.height / 2 - mouth.y, prey.z - mouth.z
    ball.yaw, ball.pitch = yaw_towards(dx, dz), -math.degrees(math.atan2(dy, math.hypot(dx, dz)))
    ball.rider, ball.strength = slot, ghast.strength
