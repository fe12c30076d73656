"""The commands that it takes to do what a mission pays for: digging, crafting, changing hands.

Items are told apart by their ids here, and not by their sub-types.
"""

import math
from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

from oresund.game.digging import can_harvest
from oresund.game.digging_facts import BLOCKS, DROPS, TOOLS
from oresund.game.entity_facts import KIND_NAMES
from oresund.game.item_codes import ITEM_NAMES, SUBTYPE_BITS
from oresund.game.loot import LOOT_TABLE
from oresund.game.recipes import RECIPES
from oresund.mission.vocabulary import BLOCK_IDS
from oresund.sim import rules as r
from oresund.sim.setting import Setting
from oresund.sim.verbs import command_handlers

HOTBAR_SLOTS = 9
_TOOLS = sorted(TOOLS["tool"].nonzero()[0].tolist(), key=lambda id_: TOOLS[id_]["grade"])


class Needs(NamedTuple):
    """What an agent's actions must have, besides moving."""

    verbs: frozenset[str] = frozenset()
    """Of `attack` and `use`."""
    commands: tuple[str, ...] = ()


def needs_of(setting: Setting, role: int) -> Needs:
    """Only what the agent's handlers allow."""
    agent = setting.mission.agents[role]
    allowed = {verb for each in command_handlers(agent.handlers) for verb in each.allowed_verbs}
    carried = {each.slot: each.type for each in getattr(agent.start.inventory, "objects", ())}
    wanted = _paid(setting, role, r.COLLECT) - _lying(setting)
    supply = _Supply(setting, carried.values(), allowed)
    for item in sorted(wanted):
        supply.obtain(item)
    dropped = _paid(setting, role, r.DISCARD)
    held = {ITEM_NAMES[item] for item in supply.tools | dropped}
    verbs = {"attack"} if supply.digs else set()
    if any(each.trigger == r.COPYING and each.role == role for each in setting.rules.drafts):
        verbs, held = {"attack", "use"}, held | BLOCK_IDS.keys()
    slots = {slot for slot, name in carried.items() if name in held}
    if supply.tools & supply.crafted.keys():  # it goes into whichever slot is free
        slots = set(range(HOTBAR_SLOTS))
    commands = [f"craft {ITEM_NAMES[item]}" for item in supply.crafted]
    commands += [f"hotbar.{slot + 1} 1" for slot in sorted(slots) if slots != {0}]
    commands += ["discardCurrentItem"] if dropped else []
    return Needs(frozenset(verbs), tuple(each for each in commands if each.split()[0] in allowed))


def _paid(setting: Setting, role: int, trigger: int) -> set[int]:
    """The items for which such a rule pays, or ends the mission at no cost."""
    items: set[int] = set()
    for draft in setting.rules.drafts:
        pay = sum(prize.reward for prize in draft.prizes)
        is_wanted = pay >= 0 if draft.ending else pay > 0
        if is_wanted and (draft.role, draft.trigger) == (role, trigger):
            items |= _ids(draft.subjects)
    return items


def _lying(setting: Setting) -> set[int]:
    """Those that can be picked up from the start."""
    return _ids([*setting.start.arrays["items"]["item"][0].tolist(), *setting.decor.stock.items])


def _ids(codes: Iterable[int]) -> set[int]:
    return {code >> SUBTYPE_BITS for code in codes} - {0}


@cache
def _recipes() -> list[tuple[int, set[int]]]:
    """Each product, with its ingredients."""
    return [(row[0] >> SUBTYPE_BITS, _ids(row[1:])) for row in RECIPES[:, :, 0].tolist()]


class _Supply:
    """Works back from an item to all the digging, crafting and tools that lead to it."""

    def __init__(self, setting: Setting, carried: Iterable[str], allowed: set[str]) -> None:
        self._setting, self._allowed = setting, allowed
        self._carried = {ITEM_NAMES.index(name) for name in carried if name in ITEM_NAMES}
        self._visited: set[int] = set()
        self.digs = False
        self.tools: set[int] = set()
        self.crafted: dict[int, None] = {}  # in the order in which they are made

    def obtain(self, item: int) -> None:
        if item in self._visited:
            return
        self._visited.add(item)
        at_hand = self._obtainable(without=item)
        for state, _ in (each for each in self._drops() if each[1] == item):
            if _yields_to(state, 0):
                self.digs = True
            elif tools := [tool for tool in _TOOLS if tool in at_hand and _yields_to(state, tool)]:
                tool = min(tools, key=lambda each: each not in self._carried)
                self.digs, self.tools = True, self.tools | {tool}
                if tool not in self._carried:
                    self.obtain(tool)
        for product, ingredients in self._recipes():
            if product == item and ingredients <= at_hand:
                for ingredient in sorted(ingredients):
                    self.obtain(ingredient)
                self.crafted[item] = None

    def _obtainable(self, without: int) -> set[int]:
        """Leaving one out keeps a block of iron from counting as a source of its own ingots."""
        loose = _lying(self._setting) | self._carried | _loot(self._setting)
        found, drops, count = loose - {without}, list(self._drops()), -1
        while count < len(found):
            count, tools = len(found), [0, *found.intersection(_TOOLS)]
            found |= {item for state, item in drops if any(_yields_to(state, t) for t in tools)}
            found.discard(without)
            found |= {item for item, ingredients in self._recipes() if ingredients <= found}
            found.discard(without)
        return found

    def _drops(self) -> Iterator[tuple[int, int]]:
        """Each state of block here that can be broken, with an item that it yields."""
        for state in self._setting.terrain.states.tolist() if "attack" in self._allowed else ():
            if math.isfinite(BLOCKS[state >> 4]["hardness"]):
                codes = int(DROPS[state]["item"]), int(DROPS[state]["second"])
                yield from ((state, item) for item in _ids(codes))

    def _recipes(self) -> list[tuple[int, set[int]]]:
        return _recipes() if "craft" in self._allowed else []


def _loot(setting: Setting) -> set[int]:
    kinds = [KIND_NAMES.index(name) for name in setting.palette.kinds if name in KIND_NAMES]
    return _ids(LOOT_TABLE[kinds, :, 0].ravel().tolist())


@cache
def _yields_to(state: int, tool: int) -> bool:
    """Whether the block drops anything with this in hand. 0 is the bare hand."""
    return bool(can_harvest(tool << SUBTYPE_BITS, state))
