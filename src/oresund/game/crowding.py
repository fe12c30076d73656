"""Living things that overlap push each other apart."""

import math

from oresund.game.entities import is_alive
from oresund.game.entity_facts import PLAYER
from oresund.game.geometry import box_of, overlap
from oresund.game.state import Entity, World
from oresund.kernels import f32, inlined, kernel

PUSH = float(f32(0.05))  # blocks a tick squared
SMALLEST_OFFSET = 0.01  # blocks: bodies exactly on top of one another have no way to part
WIDEST_HALF = 0.7  # blocks: that of a spider. Larger bodies push only once they are this close.


@kernel
def push_apart(world: World) -> None:
    """Sweep along x, so that a crowd does not cost the square of its size."""
    living, count = world.living, world.living_count
    _sort_along_x(world)
    for rank in range(count - 1):
        one = living[living[rank].x_order]
        for later in range(rank + 1, count):
            other = living[living[later].x_order]
            if other.x - one.x >= one.half_width + WIDEST_HALF:
                break
            if overlap(box_of(one), box_of(other)) and is_alive(one) and is_alive(other):
                _push(one, other)


@inlined
def _sort_along_x(world: World) -> None:
    """By insertion, since little changes in a tick."""
    living = world.living
    for start in range(1, world.living_count):
        slot, rank = living[start].x_order, start
        while rank > 0 and living[living[rank - 1].x_order].x > living[slot].x:
            living[rank].x_order = living[rank - 1].x_order
            rank -= 1
        living[rank].x_order = slot


@kernel
def _push(one: Entity, other: Entity) -> None:
    dx, dz = other.x - one.x, other.z - one.z
    offset = max(abs(dx), abs(dz))
    if offset < SMALLEST_OFFSET or one.riding or other.riding or one.ghostly or other.ghostly:
        return
    strength = PUSH / math.sqrt(offset) * min(1, 1 / math.sqrt(offset))
    for entity, away in ((one, -strength), (other, strength)):
        # The server pushes both on each one's turn; a player feels only its own client's push.
        turns = 1 if entity.kind == PLAYER else 2
        entity.vx += dx * away * turns
        entity.vz += dz * away * turns
