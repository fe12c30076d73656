"""The minds that most worlds do without, as one mechanic."""

from oresund.game.ai.hostile import creep, haunt, scuttle, skirmish
from oresund.game.ai.passive import graze, potter
from oresund.game.data.mobs import ARCHER, CREEPER, FACTS, GRAZER, SPIDER, VILLAGER
from oresund.game.state import World
from oresund.kernels import kernel


@kernel
def think_as_creature(world: World, slot: int) -> None:
    """One tick of the mind of any mob but a brawler."""
    temper = FACTS[world.living[slot].kind].temper
    if temper == GRAZER:
        graze(world, slot)
    elif temper == VILLAGER:
        potter(world, slot)
    elif temper == SPIDER:
        scuttle(world, slot)
    elif temper == ARCHER:
        skirmish(world, slot)
    elif temper == CREEPER:
        creep(world, slot)
    else:
        haunt(world, slot)
