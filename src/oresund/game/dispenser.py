"""A dispenser shoots an arrow, or tosses any other item, from one of its slots."""

import math

from oresund.game.chance import below, between, normal
from oresund.game.entities import drop_item, launch_arrow
from oresund.game.geometry import Cell, Point
from oresund.game.item_codes import item_code
from oresund.game.power import DOWN, EAST, NORTH, SIDES, SOUTH, UP, WEST
from oresund.game.state import CONTAINER_ROOM, Container, World
from oresund.kernels import f32, kernel
from oresund.kernels.intrinsics import clear

FACES = (DOWN, UP, NORTH, SOUTH, WEST, EAST, DOWN, UP)  # by metadata
MUZZLE = 0.7  # blocks from its centre
ARROW_SPEED, ARROW_LIFT, SPREAD = float(f32(1.1)), float(f32(0.1)), 0.045
ARROW_ITEM = item_code("arrow")


@kernel
def stock(world: World, cell: Cell, item: int, count: int) -> None:
    """Give the dispenser in a cell one stack."""
    if world.container_count == len(world.containers):
        world.short_of |= CONTAINER_ROOM
        return
    container = world.containers[world.container_count]
    world.container_count += 1
    clear(container)
    container.x, container.y, container.z = cell
    container.items[0], container.counts[0] = item, count


@kernel
def _take_any(world: World, container: Container) -> int:
    """One item from a filled slot chosen at random; 0 if it is empty."""
    chosen, filled = -1, 0
    for slot in range(len(container.counts)):
        if container.counts[slot]:
            filled += 1
            chosen = slot if filled == 1 or below(world, filled) == 0 else chosen
    if chosen < 0:
        return 0
    container.counts[chosen] -= 1
    return container.items[chosen]


@kernel
def dispense(world: World, cell: Cell, state: int) -> None:
    """Fire once."""
    for index in range(world.container_count):
        container = world.containers[index]
        if (container.x, container.y, container.z) == cell:
            item = _take_any(world, container)
            if item:
                _eject(world, cell, FACES[state & 7], item)


@kernel
def _eject(world: World, cell: Cell, face: int, item: int) -> None:
    dx, dy, dz = SIDES[face]
    x, y, z = cell[0] + 0.5 + MUZZLE * dx, cell[1] + 0.5 + MUZZLE * dy, cell[2] + 0.5 + MUZZLE * dz
    ex, ey, ez = SPREAD * normal(world), SPREAD * normal(world), SPREAD * normal(world)
    if item == ARROW_ITEM:
        length = math.sqrt(dx * dx + (dy + ARROW_LIFT) ** 2 + dz * dz)
        vx, vy, vz = dx / length + ex, (dy + ARROW_LIFT) / length + ey, dz / length + ez
        launch_arrow(
            world, Point(x, y, z), Point(vx * ARROW_SPEED, vy * ARROW_SPEED, vz * ARROW_SPEED)
        )
    else:
        toss = between(world, 0.2, 0.3)
        drop_item(
            world, item, 1, Point(x, y - 0.15, z), Point(dx * toss + ex, 0.2 + ey, dz * toss + ez)
        )
