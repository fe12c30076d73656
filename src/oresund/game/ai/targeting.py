"""MERGED: What hostile mobs have in common: noticing prey, keeping track of it, chasing and striking.

What follows when a player hurts something: the credit, and the grudge.
"""

import math

from oresund.game.ai.navigation import cell_of, halt, has_path, may_start, set_off
from oresund.game.ai.patrol import spots
from oresund.game.capacity import has_wanted
from oresund.game.data.blocks import OBSTACLE
from oresund.game.data.mobs import (
    BURNS_BY_DAY,
    HUNGRY,
    MELEE,
    MOB_PROPERTIES,
    STRIKING_REACH,
    VILLAGER,
    ZOMBIE,
)
from oresund.game.entities.damage import BLOW, strike
from oresund.game.entities.effects import INVISIBILITY, has_effect
from oresund.game.entities.hazards import FIRE_TICKS, set_burning
from oresund.game.entities.pool import is_alive, log_event
from oresund.game.geometry import squared_distance
from oresund.game.rng import below, uniform
from oresund.game.state import DAMAGED, MOB_AI, NOBODY, AIState, Entity, World
from oresund.game.world.light import FULL_LIGHT, brightness, is_daytime, is_outdoors
from oresund.game.world.raycast import can_see
from oresund.game.world.storage import flags_at
from oresund.kernels import inlined, kernel

NOTICE_ODDS = 10  # one in this many of the chances to start something
SNEAKING_SHARE, INVISIBLE_SHARE = 0.8, 0.07  # of the follow range
MEMORY = 60  # ticks for which it hunts prey that it cannot see
REPLAN_CHANCE = 0.05  # a tick, when the target has not moved
FAILED_PLAN_WAIT = 15  # ticks
STRIKE_PERIOD = 20  # ticks
ALERT_RISE = 10  # blocks
LOCAL_DIFFICULTY = 0.75  # of a new world, for each level of difficulty


@inlined
def keep_watch(world: World, slot: int, wary: bool) -> None:
    """The start of a hostile mind's tick: the sun, and if it is `wary`, a look round for prey."""
    mob, ai = world.living[slot], world.ai_states[slot]
    if is_daytime(world) and MOB_PROPERTIES[mob.kind].flags & BURNS_BY_DAY:
        _feel_sun(world, mob, ai)
    guard = ai.patrol.count > 0
    if wary and ai.target == NOBODY and may_start(world):
        if guard or below(world, NOTICE_ODDS) == 0:
            ai.target, ai.unseen_ticks = _nearest_prey_in_sight(world, mob, ai), 0
    if ai.strike_wait:
        ai.strike_wait -= 1


@kernel
def _feel_sun(world: World, mob: Entity, ai: AIState) -> None:
    light = brightness(FULL_LIGHT - world.darkness)
    if light > 0.5 and uniform(world) < (light - 0.4) / 15 and is_outdoors(world, mob):
        if not ai.shaded:
            set_burning(mob, FIRE_TICKS)


@inlined
def is_prey(body: Entity) -> bool:
    """Whether a mob would go for this."""
    return is_alive(body) and not body.invulnerable


@kernel
def _nearest_prey_in_sight(world: World, mob: Entity, ai: AIState) -> int:
    """A player, or for a zombie, failing that, a villager."""
    facts, players, nearest, least = MOB_PROPERTIES[mob.kind], len(world.players), NOBODY, math.inf
    hungry = facts.flags & HUNGRY and has_wanted(world, MOB_AI)
    for slot in range(world.living_count if hungry else players):
        body = world.living[slot]
        if slot >= players and (
            0 <= nearest < players or MOB_PROPERTIES[body.kind].ai_type != VILLAGER
        ):
            continue
        share = SNEAKING_SHARE if body.sneaking else 1.0
        share *= INVISIBLE_SHARE if has_effect(body, INVISIBILITY) else 1.0
        distance = squared_distance(mob, body)
        if distance <= (share * ai.follow_range) ** 2 and distance < least and is_prey(body):
            if spots(world, mob, body) if ai.patrol.count else can_see(world, mob, body):
                nearest, least = slot, distance
    return nearest


@inlined
def keep_track(world: World, slot: int) -> bool:
    """Whether it still has a target. `unseen_ticks` is 0 while that is in sight."""
    mob, ai = world.living[slot], world.ai_states[slot]
    prey = world.living[ai.target]
    in_range = squared_distance(mob, prey) <= ai.follow_range**2
    ai.unseen_ticks = 0 if in_range and can_see(world, mob, prey) else ai.unseen_ticks + 1
    if ai.unseen_ticks > MEMORY or not in_range or not is_prey(prey):
        ai.target = NOBODY
        halt(world, slot)
    return ai.target != NOBODY


@inlined
def chase(world: World, slot: int) -> None:
    """Keep a path to the target."""
    ai = world.ai_states[slot]
    ai.replan_wait = max(ai.replan_wait - 1, 0)
    if ai.chasing and has_path(ai):
        if ai.unseen_ticks == 0 and ai.replan_wait == 0 and _is_plan_stale(world, ai):
            _plan_chase(world, slot)
    elif may_start(world):
        _plan_chase(world, slot)


@inlined
def brawl(world: World, slot: int) -> None:
    """Chase the target, and strike it when it is in reach."""
    mob, ai = world.living[slot], world.ai_states[slot]
    chase(world, slot)
    if ai.strike_wait == 0:
        if squared_distance(mob, world.living[ai.target]) <= STRIKING_REACH[mob.kind]:
            _strike(world, slot)


@inlined
def _is_plan_stale(world: World, ai: AIState) -> bool:
    prey = world.living[ai.target]
    dx, dy, dz = prey.x - ai.planned_x, prey.y - ai.planned_y, prey.z - ai.planned_z
    return dx * dx + dy * dy + dz * dz >= 1 or uniform(world) < REPLAN_CHANCE


@kernel
def _plan_chase(world: World, slot: int) -> None:
    ai = world.ai_states[slot]
    prey = world.living[ai.target]
    squared_gap = squared_distance(world.living[slot], prey)
    ai.planned_x, ai.planned_y, ai.planned_z = prey.x, prey.y, prey.z
    ai.replan_wait = 4 + below(world, 7)
    ai.replan_wait += 10 if squared_gap > 32**2 else 5 if squared_gap > 16**2 else 0
    x, y, z = cell_of(prey)
    if not prey.on_ground and not flags_at(world, x, y - 1, z) & OBSTACLE:
        y -= 1  # make for the ground under a jumping player
    if set_off(world, slot, (x, y, z)):
        ai.chasing = True
    else:
        ai.replan_wait += FAILED_PLAN_WAIT


@kernel
def _strike(world: World, slot: int) -> None:
    mob, ai = world.living[slot], world.ai_states[slot]
    difficulty, ai.strike_wait = LOCAL_DIFFICULTY * world.difficulty, STRIKE_PERIOD
    landed = strike(world, mob, ai.target, mob.strength, BLOW)
    if landed and mob.fire > 0 and mob.kind == ZOMBIE and uniform(world) < 0.3 * difficulty:
        set_burning(world.living[ai.target], 40 * int(difficulty))


@kernel
def provoke(world: World, slot: int, attacker: int) -> None:
    """A hostile mob that is hit turns on its attacker. So do idle zombies near a zombie."""
    victim = world.living[slot]
    if not is_prey(world.living[attacker]):
        return
    for each in range(world.living_count):
        other, ai = world.living[each], world.ai_states[each]
        sideways = max(abs(other.x - victim.x), abs(other.z - victim.z))
        near = (
            sideways <= MOB_PROPERTIES[ZOMBIE].follow_range
            and abs(other.y - victim.y) <= ALERT_RISE
        )
        alerted = victim.kind == other.kind == ZOMBIE and near and ai.target == NOBODY
        if each == slot or alerted:
            ai.target, ai.unseen_ticks = attacker, 0


CREDIT_TICKS = 100  # for which a death is put down to whoever last wounded the victim


@kernel
def wound(world: World, role: int, weapon: Entity, target: int, damage: float, cause: int) -> bool:
    """`strike`, on a player's account. `weapon` is its own body, or its missile."""
    victim, ai = world.living[target], world.ai_states[target]
    health = victim.health
    if is_alive(victim):
        log_event(world, DAMAGED, role, victim.kind, damage)
    if not strike(world, weapon, target, damage, cause):
        return False
    world.players[role].tenths_dealt += int(10 * (health - victim.health) + 0.5)
    ai.wounded_by, ai.wounded_until = role, world.tick + CREDIT_TICKS
    if MOB_PROPERTIES[victim.kind].ai_type >= MELEE:
        provoke(world, target, role)
    return True
