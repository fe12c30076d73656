"""The minds of animals and villagers: they wander, follow food, and flee."""

import numpy as np

from oresund.game.ai.navigation import (
    ANY_WAY,
    cell_of,
    halt,
    has_path,
    idle,
    may_start,
    set_off,
    walk_on,
    wander,
)
from oresund.game.data.items import item_code
from oresund.game.data.mobs import CHICKEN, KIND_NAMES, MELEE, MOB_PROPERTIES, UNDEAD
from oresund.game.entities.damage import BLOW, SHOT
from oresund.game.entities.effects import set_pace
from oresund.game.entities.loot import toss_up
from oresund.game.entities.pool import is_alive
from oresund.game.geometry import Point, squared_distance, yaw_towards
from oresund.game.inventory import held_stack
from oresund.game.rng import below
from oresund.game.state import NOBODY, SPECTATOR, Entity, World
from oresund.kernels import inlined, kernel

PANIC_TICKS = 90  # after the hurt window
PANIC_RANGE, PANIC_RISE = 5, 4  # blocks
LURE_RANGE, LURE_GAP = 10, 2.5  # blocks: it follows from this far, to this near
SHUN_RANGE, ESCAPE_RANGE, ESCAPE_RISE = 8, 16, 7  # blocks
EGG_TICKS = 6000  # the least between eggs, and half the most
EGG = item_code("egg")

_LURES = {  # how much faster it follows, and what
    "Cow MushroomCow": (1.25, "wheat"),
    "Sheep": (1.1, "wheat"),
    "Pig": (1.2, "carrot potato beetroot carrot_on_a_stick"),
    "Chicken": (1.0, "wheat_seeds melon_seeds pumpkin_seeds beetroot_seeds"),
    "Rabbit": (1.0, "carrot golden_carrot yellow_flower"),
}
LURED_PACE, LURES = np.zeros(len(KIND_NAMES)), np.full((len(KIND_NAMES), 4), -1)
for _names, (_pace, _foods) in _LURES.items():
    for _kind in map(KIND_NAMES.index, _names.split()):
        LURED_PACE[_kind] = _pace
        LURES[_kind, : len(_foods.split())] = [item_code(food) for food in _foods.split()]


@kernel
def graze(world: World, slot: int) -> None:
    """One tick of an animal's mind."""
    animal, facts = world.living[slot], MOB_PROPERTIES[world.living[slot].kind]
    if facts.panic and _is_frightened(world, animal):
        if may_start(world) and not (
            world.ai_states[slot].chasing and has_path(world.ai_states[slot])
        ):
            world.ai_states[slot].chasing = wander(world, slot, PANIC_RANGE, PANIC_RISE, ANY_WAY)
            set_pace(world, slot, facts.panic)
    elif not _follow_food(world, slot) and idle(world, slot):
        world.ai_states[slot].chasing = False
        set_pace(world, slot, facts.stroll)
    if animal.kind == CHICKEN:
        _brood(world, slot)
    walk_on(world, slot)


@inlined
def _is_frightened(world: World, animal: Entity) -> bool:
    struck = animal.last_harm in (BLOW, SHOT) and world.tick < animal.hurt_until + PANIC_TICKS
    return struck or animal.fire > 0


@inlined
def _tempter(world: World, animal: Entity) -> int:
    """The nearest player, if it is in range and holds what this animal eats."""
    nearest, least = NOBODY, float(LURE_RANGE**2)
    for role in range(len(world.players)):
        distance = squared_distance(animal, world.living[role])
        if distance < least and world.players[role].mode != SPECTATOR:
            nearest, least = role, distance
    for food in LURES[animal.kind]:
        if nearest != NOBODY and held_stack(world, nearest).item == food:
            return nearest
    return NOBODY


@kernel
def _follow_food(world: World, slot: int) -> bool:
    animal, ai = world.living[slot], world.ai_states[slot]
    role = _tempter(world, animal)
    if role == NOBODY:
        if ai.target != NOBODY:
            halt(world, slot)
    elif squared_distance(animal, world.living[role]) < LURE_GAP**2:
        halt(world, slot)
        animal.yaw = yaw_towards(world.living[role].x - animal.x, world.living[role].z - animal.z)
    elif may_start(world):
        set_off(world, slot, cell_of(world.living[role]))
        set_pace(world, slot, LURED_PACE[animal.kind])
    ai.target = role
    return role != NOBODY


@inlined
def _brood(world: World, slot: int) -> None:
    hen, ai = world.living[slot], world.ai_states[slot]
    if ai.timer == 1:
        toss_up(world, EGG, 1, Point(hen.x, hen.y, hen.z))
    ai.timer = ai.timer - 1 if ai.timer > 1 else EGG_TICKS + below(world, EGG_TICKS)


@kernel
def potter(world: World, slot: int) -> None:
    """One tick of a villager's mind. It runs from zombies."""
    villager, ai = world.living[slot], world.ai_states[slot]
    ai.chasing &= has_path(ai)
    if may_start(world) and not ai.chasing:
        for other in range(world.living_count):
            threat = world.living[other]
            facts = MOB_PROPERTIES[threat.kind]
            if facts.ai_type == MELEE and facts.flags & UNDEAD and is_alive(threat):
                if not ai.chasing and squared_distance(villager, threat) < SHUN_RANGE**2:
                    away = Point(villager.x - threat.x, 0.0, villager.z - threat.z)
                    ai.chasing = wander(world, slot, ESCAPE_RANGE, ESCAPE_RISE, away)
    idle(world, slot)
    set_pace(world, slot, MOB_PROPERTIES[villager.kind].stroll)
    walk_on(world, slot)
