"""When Malmo counts a mob as caught."""

import math

from oresund.game.block_facts import AIR
from oresund.game.blocks import block_at
from oresund.game.geometry import FACINGS, Cell
from oresund.game.state import Entity, World
from oresund.kernels import inlined, kernel


@inlined
def _cell_under(entity: Entity) -> Cell:
    return math.floor(entity.x), math.floor(entity.y), math.floor(entity.z)


@kernel
def is_caught(world: World, slot: int, role: int, anywhere: bool) -> bool:
    """Whether a mob level with an agent has a block or a player on all four sides.

    Malmo rounds the mob's place towards zero for this, so is a cell out where x or z is negative.
    """
    mob, body = world.living[slot], world.living[role]
    (mob_x, _, mob_z), (own_x, _, own_z) = _cell_under(mob), _cell_under(body)
    if int(mob.y) != int(body.y) or (not anywhere and abs(mob_x - own_x) + abs(mob_z - own_z) > 1):
        return False
    for dx, dz in FACINGS:
        beside = int(mob.x) + dx, int(mob.y), int(mob.z) + dz
        free = block_at(world, *beside) == AIR
        for other in range(len(world.players)):
            free &= _cell_under(world.living[other]) != beside
        if free:
            return False
    return True
