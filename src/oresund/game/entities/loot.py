"""What a death leaves behind."""

import numpy as np

from oresund.game.capacity import MOST_LOOT
from oresund.game.data.items import item_code
from oresund.game.data.mobs import KIND_NAMES, PLAYER, SHEEP
from oresund.game.entities.pool import drop_item
from oresund.game.geometry import Point, eye_of
from oresund.game.rng import below, between
from oresund.game.state import Entity, World
from oresund.game.world.scheduler import SPILL, queue_update_at
from oresund.kernels import kernel

# For each item, the fewest and the most. Below zero, the game's way of making it rare, is none.
LOOT: dict[str, dict[str, tuple[int, int]]] = {
    "Zombie Husk ZombieVillager ZombieHorse": {"rotten_flesh": (0, 2)},
    "Cow MushroomCow": {"leather": (0, 2), "beef": (1, 3)},
    "Pig": {"porkchop": (1, 3)},
    "Sheep": {"mutton": (1, 2)},
    "Chicken": {"feather": (0, 2), "chicken": (1, 1)},
    "Rabbit": {"rabbit_hide": (0, 1), "rabbit": (0, 1)},
    "Horse Donkey Mule Llama": {"leather": (0, 2)},
    "Skeleton Stray": {"arrow": (0, 2), "bone": (0, 2)},
    "SkeletonHorse": {"bone": (0, 2)},
    "WitherSkeleton": {"coal": (-1, 1), "bone": (0, 2)},
    "Spider CaveSpider": {"string": (0, 2), "spider_eye": (-1, 1)},
    "Creeper": {"gunpowder": (0, 2)},
    "Ghast": {"ghast_tear": (0, 1), "gunpowder": (0, 2)},
    "SnowMan": {"snowball": (0, 15)},
    "VillagerGolem": {"iron_ingot": (3, 5)},
}
MEATS = ("beef", "porkchop", "mutton", "chicken", "rabbit")


def _table() -> "np.typing.NDArray[np.int16]":
    table = np.zeros((len(KIND_NAMES), MOST_LOOT, 4), np.int16)
    for names, loot in LOOT.items():
        for place, (item, counts) in enumerate(loot.items()):
            codes = item_code(item), item_code(f"cooked_{item}" if item in MEATS else item)
            table[[KIND_NAMES.index(name) for name in names.split()], place] = *codes, *counts
    return table


LOOT_TABLE = _table()  # [kind, entry]: the item, the same if it died burning, the fewest, the most


@kernel
def toss_up(world: World, item: int, count: int, position: Point) -> None:
    """Drop a stack with a small hop, any way at all."""
    toss = Point(between(world, -0.1, 0.1), 0.2, between(world, -0.1, 0.1))
    drop_item(world, item, count, position, toss)


@kernel
def note_death(world: World, slot: int) -> None:
    """Credit the player who last wounded it, and drop what it leaves."""
    victim, ai = world.living[slot], world.ai_states[slot]
    if world.tick < ai.wounded_until:
        killer = world.players[ai.wounded_by]
        killer.players_killed += victim.kind == PLAYER
        killer.mobs_killed += victim.kind != PLAYER
    if victim.kind == PLAYER:
        world.players[slot].alive_since = world.tick
        if world.sandbox and not world.game_rules.keep_inventory:
            queue_update_at(world, SPILL, eye_of(victim), 0, slot)
    elif not world.game_rules.no_mob_loot:
        _drop_loot(world, victim)


@kernel
def _drop_loot(world: World, mob: Entity) -> None:
    feet = Point(mob.x, mob.y, mob.z)
    for entry in range(MOST_LOOT):
        raw, cooked, fewest, most = LOOT_TABLE[mob.kind, entry]
        count = fewest + below(world, most - fewest + 1) if raw else 0
        if count > 0:
            toss_up(world, cooked if mob.fire > 0 else raw, count, feet)
    if mob.kind == SHEEP and mob.item:
        toss_up(world, mob.item, 1, feet)
