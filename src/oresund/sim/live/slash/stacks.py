"""Items as commands and data tags give them."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from oresund.errors import LackingError
from oresund.game.enchantments import ENCHANTMENT_IDS, HIGHEST_LEVEL, LEVEL_BITS, UNBREAKING
from oresund.game.item_codes import FULL_STACK, SUBTYPE_BITS, SUBTYPE_MASK, item_code
from oresund.game.item_facts import ITEM_FACTS
from oresund.sim.decorators import Stock
from oresund.sim.live.slash.nbt import compounds_in, number_in
from oresund.sim.live.slash.words import plain_name

_COSMETIC = ("display", "HideFlags", "RepairCost")
MOST_WEAR = 32_000


class Goods(NamedTuple):
    """The fields of a `Stack`."""

    item: int
    amount: int
    wear: int
    charms: int


def goods_of(name: str, amount: int, data: int, tag: dict[str, Any]) -> Goods:
    """`data` is the wear of what wears, and otherwise the sub-type."""
    item = item_code(plain_name(name))
    if not item or not amount:
        return Goods(0, 0, 0, 0)
    wears, charms = ITEM_FACTS["durability"][item >> SUBTYPE_BITS], 0
    for key in tag.keys() - {"ench", "Unbreakable", *_COSMETIC}:
        raise LackingError(f"Oresund does not simulate the item tag {key!r}. Leave it out.")
    for each in compounds_in(tag.get("ench")):
        charms = enchanted(
            charms, str(int(number_in(each.get("id")))), int(number_in(each.get("lvl"), 0))
        )
    charms |= HIGHEST_LEVEL * bool(tag.get("Unbreakable")) << LEVEL_BITS * UNBREAKING
    data = min(max(data, 0), MOST_WEAR)
    return (
        Goods(item, amount, data, charms)
        if wears
        else Goods(item | data & SUBTYPE_MASK, amount, 0, charms)
    )


def goods_in(tag: dict[str, Any]) -> Goods:
    """From `{id:bow,Count:1}` and the like."""
    amount = int(number_in(tag.get("Count"), 0, FULL_STACK))
    data = int(number_in(tag.get("Damage")))
    details = tag.get("tag")
    return goods_of(
        tag.get("id", "air"), amount, data, details if isinstance(details, dict) else {}
    )


def stock_of_goods(stacks: Iterable[Goods], *, in_dispenser: bool = False) -> Stock:
    """What these bring into a world."""
    items = frozenset(each.item for each in stacks)
    return Stock(items=items, dispensed=items if in_dispenser else frozenset())


def enchanted(charms: int, name: str, level: int) -> int:
    """With one more enchantment, given by its name or its number."""
    places = [
        n for n, pair in enumerate(ENCHANTMENT_IDS.items()) if plain_name(name) in map(str, pair)
    ]
    if not places:
        raise LackingError(
            f"Oresund does not simulate the enchantment {name[:40]!r}. "
            f"It has: {', '.join(ENCHANTMENT_IDS)}."
        )
    if level > HIGHEST_LEVEL:
        raise LackingError(f"Oresund's enchantments go up to level {HIGHEST_LEVEL}, not {level}.")
    shift = LEVEL_BITS * places[0]
    return charms & ~(HIGHEST_LEVEL << shift) | level << shift
