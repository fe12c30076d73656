"""Blocking with a shield."""

from oresund.game.geometry import Point, sin_cos
from oresund.game.inventory import held_stack, stack_in, wear_out
from oresund.game.item_codes import SUBTYPE_BITS
from oresund.game.item_facts import ITEM_FACTS
from oresund.game.state import OFF_HAND, Stack, World
from oresund.kernels import inlined, kernel

RAISING_TICKS = 5
LEAST_WEARING_DAMAGE = 3


@kernel
def _is_shield(stack: Stack) -> bool:
    return bool(ITEM_FACTS[stack.item >> SUBTYPE_BITS].shields)


@kernel
def shield_stack(world: World, role: int) -> Stack:
    """The hand that `use` would raise."""
    held = held_stack(world, role)
    return held if _is_shield(held) else stack_in(world, role, OFF_HAND)


@inlined
def hold_shield(world: World, role: int) -> None:
    """Raise or lower the shield, as the use button says."""
    player = world.players[role]
    raised = player.use_held and not player.using_ticks and _is_shield(shield_stack(world, role))
    player.shield_ticks = player.shield_ticks + 1 if raised else 0


@kernel
def block_blow(world: World, role: int, attacker: Point, damage: float) -> bool:
    """Whether the shield stops a blow from a place. If it does, it wears."""
    body, shield = world.living[role], shield_stack(world, role)
    if world.players[role].shield_ticks < RAISING_TICKS or not _is_shield(shield):
        return False
    sin, cos = sin_cos(body.yaw)
    if (attacker.z - body.z) * cos - (attacker.x - body.x) * sin <= 0:
        return False
    if damage >= LEAST_WEARING_DAMAGE:
        wear_out(world, role, shield, 1 + int(damage))
    return True
