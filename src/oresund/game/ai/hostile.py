"""MERGED: The mind of a zombie or other brawler: it notices prey, chases and strikes, or else wanders.

The minds of spiders, skeletons and creepers.

A ghast's mind: it drifts about, and spits fireballs at a player that it can see.
"""

import math

from oresund.game.ai.navigation import cell_of, halt, idle, may_start, walk_on
from oresund.game.ai.patrol import walk_beat
from oresund.game.ai.targeting import brawl, chase, keep_track, keep_watch
from oresund.game.data.mobs import ARROW, FIREBALL, MOB_PROPERTIES
from oresund.game.entities.effects import set_pace
from oresund.game.entities.pool import launch, remove
from oresund.game.geometry import Point, box_of, shifted, squared_distance, yaw_towards
from oresund.game.physics.collision import is_free
from oresund.game.physics.locomotion import CLIMB_SPEED
from oresund.game.player.combat import BELOW_EYE, BOW, shoot
from oresund.game.rng import below, between, normal, uniform
from oresund.game.state import HARD, NOBODY, AIState, Entity, World
from oresund.game.world.light import light_at
from oresund.game.world.scheduler import BLAST, queue_update_at
from oresund.kernels import inlined, kernel


@kernel
def think(world: World, slot: int) -> None:
    """One tick of its mind, which ends by setting its controls."""
    ai = world.ai_states[slot]
    keep_watch(world, slot, True)
    if ai.target != NOBODY:
        if keep_track(world, slot):
            brawl(world, slot)
    elif ai.patrol.count:
        walk_beat(world, slot, may_start(world))
    else:
        idle(world, slot)
    walk_on(world, slot)


SPIDER_LIGHT = 12  # from this level on, a spider leaves players alone
LEAP_NEAREST, LEAP_FARTHEST, LEAP_ODDS, LEAP_SPEED = 2, 4, 5, 0.4
FUSE_TICKS, FUSE_START, FUSE_HOLD = 30, 3, 7  # ticks; blocks within which it starts, and goes on
BOW_RANGE, STEADY_TICKS = 15, 20  # blocks; ticks in sight before an archer stops walking
DRAW_TICKS, RELOAD_TICKS, HARD_RELOAD_TICKS = 20, 40, 20
ARROW_SPEED, ARROW_LOFT = 1.6, 0.2  # blocks a tick; blocks aimed higher for each of distance
SIDESTEP_PACE, SIDESTEP_TICKS, SWERVE_CHANCE = 0.5, 20, 0.3
BARE_HANDED_PACE = 1.2


@inlined
def _has_prey(world: World, slot: int, pace: float) -> bool:
    """Whether it is hunting. If not, it wanders."""
    hunting = world.ai_states[slot].target != NOBODY and keep_track(world, slot)
    set_pace(world, slot, pace if hunting else MOB_PROPERTIES[world.living[slot].kind].stroll)
    if not hunting:
        idle(world, slot)
    return hunting


@kernel
def scuttle(world: World, slot: int) -> None:
    """A spider hunts only in the dark, leaps at its prey and climbs walls."""
    spider, ai = world.living[slot], world.ai_states[slot]
    looking = ai.target == NOBODY and may_start(world)
    keep_watch(world, slot, looking)
    if looking and ai.target != NOBODY and light_at(world, cell_of(spider)) >= SPIDER_LIGHT:
        ai.target = NOBODY
    hunting = _has_prey(world, slot, 1)
    if hunting:
        brawl(world, slot)
        _leap(world, spider, world.living[ai.target])
    walk_on(world, slot)
    if hunting and spider.forward == 0:  # with no path, it makes straight for its prey
        _face(spider, world.living[ai.target])
        spider.forward = spider.speed
    if spider.blocked:
        spider.vy, spider.fall_distance = CLIMB_SPEED, 0


@inlined
def _leap(world: World, spider: Entity, prey: Entity) -> None:
    dx, dz = prey.x - spider.x, prey.z - spider.z
    gap = math.hypot(dx, dz)
    if spider.on_ground and may_start(world) and LEAP_NEAREST <= gap <= LEAP_FARTHEST:
        if below(world, LEAP_ODDS) == 0:
            spider.vx = 1.2 * spider.vx + LEAP_SPEED * dx / gap
            spider.vz = 1.2 * spider.vz + LEAP_SPEED * dz / gap
            spider.vy = LEAP_SPEED


@inlined
def _face(mob: Entity, other: Entity) -> None:
    mob.yaw = yaw_towards(other.x - mob.x, other.z - mob.z)


@kernel
def creep(world: World, slot: int) -> None:
    """A creeper closes in, stands while its fuse burns, and explodes."""
    creeper, ai = world.living[slot], world.ai_states[slot]
    keep_watch(world, slot, True)
    swelling = False
    if _has_prey(world, slot, 1):
        reach = FUSE_HOLD if ai.timer else FUSE_START
        near = squared_distance(creeper, world.living[ai.target]) < reach**2
        swelling = near and ai.unseen_ticks == 0
        if swelling:
            halt(world, slot)
        else:
            chase(world, slot)
    ai.timer = ai.timer + 1 if swelling else max(ai.timer - 1, 0)
    walk_on(world, slot)
    if ai.timer == FUSE_TICKS:
        queue_update_at(
            world, BLAST, Point(creeper.x, creeper.y, creeper.z), 0, -int(creeper.strength)
        )
        remove(creeper)


@kernel
def skirmish(world: World, slot: int) -> None:
    """A skeleton with a bow circles its prey and shoots. One without fights hand to hand."""
    archer, ai = world.living[slot], world.ai_states[slot]
    armed = archer.item == BOW
    keep_watch(world, slot, True)
    archer.strafe = 0
    hunting = _has_prey(world, slot, 1 if armed else BARE_HANDED_PACE)
    if not (hunting and armed):
        ai.timer = 0
        if hunting:
            brawl(world, slot)
        walk_on(world, slot)
        return
    prey = world.living[ai.target]
    ai.timer = 0 if ai.unseen_ticks else ai.timer + 1  # ticks in sight
    steady = ai.timer >= STEADY_TICKS and squared_distance(archer, prey) <= BOW_RANGE**2
    if steady:
        halt(world, slot)
    else:
        chase(world, slot)
    walk_on(world, slot)
    if steady:
        _circle(world, slot, prey)
    if ai.timer >= DRAW_TICKS and ai.strike_wait == 0:
        _loose(world, slot, prey)


@kernel
def _circle(world: World, slot: int, prey: Entity) -> None:
    """Sideways, and back if the prey is near or forwards if it is far."""
    archer, ai = world.living[slot], world.ai_states[slot]
    if ai.sidestep == 0:
        ai.sidestep = SIDESTEP_PACE
    if ai.timer % SIDESTEP_TICKS == 0 and uniform(world) < SWERVE_CHANCE:
        ai.sidestep = -ai.sidestep
    share = squared_distance(archer, prey) / BOW_RANGE**2
    _face(archer, prey)
    archer.strafe = ai.sidestep
    archer.forward = SIDESTEP_PACE * ((share > 0.75) - (share < 0.25))
    set_pace(world, slot, 0.25)


@kernel
def _loose(world: World, slot: int, prey: Entity) -> None:
    archer = world.living[slot]
    dx, dz = prey.x - archer.x, prey.z - archer.z
    dy = prey.y + prey.height / 3 - (archer.y + archer.eye_height - BELOW_EYE)
    course = Point(dx, dy + ARROW_LOFT * math.hypot(dx, dz), dz)
    arrow = shoot(world, slot, ARROW, course, ARROW_SPEED, 14 - 4 * world.difficulty)
    arrow.strength += 0.25 * normal(world) + 0.11 * world.difficulty
    arrow.item = 0  # it cannot be picked up
    reload = HARD_RELOAD_TICKS if world.difficulty == HARD else RELOAD_TICKS
    world.ai_states[slot].strike_wait = reload + DRAW_TICKS


DRIFT_RANGE, THRUST = 16, 0.1  # blocks; blocks a tick, given every few ticks
FIRING_RANGE, MUZZLE, FARTHEST_GOAL = 64, 4, 60  # blocks
CHARGE_TICKS, REST_TICKS = 20, 40


@kernel
def haunt(world: World, slot: int) -> None:
    """One tick of its mind. It is making for the place in `planned_x` and the rest."""
    ghast, ai = world.living[slot], world.ai_states[slot]
    keep_watch(world, slot, True)
    ai.replan_wait -= 1
    if ai.replan_wait <= 0:
        ai.replan_wait = 2 + below(world, 5)
        _drift(world, ghast, ai)
    ghast.yaw = yaw_towards(ghast.vx, ghast.vz)
    aiming = False
    if ai.target != NOBODY and keep_track(world, slot):
        prey = world.living[ai.target]
        aiming = ai.unseen_ticks == 0 and squared_distance(ghast, prey) < FIRING_RANGE**2
        ghast.yaw = yaw_towards(prey.x - ghast.x, prey.z - ghast.z)
    ai.timer += 1 if aiming else -(ai.timer > 0)
    if ai.timer == CHARGE_TICKS:
        ai.timer = -REST_TICKS
        _spit(world, slot, world.living[ai.target])


@kernel
def _drift(world: World, ghast: Entity, ai: AIState) -> None:
    dx, dy, dz = ai.planned_x - ghast.x, ai.planned_y - ghast.y, ai.planned_z - ghast.z
    gap = math.sqrt(dx * dx + dy * dy + dz * dz)
    clear = ai.chasing and 1 <= gap <= FARTHEST_GOAL
    for step in range(1, math.ceil(gap) if clear else 0):
        share = step / gap
        clear = clear and is_free(world, shifted(box_of(ghast), dx * share, dy * share, dz * share))
    if clear:
        ghast.vx += THRUST * dx / gap
        ghast.vy += THRUST * dy / gap
        ghast.vz += THRUST * dz / gap
    else:
        ai.chasing = True
        ai.planned_x = ghast.x + between(world, -DRIFT_RANGE, DRIFT_RANGE)
        ai.planned_y = ghast.y + between(world, -DRIFT_RANGE, DRIFT_RANGE)
        ai.planned_z = ghast.z + between(world, -DRIFT_RANGE, DRIFT_RANGE)


@kernel
def _spit(world: World, slot: int, prey: Entity) -> None:
    ghast = world.living[slot]
    dx, dz = prey.x - ghast.x, prey.z - ghast.z
    gap = max(math.hypot(dx, dz), 1e-4)
    mouth = Point(
        ghast.x + MUZZLE * dx / gap, ghast.y + ghast.height / 2 + 0.5, ghast.z + MUZZLE * dz / gap
    )
    ball = world.projectiles[launch(world, FIREBALL, mouth, Point(0.0, 0.0, 0.0))]
    dx, dy, dz = prey.x - mouth.x, prey.y + prey.height / 2 - mouth.y, prey.z - mouth.z
    ball.yaw, ball.pitch = yaw_towards(dx, dz), -math.degrees(math.atan2(dy, math.hypot(dx, dz)))
    ball.rider, ball.strength = slot, ghast.strength
