"""The commands that it takes to do what a mission pays for: digging, crafting, changing hands.

Items are told apart by their ids here, and not by their sub-types.
"""

import math
from collections.abc import Iterable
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

HOTBAR_SLOTS, HAND = 9, 0
DIG, CRAFT = "attack", "craft"
Step = tuple[str, int]  # DIG with this tool, or CRAFT this item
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
    ways = _Ways(setting, carried.values(), allowed)
    wanted = sorted(_paid(setting, role, r.COLLECT) - _lying(setting))
    steps = dict.fromkeys(step for item in wanted for step in ways.to_make(item) or ())
    crafted = [item for verb, item in steps if verb == CRAFT]
    tools, dropped = {item for verb, item in steps if verb == DIG}, _paid(setting, role, r.DISCARD)
    verbs = {"attack"} if tools else set()
    held = {ITEM_NAMES[item] for item in tools | dropped}
    if any(each.trigger == r.COPYING and each.role == role for each in setting.rules.drafts):
        verbs, held = {"attack", "use"}, held | BLOCK_IDS.keys()
    slots = {slot for slot, name in carried.items() if name in held}
    if tools.intersection(crafted):  # it goes into whichever slot is free
        slots = set(range(HOTBAR_SLOTS))
    commands = [f"craft {ITEM_NAMES[item]}" for item in crafted]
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
def _recipes() -> dict[int, list[set[int]]]:
    """For each product, the ingredients of each of its recipes."""
    recipes: dict[int, list[set[int]]] = {}
    for product, *ingredients in RECIPES[:, :, 0].tolist():
        recipes.setdefault(product >> SUBTYPE_BITS, []).append(_ids(ingredients))
    return recipes


class _Ways:
    """Works back from an item to the digging, the tools and the crafting that lead to it."""

    def __init__(self, setting: Setting, carried: Iterable[str], allowed: set[str]) -> None:
        self._at_hand = {ITEM_NAMES.index(name) for name in carried if name in ITEM_NAMES}
        self._at_hand |= {HAND} | _lying(setting) | _loot(setting)
        self._tools = sorted((HAND, *_TOOLS), key=lambda tool: tool not in self._at_hand)
        self._recipes = _recipes() if CRAFT in allowed else {}
        self._sources: dict[int, list[int]] = {}  # for an item, the states of block that yield it
        for state in setting.terrain.states.tolist() if DIG in allowed else ():
            if math.isfinite(BLOCKS[state >> 4]["hardness"]):
                for item in _ids(DROPS[["item", "second"]][state].tolist()):
                    self._sources.setdefault(item, []).append(state)

    def to_make(self, item: int, waiting: frozenset[int] = frozenset()) -> list[Step] | None:
        """The steps of every way. None of them may need an item that is `waiting` for this one."""
        waiting |= {item}
        ways = [self._to_dig(state, waiting) for state in self._sources.get(item, ())]
        for ingredients in self._recipes.get(item, ()):
            parts = [self._to_have(each, waiting) for each in sorted(ingredients)]
            if None not in parts:
                ways.append([*(step for part in parts for step in part or ()), (CRAFT, item)])
        return [step for way in ways for step in way or ()] or None

    def _to_have(self, item: int, waiting: frozenset[int]) -> list[Step] | None:
        if item in waiting:
            return None
        return self.to_make(item, waiting) or ([] if item in self._at_hand else None)

    def _to_dig(self, state: int, waiting: frozenset[int]) -> list[Step] | None:
        """With the first tool that will do: one at hand, or else the cheapest."""
        for tool in (each for each in self._tools if can_harvest(each << SUBTYPE_BITS, state)):
            steps = [] if tool in self._at_hand else self._to_have(tool, waiting)
            if steps is not None:
                return [*steps, (DIG, tool)]
        return None


def _loot(setting: Setting) -> set[int]:
    kinds = [KIND_NAMES.index(name) for name in setting.palette.kinds if name in KIND_NAMES]
    return _ids(LOOT_TABLE[kinds, :, 0].ravel().tolist())
