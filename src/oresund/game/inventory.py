"""What a player carries and wears."""

from oresund.game.item_codes import SUBTYPE_BITS
from oresund.game.item_facts import ITEM_FACTS
from oresund.game.state import ARMOUR_SLOTS, INVENTORY_SLOTS, MAIN_SLOTS, Stack, World
from oresund.kernels import inlined, kernel
from oresund.kernels.intrinsics import clear


@inlined
def stack_in(world: World, role: int, slot: int) -> Stack:
    """One slot of a player's inventory."""
    return world.inventory[role * INVENTORY_SLOTS + slot]


@inlined
def held_stack(world: World, role: int) -> Stack:
    """What is in the main hand."""
    return stack_in(world, role, world.players[role].held_slot)


@kernel
def stack_limit_of(item: int) -> int:
    """How many fit in a slot."""
    return int(ITEM_FACTS[item >> SUBTYPE_BITS].stack_limit)


@kernel
def give(world: World, role: int, item: int, count: int) -> int:
    """Top up like stacks, then fill empty slots. Returns how many did not fit."""
    limit = stack_limit_of(item)
    for wanted in (item, 0):
        for slot in range(MAIN_SLOTS):
            stack = stack_in(world, role, slot)
            if stack.item == wanted and stack.count < limit:
                taken = min(count, limit - stack.count)
                stack.item, stack.count, count = item, stack.count + taken, count - taken
                if count == 0:
                    return 0
    return count


@kernel
def wear_out(stack: Stack, uses: int) -> None:
    """Wear a tool or a piece of armour, which vanishes when it is spent."""
    durability = ITEM_FACTS[stack.item >> SUBTYPE_BITS].durability
    if durability:
        stack.wear += uses
        if stack.wear > durability:
            clear(stack)


@kernel
def count_armour(world: World, role: int) -> None:
    """Work out a player's protection from what it wears."""
    body = world.living[role]
    body.armour = body.toughness = 0
    for slot in ARMOUR_SLOTS:
        facts = ITEM_FACTS[stack_in(world, role, slot).item >> SUBTYPE_BITS]
        if facts.armour_slot == slot:
            body.armour += facts.armour
            body.toughness += facts.toughness
