"""The enchantments that have an effect. A stack keeps each one's level in four bits."""

from oresund.kernels import inlined

ENCHANTMENT_IDS = {
    "protection": 0,
    "sharpness": 16,
    "knockback": 19,
    "fire_aspect": 20,
    "efficiency": 32,
    "unbreaking": 34,
    "power": 48,
    "infinity": 51,
}
PROTECTION, SHARPNESS, KNOCKING, FIRE_ASPECT, EFFICIENCY, UNBREAKING, POWER, INFINITY = range(8)
LEVEL_BITS = 4
HIGHEST_LEVEL = (1 << LEVEL_BITS) - 1  # of unbreaking, it means that the item never wears


@inlined
def charm(charms: int, enchantment: int) -> int:
    """The level of one enchantment, or 0."""
    return charms >> LEVEL_BITS * enchantment & HIGHEST_LEVEL
