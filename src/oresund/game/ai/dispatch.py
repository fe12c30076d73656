"""The minds that most worlds do without, as one mechanic."""

from oresund.game.ai.hostile import creep, haunt, scuttle, skirmish
from oresund.game.ai.passive import graze, potter
from oresund.game.data.mobs import ARCHER, CREEPER, MOB_PROPERTIES, PASSIVE, SPIDER, VILLAGER
from oresund.game.state import World
from oresund.kernels import kernel


@kernel
def think_as_creature(world: World, slot: int) -> None:
    """One tick of the mind of any mob but a brawler."""
    ai_type = MOB_PROPERTIES[world.living[slot].kind].ai_type
    if ai_type == PASSIVE:
        graze(world, slot)
    elif ai_type == VILLAGER:
        potter(world, slot)
    elif ai_type == SPIDER:
        scuttle(world, slot)
    elif ai_type == ARCHER:
        skirmish(world, slot)
    elif ai_type == CREEPER:
        creep(world, slot)
    else:
        haunt(world, slot)
