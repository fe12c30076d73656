"""The mob AI subsystem: every AI type but melee (zombies), which `tick.py` calls directly."""

from oresund.game.ai.hostile import tick_creeper, tick_ghast, tick_skeleton, tick_spider
from oresund.game.ai.passive import tick_animal, tick_villager
from oresund.game.data.mobs import ARCHER, CREEPER, MOB_PROPERTIES, PASSIVE, SPIDER, VILLAGER
from oresund.game.state import World
from oresund.kernels import kernel


@kernel
def tick_mob_ai(world: World, slot: int) -> None:
    """Run one AI tick for any mob but a melee mob."""
    ai_type = MOB_PROPERTIES[world.living[slot].kind].ai_type
    if ai_type == PASSIVE:
        tick_animal(world, slot)
    elif ai_type == VILLAGER:
        tick_villager(world, slot)
    elif ai_type == SPIDER:
        tick_spider(world, slot)
    elif ai_type == ARCHER:
        tick_skeleton(world, slot)
    elif ai_type == CREEPER:
        tick_creeper(world, slot)
    else:
        tick_ghast(world, slot)
