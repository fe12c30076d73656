"""The cells that each of Malmo's draw elements covers, and blocks that would not stay put."""

import math

from oresund.game.block_facts import FALLS, LIQUID, SOLID
from oresund.game.blocks import BRICK, cell_key, set_block, traits_at
from oresund.game.geometry import FACINGS
from oresund.game.state import World
from oresund.kernels import Int32, Rows, f32, kernel, record
from oresund.kernels.hashing import Slot, slot_of
from oresund.mission.flat_world import WORLD_HEIGHT

CUBOID, SPHERE, LINE = range(3)


@record
class Stroke:
    """A drawing of blocks. A sphere's centre is the first corner and its radius is `x2`."""

    shape: Int32
    x1: Int32
    y1: Int32
    z1: Int32
    x2: Int32
    y2: Int32
    z2: Int32
    state: Int32
    step_state: Int32  # where a line changes height
    order: Int32  # its place among all the mission's drawings


@kernel
def paint(world: World, strokes: Rows[Stroke], first: int, occupied: Rows[Slot]) -> int:
    """Draw from stroke `first` on, and return the one at which room ran out, or their number.

    `occupied` holds the cells that entities are drawn in, and gets the last stroke to cover each.
    """
    for index in range(first, len(strokes)):
        stroke = strokes[index]
        if stroke.shape == LINE:
            _line(world, stroke, occupied)
        else:
            _solid(world, stroke, occupied)
        if world.short_of:
            return index
    return len(strokes)


@kernel
def _dab(
    world: World, x: int, y: int, z: int, state: int, order: int, occupied: Rows[Slot]
) -> None:
    set_block(world, (x, y, z), state)
    slot = slot_of(occupied, cell_key(x, y, z))
    if slot.key:
        slot.value = order


@kernel
def _solid(world: World, stroke: Stroke, occupied: Rows[Slot]) -> None:
    x1, y1, z1, x2, y2, z2 = stroke.x1, stroke.y1, stroke.z1, stroke.x2, stroke.y2, stroke.z2
    radius = stroke.x2
    if stroke.shape == SPHERE:
        x1, y1, z1, x2, y2, z2 = (
            x1 - radius,
            y1 - radius,
            z1 - radius,
            x1 + radius,
            y1 + radius,
            z1 + radius,
        )
    for y in range(max(y1, 0), min(y2 + 1, WORLD_HEIGHT)):
        for x in range(x1, x2 + 1):
            for z in range(z1, z2 + 1):
                offset = (x - stroke.x1) ** 2 + (y - stroke.y1) ** 2 + (z - stroke.z1) ** 2
                if stroke.shape == CUBOID or offset <= radius**2:
                    _dab(world, x, y, z, stroke.state, stroke.order, occupied)
                if world.short_of:
                    return


@kernel
def _along(start: int, end: int, steps: int, step: int) -> int:
    return math.floor(f32(start) + f32(step) * (f32(end - start) / f32(steps)) + 0.5)


@kernel
def _line(world: World, stroke: Stroke, occupied: Rows[Slot]) -> None:
    x1, y1, z1, x2, y2, z2 = stroke.x1, stroke.y1, stroke.z1, stroke.x2, stroke.y2, stroke.z2
    steps = max(abs(x2 - x1), abs(y2 - y1), abs(z2 - z1), 1)
    last_x, last_y, last_z = int(x1), int(y1), int(z1)
    for step in range(steps + 1):
        x, y = _along(x1, x2, steps, step), _along(y1, y2, steps, step)
        z, state = _along(z1, z2, steps, step), stroke.state if y == last_y else stroke.step_state
        _dab(world, x, y, z, state, stroke.order, occupied)
        if x != last_x and z != last_z:  # Malmo fills corners, so that a line can be walked along
            _dab(world, x, y, last_z, state, stroke.order, occupied)
        if world.short_of:
            return
        last_x, last_y, last_z = x, y, z


@kernel
def _is_open(world: World, x: int, y: int, z: int) -> bool:
    return y >= 0 and not traits_at(world, x, y, z) & (SOLID | LIQUID)


@kernel
def _is_loose(world: World, x: int, y: int, z: int) -> bool:
    traits = traits_at(world, x, y, z)
    if traits & LIQUID:
        for dx, dz in FACINGS:
            if _is_open(world, x + dx, y, z + dz):
                return True
    return traits & (LIQUID | FALLS) != 0 and _is_open(world, x, y - 1, z)


@kernel
def find_loose_block(world: World, corners: Rows[int]) -> tuple[bool, int, int, int]:
    """A liquid that would flow or a block that would fall, in or beside the bricks given.

    `corners` holds the lowest x, y and z of each brick in turn.
    """
    for brick in range(0, len(corners), 3):
        for x in range(corners[brick] - 1, corners[brick] + BRICK + 1):
            for z in range(corners[brick + 2] - 1, corners[brick + 2] + BRICK + 1):
                for y in range(corners[brick + 1], corners[brick + 1] + BRICK + 1):
                    if _is_loose(world, x, y, z):
                        return True, x, y, z
    return False, 0, 0, 0
