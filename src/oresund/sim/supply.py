"""What can come into a mission: what it is given, and all that play can make of that.

Amounts, places and tools are left out of account, so the answer errs towards too much.
"""

from typing import NamedTuple

import numpy as np

from oresund import mission as xml
from oresund.game.block_facts import CROP, TRAITS
from oresund.game.block_states import METADATA_BITS, METADATA_MASK, block_state
from oresund.game.digging_facts import BLOCKS, DROPS
from oresund.game.entity_facts import ANIMALS, KIND_NAMES, MONSTERS
from oresund.game.item_codes import ITEM_NAMES, SUBTYPE_BITS, SUBTYPE_MASK, item_code
from oresund.game.item_facts import MATERIALS
from oresund.game.loot import LOOT_TABLE
from oresund.game.placing_facts import PLACED
from oresund.game.recipes import RECIPES
from oresund.mission.vocabulary import BLOCK_IDS
from oresund.sim.decorators.decoration import Stock, pooled
from oresund.sim.drawing import stack_of
from oresund.sim.verbs import command_handlers

_BLOCK_NAMES = {number: name for name, number in BLOCK_IDS.items()}
_WILD = frozenset([*MONSTERS.tolist(), *ANIMALS.tolist()])
_BREAKERS = frozenset(("attack", "tnt", "PrimedTnt", "Creeper", "Ghast"))
_FRAGILE = BLOCKS["needs_floor"] | BLOCKS["washed_away"]  # by id: it can drop without being dug
_DISCRETE_USES = ("use", "jumpuse")


class Supply(NamedTuple):
    """What a mission is given, and the means that it has of making more."""

    stock: Stock = Stock()
    verbs: frozenset[str] = frozenset()  # that some agent may send; a discrete `use` is "build"
    spawnable: frozenset[int] = frozenset()  # kinds


class Names(NamedTuple):
    """A stock, as a mission would spell it."""

    blocks: frozenset[str]
    items: frozenset[str]
    mobs: frozenset[str]


def _items(*names: str) -> Stock:
    return Stock(items=frozenset(map(item_code, names)))


def _blocks(*names: str) -> Stock:
    return Stock(states=frozenset(map(block_state, names)))


# What rules yield that is in none of their tables: the names that must all be there, and the yield.
_BYPRODUCTS = {
    "Chicken": _items("egg"),
    "Sheep": _items("wool"),
    "flowing_water": _blocks("water"),
    "flowing_lava": _blocks("lava"),
    "water lava": _blocks("stone", "cobblestone", "obsidian"),
    "use bucket Cow": _items("milk_bucket"),
    "use flint_and_steel": _blocks("fire"),
    **{f"use bucket {name}": _items(f"{name}_bucket") for name in ("water", "lava")},
    **{f"use {n}_bucket": pooled([_blocks(n), _items("bucket")]) for n in ("water", "lava")},
    "use milk_bucket": _items("bucket"),
    **{f"use {name}": _items("bowl") for name in ("mushroom_stew", "rabbit_stew", "beetroot_soup")},
    **{f"use {material}_hoe": _blocks("farmland") for material in MATERIALS},
}


def spawnable_in(conditions: xml.ServerInitialConditions) -> frozenset[int]:
    """The kinds that spawners and the wild may make."""
    allowed = (conditions.allowed_mobs or KIND_NAMES) if conditions.allow_spawning else ()
    return frozenset(map(KIND_NAMES.index, allowed))


def supply_of(mission: xml.Mission, built: Stock) -> Supply:
    """`built` is what its decorators bring."""
    boxes = [
        box for agent in mission.agents for box in (agent.start.inventory, agent.start.ender_box)
    ]
    carried = {stack_of(each)[0] for box in filter(None, boxes) for each in box.objects}
    handlers = [each for agent in mission.agents for each in command_handlers(agent.handlers)]
    return Supply(
        built._replace(items=built.items | carried),
        frozenset(verb for each in handlers for verb in _verbs_of(each)),
        spawnable_in(mission.server.initial_conditions),
    )


def _verbs_of(handler: xml.CommandHandler) -> list[str]:
    """A discrete `use` only places blocks."""
    discrete = isinstance(handler, xml.DiscreteMovementCommands)
    return ["build" if discrete and v in _DISCRETE_USES else v for v in handler.allowed_verbs]


def names_in(stock: Stock) -> Names:
    """Spawners' mobs count only once they are among its kinds."""
    return Names(
        frozenset(_BLOCK_NAMES[state >> METADATA_BITS] for state in stock.states),
        frozenset(ITEM_NAMES[code >> SUBTYPE_BITS] for code in stock.items),
        frozenset(KIND_NAMES[kind] for kind in stock.kinds),
    )


def given(supply: Supply) -> Stock:
    """What is there without play: the stock, and whatever spawns."""
    stock = supply.stock
    return stock._replace(kinds=stock.kinds | (stock.spawned | _WILD) & supply.spawnable)


def obtainable(supply: Supply) -> Stock:
    """That, and all that can be had from it by killing, digging, placing, using and crafting."""
    stock = given(supply)
    while (more := pooled([stock, *_yields(stock, supply.verbs)])) != stock:
        stock = more
    return stock


def _yields(stock: Stock, verbs: frozenset[str]) -> list[Stock]:
    present = verbs.union(*names_in(stock))
    items = set(LOOT_TABLE[list(stock.kinds), :, :2].ravel().tolist())
    items |= _drops(stock.states, can_break=bool(present & _BREAKERS))
    items |= _products(stock.items) if "craft" in verbs else set()
    placed = PLACED[list(stock.items)].tolist() if verbs & {"use", "build"} else []
    byproducts = [each for needs, each in _BYPRODUCTS.items() if present.issuperset(needs.split())]
    return [Stock(frozenset(placed), frozenset(items)), *byproducts]


def _drops(states: frozenset[int], *, can_break: bool) -> set[int]:
    broken = np.fromiter(states, int)
    broken = broken[_FRAGILE[broken >> METADATA_BITS] | can_break]
    ripe = broken[TRAITS[broken] & CROP != 0] | METADATA_MASK
    drops = DROPS[np.append(broken, ripe)]
    return {*drops["item"].tolist(), *drops["second"].tolist()}


def _products(items: frozenset[int]) -> set[int]:
    codes, masks, counts = RECIPES[:, 1:].transpose(2, 0, 1)
    held = np.fromiter(items, int)
    exact, any_subtype = np.isin(codes, held), np.isin(codes, held & ~SUBTYPE_MASK)
    at_hand = np.where(masks & SUBTYPE_MASK, exact, any_subtype) | (counts == 0)
    return set(RECIPES[at_hand.all(1), 0, 0].tolist())
