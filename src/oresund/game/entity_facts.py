"""The size and strength of each kind of entity."""

from typing import NamedTuple

import numpy as np


class Facts(NamedTuple):
    """Lengths are in blocks."""

    width: float
    height: float
    eye_height: float
    health: float
    speed: float = 0  # only what has one walks, and steps up onto things
    armour: float = 0


_ACTIVE = {
    "": Facts(0, 0, 0, 0),
    "Player": Facts(0.6, 1.8, 1.62, 20, speed=0.1),
    "Item": Facts(0.25, 0.25, 0, 5),
    "Zombie": Facts(0.6, 1.95, 1.74, 20, speed=0.23, armour=2),
    "MinecartRideable": Facts(0.98, 0.7, 0, 1),
    "Arrow": Facts(0.5, 0.5, 0, 1),
}
# These have bodies but no minds: a mission may use them as scenery.
SCENERY = {
    "Chicken": Facts(0.4, 0.7, 0.7, 4),
    "Cow": Facts(0.9, 1.4, 1.3, 10),
    "MushroomCow": Facts(0.9, 1.4, 1.3, 10),
    "Pig": Facts(0.9, 0.9, 0.765, 10),
    "Rabbit": Facts(0.4, 0.5, 0.425, 3),
    "Sheep": Facts(0.9, 1.3, 1.235, 8),
    "Villager": Facts(0.6, 1.95, 1.62, 20),
}

KIND_NAMES = (*_ACTIVE, *SCENERY)  # as Malmo spells them
NOTHING, PLAYER, ITEM, ZOMBIE, MINECART, ARROW = range(len(_ACTIVE))
FACTS = np.array(
    [*_ACTIVE.values(), *SCENERY.values()], [(name, np.float32) for name in Facts._fields]
)
