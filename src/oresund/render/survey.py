"""What a world's mesh depends on, found without reading more than the bricks that it changed."""

import math

import numpy as np

from oresund.game.blocks import BRICK, BRICK_CELLS, HEIGHT_BITS, KEY_BITS, KEY_ORIGIN
from oresund.game.geometry import Cell, clamp
from oresund.game.state import World
from oresund.kernels import Rows, Table, UInt16, inlined, kernel
from oresund.kernels.hashing import GOLDEN, Slot
from oresund.mission.flat_world import WORLD_HEIGHT
from oresund.render.shading import HAZE_END
from oresund.render.state import Outlook
from oresund.sim.state import Episode

PATCH = 32  # blocks: a mesh serves while the agent stays in one square of this size
REACH = int(HAZE_END) + PATCH // 2 + BRICK  # blocks from that square's middle that can be seen
BEYOND = 1 << 40  # blocks: farther than any cell
NOWHERE = BEYOND, BEYOND, BEYOND, -BEYOND, -BEYOND, -BEYOND

# For each cell of a brick: a factor of its state in a stamp; and a bit for each of its x, y and z.
SALTS = np.random.default_rng(0).integers(2**62, size=BRICK_CELLS) * 2 + 1
PLACES = np.array(
    [1 << x | 1 << BRICK + y | 1 << 2 * BRICK + z for x, z, y in np.ndindex(3 * (BRICK,))]
)

Extent = tuple[int, int, int, int, int, int]  # the first x, y and z, and the last
Middle = tuple[int, int]  # the x and z of a patch


@kernel
def survey(episodes: Rows[Episode], role: int, cutaway: bool, outlooks: Rows[Outlook]) -> None:
    """Fill in each world's outlook."""
    for index in range(len(episodes)):
        world, outlook = episodes[index].world, outlooks[index]
        body = world.living[role]
        x, z = _middle_of(body.x), _middle_of(body.z)
        eyes = int(clamp(body.y + body.eye_height, 0, WORLD_HEIGHT))
        ceiling, darkness = (eyes, 0) if cutaway else (WORLD_HEIGHT, world.darkness + 0)
        digest, extent = _folded(_folded(_folded(_folded(1, x), z), ceiling), darkness), NOWHERE
        for slot in world.change_index:
            if slot.key:
                digest += stamp_of(world, slot)
                corner, brick = _corner_of(slot.key), slot.value + 0
                extent = _widened(extent, (x, z), corner, world.scene.bricks, world.changes, brick)
        outlook.digest, outlook.ceiling, outlook.darkness = digest, ceiling, darkness
        outlook.middle_x, outlook.middle_z = x, z
        outlook.x0, outlook.y0, outlook.z0, outlook.x1, outlook.y1, outlook.z1 = extent


@kernel
def extent_of(
    middle: Middle,
    flat: Rows[UInt16],
    bricks: Rows[UInt16],
    corners: Table[int],
    numbers: Rows[int],
) -> Extent:
    """Of what is built in some shared bricks."""
    extent = NOWHERE
    for at in range(len(numbers)):
        corner = corners[at][0], corners[at][1], corners[at][2]
        extent = _widened(extent, middle, corner, flat, bricks, numbers[at])
    return extent


@kernel
def stamp_of(world: World, slot: Slot) -> int:
    """A digest of the place and the blocks of a brick that the world has changed; or else 0."""
    if not slot.key:
        return 0
    changes, start, total = world.changes, slot.value * BRICK_CELLS, 0
    for at in range(BRICK_CELLS):
        total += changes[start + at] * SALTS[at]
    return _folded(_folded(_folded(1, slot.key), total), 1)


@inlined
def _folded(digest: int, word: int) -> int:
    return (digest ^ (digest >> 32 & 0xFFFFFFFF) ^ word) * GOLDEN


@inlined
def _middle_of(position: float) -> int:
    return math.floor(position / PATCH) * PATCH + PATCH // 2


@inlined
def _corner_of(key: int) -> Cell:
    """The lowest cell of the brick that has this key."""
    x, z = key >> HEIGHT_BITS + KEY_BITS, key >> HEIGHT_BITS & (1 << KEY_BITS) - 1
    y = key & (1 << HEIGHT_BITS) - 1
    return (x - KEY_ORIGIN) * BRICK, (y - WORLD_HEIGHT) * BRICK, (z - KEY_ORIGIN) * BRICK


@kernel
def _widened(
    extent: Extent,
    middle: Middle,
    corner: Cell,
    flat: Rows[UInt16],
    bricks: Rows[UInt16],
    brick: int,
) -> Extent:
    """To take in the cells of a brick that differ from flat ground, if it is in sight."""
    x, y, z = corner
    if max(abs(x - middle[0]), abs(z - middle[1])) > REACH:
        return extent
    start, ground, built = brick * BRICK_CELLS, y // BRICK * BRICK_CELLS, 0
    for at in range(BRICK_CELLS):
        built |= PLACES[at] * (bricks[start + at] != flat[ground + at])
    x0, y0, z0, x1, y1, z1 = extent
    for step in range(BRICK):
        if built >> step & 1:
            x0, x1 = min(x0, x + step), max(x1, x + step)
        if built >> BRICK + step & 1:
            y0, y1 = min(y0, y + step), max(y1, y + step)
        if built >> 2 * BRICK + step & 1:
            z0, z1 = min(z0, z + step), max(z1, z + step)
    return x0, y0, z0, x1, y1, z1
