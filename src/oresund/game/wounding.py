"""What follows when a player hurts something: the credit, and the grudge."""

from oresund.game.damage import strike
from oresund.game.entities import is_alive, log_event
from oresund.game.entity_facts import BRAWLER, FACTS
from oresund.game.hunting import provoke
from oresund.game.state import DAMAGED, Entity, World
from oresund.kernels import kernel

CREDIT_TICKS = 100  # for which a death is put down to whoever last wounded the victim


@kernel
def wound(world: World, role: int, weapon: Entity, target: int, damage: float, cause: int) -> bool:
    """`strike`, on a player's account. `weapon` is its own body, or its missile."""
    victim, mind = world.living[target], world.minds[target]
    health = victim.health
    if is_alive(victim):
        log_event(world, DAMAGED, role, victim.kind, damage)
    if not strike(world, weapon, target, damage, cause):
        return False
    world.players[role].tenths_dealt += int(10 * (health - victim.health) + 0.5)
    mind.wounded_by, mind.wounded_until = role, world.tick + CREDIT_TICKS
    if FACTS[victim.kind].temper >= BRAWLER:
        provoke(world, target, role)
    return True
