"""A zombie's mind: it notices a player, gives chase and strikes, or else wanders."""

import math

from oresund.game.block_facts import OBSTACLE
from oresund.game.blocks import traits_at
from oresund.game.chance import below, between, uniform
from oresund.game.damage import BLOW, strike
from oresund.game.entities import drop_item, is_alive
from oresund.game.entity_facts import ZOMBIE
from oresund.game.geometry import Point, squared_distance
from oresund.game.hazards import FIRE_TICKS, set_burning
from oresund.game.item_codes import item_code
from oresund.game.navigation import cell_of, follow_path, has_path, set_off
from oresund.game.pathfinding import FOLLOW_RANGE
from oresund.game.patrol import spots, walk_beat
from oresund.game.sight import can_see
from oresund.game.sky import FULL_LIGHT, brightness, is_daytime, is_outdoors
from oresund.game.state import NOBODY, Entity, Mind, World
from oresund.kernels import inlined, kernel

GOAL_PERIOD = 3  # ticks between chances to start something new
NOTICE_ODDS, WANDER_ODDS = 10, 120  # one in this many of those chances
SNEAKING_RANGE = 0.8 * FOLLOW_RANGE
MEMORY = 60  # ticks for which it hunts a player that it cannot see
REPLAN_CHANCE = 0.05  # a tick, when the target has not moved
FAILED_PLAN_WAIT = 15  # ticks
DAMAGE = 3
STRIKE_PERIOD = 20  # ticks
SQUARED_REACH = (2 * 0.6) ** 2 + 0.6  # between feet: from its own width and its victim's
WANDER_RANGE, WANDER_RISE, WANDER_TRIES = 10, 7, 10  # blocks; blocks; spots considered
ALERT_RISE = 10  # blocks
PADDLE_CHANCE = 0.8  # of a stroke upwards, each tick in a liquid
LOCAL_DIFFICULTY = 0.75  # of a new world, for each level of difficulty
ROTTEN_FLESH = item_code("rotten_flesh")


@kernel
def think(world: World, slot: int) -> None:
    """One tick of a zombie's mind, which ends by setting its controls."""
    zombie, mind = world.living[slot], world.minds[slot]
    if is_daytime(world):
        _feel_sun(world, zombie)
    may_start = world.tick % GOAL_PERIOD == 0
    guard = mind.patrol.count > 0
    if mind.target == NOBODY and may_start and (guard or below(world, NOTICE_ODDS) == 0):
        mind.target, mind.unseen_ticks = _nearest_player_in_sight(world, zombie, guard), 0
    if mind.strike_wait:
        mind.strike_wait -= 1
    if mind.target != NOBODY:
        _hunt(world, slot, may_start)
    elif guard:
        walk_beat(world, slot, may_start)
    elif may_start and not has_path(mind) and below(world, WANDER_ODDS) == 0:
        _wander(world, slot)
    zombie.forward = 0
    zombie.jumping = (zombie.in_water or zombie.in_lava) and uniform(world) < PADDLE_CHANCE
    if has_path(mind):
        follow_path(world, slot)


@kernel
def _feel_sun(world: World, zombie: Entity) -> None:
    light = brightness(FULL_LIGHT - world.darkness)
    if light > 0.5 and uniform(world) < (light - 0.4) / 15 and is_outdoors(world, zombie):
        set_burning(zombie, FIRE_TICKS)


@inlined
def is_prey(body: Entity) -> bool:
    """Whether a zombie would go for this player."""
    return is_alive(body) and not body.invulnerable


@kernel
def _nearest_player_in_sight(world: World, zombie: Entity, guard: bool) -> int:
    nearest, least = NOBODY, math.inf
    for role in range(len(world.players)):
        body = world.living[role]
        distance = squared_distance(zombie, body)
        in_range = distance <= (SNEAKING_RANGE if body.sneaking else FOLLOW_RANGE) ** 2
        if in_range and distance < least and is_prey(body):
            if spots(world, zombie, body) if guard else can_see(world, zombie, body):
                nearest, least = role, distance
    return nearest


@inlined
def _hunt(world: World, slot: int, may_start: bool) -> None:
    zombie, mind = world.living[slot], world.minds[slot]
    prey = world.living[mind.target]
    distance = squared_distance(zombie, prey)
    in_range = distance <= FOLLOW_RANGE**2
    seen = in_range and can_see(world, zombie, prey)
    mind.unseen_ticks = 0 if seen else mind.unseen_ticks + 1
    if mind.unseen_ticks > MEMORY or not in_range or not is_prey(prey):
        mind.target, mind.chasing, mind.waypoint = NOBODY, False, mind.path.length
        return
    mind.replan_wait = max(mind.replan_wait - 1, 0)
    if mind.chasing and has_path(mind):
        if seen and mind.replan_wait == 0 and _is_plan_stale(world, mind, prey):
            _plan_chase(world, slot, distance)
    elif may_start:
        _plan_chase(world, slot, distance)
    if distance <= SQUARED_REACH and mind.strike_wait == 0:
        _strike(world, slot)


@inlined
def _is_plan_stale(world: World, mind: Mind, prey: Entity) -> bool:
    dx, dy, dz = prey.x - mind.planned_x, prey.y - mind.planned_y, prey.z - mind.planned_z
    return dx * dx + dy * dy + dz * dz >= 1 or uniform(world) < REPLAN_CHANCE


@kernel
def _plan_chase(world: World, slot: int, squared_gap: float) -> None:
    mind = world.minds[slot]
    prey = world.living[mind.target]
    mind.planned_x, mind.planned_y, mind.planned_z = prey.x, prey.y, prey.z
    mind.replan_wait = 4 + below(world, 7)
    mind.replan_wait += 10 if squared_gap > 32**2 else 5 if squared_gap > 16**2 else 0
    x, y, z = cell_of(prey)
    if not prey.on_ground and not traits_at(world, x, y - 1, z) & OBSTACLE:
        y -= 1  # make for the ground under a jumping player
    if set_off(world, slot, (x, y, z)):
        mind.chasing = True
    else:
        mind.replan_wait += FAILED_PLAN_WAIT


@kernel
def _strike(world: World, slot: int) -> None:
    mind, difficulty = world.minds[slot], LOCAL_DIFFICULTY * world.difficulty
    mind.strike_wait = STRIKE_PERIOD
    landed = strike(world, world.living[slot], mind.target, DAMAGE, BLOW)
    if landed and world.living[slot].fire > 0 and uniform(world) < 0.3 * difficulty:
        set_burning(world.living[mind.target], 40 * int(difficulty))


@kernel
def _wander(world: World, slot: int) -> None:
    here_x, here_y, here_z = cell_of(world.living[slot])
    for _ in range(WANDER_TRIES):
        x = here_x + below(world, 2 * WANDER_RANGE + 1) - WANDER_RANGE
        y = here_y + below(world, 2 * WANDER_RISE + 1) - WANDER_RISE
        z = here_z + below(world, 2 * WANDER_RANGE + 1) - WANDER_RANGE
        if traits_at(world, x, y - 1, z) & OBSTACLE:
            while traits_at(world, x, y, z) & OBSTACLE:
                y += 1
            set_off(world, slot, (x, y, z))
            return


@kernel
def provoke(world: World, slot: int, attacker: int) -> None:
    """A zombie that is hit turns on its attacker, and so do idle zombies near it."""
    victim = world.living[slot]
    if not is_prey(world.living[attacker]):
        return
    for each in range(world.living_count):
        other, mind = world.living[each], world.minds[each]
        sideways = max(abs(other.x - victim.x), abs(other.z - victim.z))
        near = sideways <= FOLLOW_RANGE and abs(other.y - victim.y) <= ALERT_RISE
        if other.kind == ZOMBIE and near and (each == slot or mind.target == NOBODY):
            mind.target, mind.unseen_ticks = attacker, 0


@kernel
def drop_loot(world: World, zombie: Entity) -> None:
    """Up to two pieces of rotten flesh, tossed a little way."""
    count = below(world, 3)
    if count:
        toss = Point(between(world, -0.1, 0.1), 0.2, between(world, -0.1, 0.1))
        drop_item(world, ROTTEN_FLESH, count, Point(zombie.x, zombie.y, zombie.z), toss)
