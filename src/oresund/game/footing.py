"""How a mob two blocks tall judges a cell as a place to walk."""

from oresund.game.block_facts import CACTUS, FIRE, LAVA, MAGMA, OBSTACLE, TALL, WATER
from oresund.game.blocks import traits_at
from oresund.game.state import World
from oresund.kernels import kernel

BARRED, BLOCKED, UNSUPPORTED = -3, -2, -1  # no way through; a jump may clear it; a drop
FIRE_PENALTY = 16  # blocks of detour that a cell is worth
RISK_PENALTY = 8  # for water, and for the neighbours of fire and cactus
LONGEST_DROP = 3  # blocks


@kernel
def footing(world: World, x: int, y: int, z: int) -> int:
    """The penalty for having the feet in a cell, or why they cannot be there."""
    body = traits_at(world, x, y, z)
    if not body & OBSTACLE:
        body |= traits_at(world, x, y + 1, z)
    if body & (LAVA | TALL | CACTUS):
        return BARRED
    if body & OBSTACLE:
        return BLOCKED
    if body & WATER:
        return RISK_PENALTY
    floor = traits_at(world, x, y - 1, z)
    if floor & CACTUS:
        return BARRED
    if not floor & OBSTACLE:
        return UNSUPPORTED
    if body & FIRE or floor & MAGMA:
        return FIRE_PENALTY
    return RISK_PENALTY if world.traits & (FIRE | CACTUS) and _is_near_harm(world, x, y, z) else 0


@kernel
def _is_near_harm(world: World, x: int, y: int, z: int) -> bool:
    around = 0
    for dx in range(-1, 2):
        for dz in range(-1, 2):
            around |= traits_at(world, x + dx, y, z + dz)
    return around & (FIRE | CACTUS) != 0


@kernel
def step_into(world: World, x: int, y: int, z: int, can_jump: bool) -> tuple[int, int]:
    """Where a step into a column ends: the height, and the penalty, negative if it cannot."""
    penalty = footing(world, x, y, z)
    if penalty == BLOCKED and can_jump:
        return y + 1, footing(world, x, y + 1, z)
    lowest = y - LONGEST_DROP
    while penalty == UNSUPPORTED and y > lowest:
        y -= 1
        penalty = footing(world, x, y, z)
    return y, penalty
