"""Eating, and drinking milk."""

import numpy as np

from oresund.game import effects as e
from oresund.game.buckets import BUCKET, MILK, exchange_held
from oresund.game.chance import uniform
from oresund.game.hunger import FULL_FOOD, feed
from oresund.game.inventory import held_stack, use_up
from oresund.game.item_codes import SUBTYPE_BITS, item_code
from oresund.game.item_facts import ITEM_FACTS
from oresund.game.state import CREATIVE, World
from oresund.kernels import kernel

EATING_TICKS = 32
GOLDEN_APPLE, BOWL = item_code("golden_apple"), item_code("bowl")
STEWS = tuple(map(item_code, ("mushroom_stew", "rabbit_stew", "beetroot_soup")))
AFTER_EFFECTS = np.array(  # the food, the chance, and the effect with its level and ticks
    [
        (item_code("rotten_flesh"), 0.8, e.HUNGER, 1, 600),
        (item_code("chicken"), 0.3, e.HUNGER, 1, 600),
        (item_code("spider_eye"), 1, e.POISON, 1, 100),
        (item_code("poisonous_potato"), 0.6, e.POISON, 1, 100),
        (GOLDEN_APPLE, 1, e.REGENERATION, 2, 100),
        (GOLDEN_APPLE, 1, e.ABSORPTION, 1, 2400),
    ]
)


@kernel
def can_eat_held(world: World, role: int) -> bool:
    """Most food takes an appetite."""
    player, item = world.players[role], held_stack(world, role).item
    wanted = (player.food < FULL_FOOD or item == GOLDEN_APPLE) and player.mode != CREATIVE
    return bool(item == MILK or (wanted and ITEM_FACTS[item >> SUBTYPE_BITS].food > 0))


@kernel
def swallow(world: World, role: int) -> None:
    """Finish what is in hand."""
    stack = held_stack(world, role)
    item, facts = stack.item, ITEM_FACTS[stack.item >> SUBTYPE_BITS]
    feed(world.players[role], facts.food, facts.saturation)
    for row in range(len(AFTER_EFFECTS)):
        food, chance, kind, level, ticks = AFTER_EFFECTS[row]
        if food == item and uniform(world) < chance:
            e.add_effect(world, role, int(kind), int(level), int(ticks))
    if item == MILK:
        e.end_effects(world, role, -1)
    if item == MILK or item in STEWS:
        exchange_held(world, role, BUCKET if item == MILK else BOWL)
    else:
        use_up(world, role, stack)
