"""What each item does when held, worn or eaten. Index by an item's code >> SUBTYPE_BITS."""

from typing import NamedTuple

import numpy as np

from oresund.game.item_codes import ITEM_NAMES, stack_limit
from oresund.game.state import ARMOUR_SLOTS


class Facts(NamedTuple):
    """The defaults are those of the bare hand."""

    stack_limit: int
    durability: int = 0  # uses; 0 for an item that does not wear
    damage: float = 1
    attack_speed: float = 4  # full swings a second
    wear_per_hit: int = 0
    sweeps: int = 0
    shields: int = 0
    armour: int = 0  # points, when worn in `armour_slot`
    toughness: int = 0
    armour_slot: int = 0
    food: int = 0  # points, when eaten
    saturation: float = 0


MATERIALS = ("wooden", "golden", "stone", "iron", "diamond")
_TOOL_DURABILITY = (59, 32, 131, 250, 1561)
_TOOLS = {  # damage and attack speed, for each material
    "sword": ((4, 4, 5, 6, 7), (1.6,) * 5),
    "axe": ((7, 7, 9, 9, 9), (0.8, 1, 0.8, 0.9, 1)),
    "pickaxe": ((2, 2, 3, 4, 5), (1.2,) * 5),
    "shovel": ((2.5, 2.5, 3.5, 4.5, 5.5), (1,) * 5),
    "hoe": ((1,) * 5, (1, 1, 2, 3, 4)),
}
_PIECES = {"boots": 13, "leggings": 15, "chestplate": 16, "helmet": 11}  # durability, per grade
_ARMOUR = {  # points from the feet up, toughness a piece, and grade
    "leather": ((1, 2, 3, 1), 0, 5),
    "golden": ((1, 3, 5, 2), 0, 7),
    "chainmail": ((1, 4, 5, 2), 0, 15),
    "iron": ((2, 5, 6, 2), 0, 15),
    "diamond": ((3, 6, 8, 3), 2, 33),
}
_OTHER_DURABILITY = {"bow": 384, "shears": 238, "flint_and_steel": 64}
_FOODS = {  # points of food, and of saturation for each of those
    "apple chorus_fruit": (4, 0.6),
    "baked_potato bread cooked_fish cooked_rabbit": (5, 1.2),
    "beef porkchop rabbit": (3, 0.6),
    "beetroot": (1, 1.2),
    "beetroot_soup cooked_chicken mushroom_stew": (6, 1.2),
    "carrot": (3, 1.2),
    "chicken melon mutton poisonous_potato": (2, 0.6),
    "cooked_beef cooked_porkchop": (8, 1.6),
    "cooked_mutton": (6, 1.6),
    "cookie fish": (2, 0.2),
    "golden_apple": (4, 2.4),
    "golden_carrot": (6, 2.4),
    "potato": (1, 0.6),
    "pumpkin_pie": (8, 0.6),
    "rabbit_stew": (10, 1.2),
    "rotten_flesh": (4, 0.2),
    "spider_eye": (2, 1.6),
}


def _equipment() -> dict[str, Facts]:
    found = {"shield": Facts(1, durability=336, shields=True)}
    found |= {name: Facts(1, uses) for name, uses in _OTHER_DURABILITY.items()}
    for names, (food, each) in _FOODS.items():
        for name in names.split():
            found[name] = Facts(stack_limit(name), food=food, saturation=food * each)
    for tool, (damages, speeds) in _TOOLS.items():
        wear = 1 if tool in ("sword", "hoe") else 2
        rows = zip(MATERIALS, _TOOL_DURABILITY, damages, speeds, strict=True)
        for material, uses, damage, speed in rows:
            found[f"{material}_{tool}"] = Facts(1, uses, damage, speed, wear, tool == "sword")
    for material, (points, toughness, grade) in _ARMOUR.items():
        for (piece, uses), armour, slot in zip(_PIECES.items(), points, ARMOUR_SLOTS, strict=True):
            found[f"{material}_{piece}"] = Facts(
                1, uses * grade, armour=armour, toughness=toughness, armour_slot=slot
            )
    return found


_EQUIPMENT = _equipment()
ITEM_FACTS = np.array(
    [_EQUIPMENT.get(name) or Facts(stack_limit(name)) for name in ITEM_NAMES],
    [
        (name, np.float32 if kind is float else np.int16)
        for name, kind in Facts.__annotations__.items()
    ],
)
