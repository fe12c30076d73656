"""Rays through blocks."""

import math

from oresund.game.block_facts import SHAPED, SOLID
from oresund.game.blocks import traits_at
from oresund.game.collision import part_box, parts_at
from oresund.game.geometry import Point, entry_into, eye_of
from oresund.game.state import Entity, World
from oresund.kernels import inlined, kernel


@inlined
def first_crossing(start: float, reach: float) -> tuple[int, float, float]:
    """Along one axis: the step between cells, and the fractions to the first face and the next."""
    if reach == 0:
        return 0, math.inf, math.inf
    within, each = start - math.floor(start), 1 / abs(reach)
    return (1, (1 - within) * each, each) if reach > 0 else (-1, within * each, each)


@kernel
def _entry_into_shape(world: World, x: int, y: int, z: int, start: Point, reach: Point) -> float:
    first, end = parts_at(world, x, y, z)
    nearest = math.inf
    for part in range(first, end):
        nearest = min(nearest, entry_into(part_box(world, part, x, y, z), start, reach))
    return nearest


@kernel
def cast_ray(world: World, start: Point, reach: Point) -> tuple[float, int, int, int]:
    """The fraction of `reach` at which a collision box is first hit, or infinity, and its cell."""
    x, y, z = math.floor(start.x), math.floor(start.y), math.floor(start.z)
    step_x, next_x, each_x = first_crossing(start.x, reach.x)
    step_y, next_y, each_y = first_crossing(start.y, reach.y)
    step_z, next_z, each_z = first_crossing(start.z, reach.z)
    entered = 0.0
    while entered <= 1:
        traits = traits_at(world, x, y, z)
        if traits & SOLID:
            hit = _entry_into_shape(world, x, y, z, start, reach) if traits & SHAPED else entered
            if hit <= 1:
                return hit, x, y, z
        if next_x <= next_y and next_x <= next_z:
            entered, x, next_x = next_x, x + step_x, next_x + each_x
        elif next_z <= next_y:
            entered, z, next_z = next_z, z + step_z, next_z + each_z
        else:
            entered, y, next_y = next_y, y + step_y, next_y + each_y
    return math.inf, x, y, z


@kernel
def can_see(world: World, watcher: Entity, other: Entity) -> bool:
    """Whether the line between their eyes is clear. Glass is in the way, as it is for mobs."""
    eye, aim = eye_of(watcher), eye_of(other)
    return cast_ray(world, eye, Point(aim.x - eye.x, aim.y - eye.y, aim.z - eye.z))[0] > 1
