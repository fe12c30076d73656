"""The commands that give, take and enchant items."""

import re
from typing import Any

from oresund.game.blocks.containers import DISPENSER, ender_box_of, slots_of
from oresund.game.data.blocks import CONTAINER
from oresund.game.data.items import FULL_STACK, SUBTYPE_BITS, SUBTYPE_MASK
from oresund.game.entities.pool import drop_item
from oresund.game.inventory import count_armour, give_as_is
from oresund.game.state import ARMOUR_SLOTS, CHEST_SLOTS, HOTBAR_SLOTS, INVENTORY_SLOTS, OFF_HAND
from oresund.game.world.storage import block_at, flags_of
from oresund.sim.build.drawing import contents_at
from oresund.sim.build.entities import STILL
from oresund.sim.live.slash.arguments import Words
from oresund.sim.live.slash.data_tags import Goods, enchanted, equip, goods_of, stock_of_goods
from oresund.sim.live.slash.entities import optional_selector
from oresund.sim.live.slash.scope import Deed, Scope, Target
from oresund.sim.live.slash.selectors import Selector, read_selector

IN_HAND = -1  # in place of a slot
_SLOTS = {
    **{f"slot.hotbar.{n}": n for n in range(HOTBAR_SLOTS)},
    **{f"slot.inventory.{n}": HOTBAR_SLOTS + n for n in range(CHEST_SLOTS)},
    **{f"slot.enderchest.{n}": INVENTORY_SLOTS + n for n in range(CHEST_SLOTS)},
    **{
        f"slot.armor.{part}": n
        for part, n in zip(("feet", "legs", "chest", "head"), ARMOUR_SLOTS, strict=True)
    },
    **dict.fromkeys(("slot.weapon", "slot.weapon.mainhand"), IN_HAND),
    "slot.weapon.offhand": OFF_HAND,
}


def _read_goods(words: Words) -> Goods:
    name = words.take("the item")
    amount = words.integer("the amount", 1, FULL_STACK, 1)
    data = words.integer("the data", default=0)
    return goods_of(name, amount, data, words.nbt())


def _roles(scope: Scope, select: Selector) -> list[int]:
    return [target.slot for target in select(scope) if scope.is_player(target)]


def _carried(scope: Scope, role: int) -> Any:
    return scope.rows("inventory")[role * INVENTORY_SLOTS : (role + 1) * INVENTORY_SLOTS]


def give(words: Words) -> Deed:
    """`/give <player> <item> [amount] [data] [dataTag]`"""
    select = read_selector(words.take("the player"))
    goods = _read_goods(words)
    if not goods.item:
        raise words.refusal("that block has no item.")

    def deed(scope: Scope) -> None:
        scope.builder.shortfalls.add(stock_of_goods([goods]))
        for role in _roles(scope, select):
            if left := give_as_is(scope.world, role, *goods):
                scope.call(
                    drop_item, goods.item, left, scope.position(Target("living", role)), STILL
                )

    return deed


def clear(words: Words) -> Deed:
    """`/clear [player] [item] [data] [most]`"""
    select = optional_selector(words)
    item = goods_of(words.take("the item"), 1, 0, {}).item if len(words) else None
    data = words.integer("the data", -1, default=-1)
    most = words.integer("the count", -1, default=-1)

    def deed(scope: Scope) -> None:
        for role in _roles(scope, select):
            left = most if most >= 0 else INVENTORY_SLOTS * FULL_STACK
            for stack in _carried(scope, role):
                same = item is None or stack["item"] >> SUBTYPE_BITS == item >> SUBTYPE_BITS
                if same and data in (-1, stack["item"] & SUBTYPE_MASK):
                    taken = min(int(stack["count"]), left)
                    stack["count"], left = stack["count"] - taken, left - taken
            _carried(scope, role)[_carried(scope, role)["count"] == 0] = 0
            count_armour(scope.world, role)

    return deed


def enchant(words: Words) -> Deed:
    """`/enchant <player> <enchantment> [level]`"""
    select = read_selector(words.take("the player"))
    name, level = words.take("the enchantment"), words.integer("the level", 1, 5, 1)
    enchanted(0, name, level)

    def deed(scope: Scope) -> None:
        for role in _roles(scope, select):
            stack = _carried(scope, role)[scope.rows("players")[role]["held_slot"]]
            if stack["count"] == 1:
                stack["enchantments"] = enchanted(int(stack["enchantments"]), name, level)

    return deed


def replaceitem(words: Words) -> Deed:
    """`/replaceitem entity <entity> <slot> <item> ...`, or `block <x y z> <slot> <item> ...`"""
    if words.choice("target", ("entity", "block")) == "block":
        return _replace_in_block(words)
    select = read_selector(words.take("the entity"))
    slot, goods = _SLOTS[words.choice("slot", list(_SLOTS))], _read_goods(words)

    def deed(scope: Scope) -> None:
        scope.builder.shortfalls.add(stock_of_goods([goods]))
        for target in select(scope):
            if scope.is_player(target):
                _replace_carried(scope, target.slot, slot, goods)
            elif slot == IN_HAND:
                equip("HandItems", 0, goods, scope, target)
            elif slot in ARMOUR_SLOTS:
                equip("ArmorItems", ARMOUR_SLOTS.index(slot), goods, scope, target)

    return deed


def _replace_carried(scope: Scope, role: int, slot: int, goods: Goods) -> None:
    if slot >= INVENTORY_SLOTS:
        contents_at(scope.builder.episodes, ender_box_of(role))[slot - INVENTORY_SLOTS] = goods
    else:
        held = scope.rows("players")[role]["held_slot"]
        _carried(scope, role)[held if slot == IN_HAND else slot] = goods
        count_armour(scope.world, role)


def _replace_in_block(words: Words) -> Deed:
    where = words.cell()
    named = re.fullmatch(r"slot\.container\.([0-9]{1,2})", words.take("the slot"))
    if not named:
        raise words.refusal("a block's slots are slot.container.0 and so on.")
    slot, goods = int(named[1]), _read_goods(words)

    def deed(scope: Scope) -> None:
        cell = where(scope.position())
        state = block_at(scope.world, *cell)
        if flags_of(state) & CONTAINER and slot < slots_of(state):
            contents_at(scope.builder.episodes, cell)[slot] = goods
            scope.builder.shortfalls.add(
                stock_of_goods([goods], in_dispenser=state >> 4 == DISPENSER)
            )

    return deed
