"""MERGED: What a world's mesh depends on, found without reading more than the bricks that it changed.

The box that a mesh fills, the bare ground round it, and a blank mesh to fit.
"""

import math
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from oresund.game.data.blocks import BLOCK_FLAGS, OPAQUE
from oresund.game.geometry import UP, Cell, clamp
from oresund.game.state import World
from oresund.game.world.storage import (
    BRICK,
    BRICK_CELLS,
    FLAT_BRICKS,
    HEIGHT_BITS,
    KEY_BITS,
    KEY_ORIGIN,
    brick_corners,
)
from oresund.kernels import Rows, Table, UInt16, dtype_of, inlined, kernel
from oresund.kernels.compiling import in_python
from oresund.kernels.hashing import GOLDEN, Slot
from oresund.mission.flat_world import WORLD_HEIGHT
from oresund.render.assets.atlas import atlas
from oresund.render.colours import WHITE
from oresund.render.mesh.building import drop_of
from oresund.render.mesh.light import OPEN_SKY, colours_at
from oresund.render.raster.quads import HAZE_END
from oresund.render.state import GLOWS, TILE, MeshKey, Quad
from oresund.sim.build.terrain import Terrain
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
def survey(episodes: Rows[Episode], role: int, cutaway: bool, outlooks: Rows[MeshKey]) -> None:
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


SPILL = 9  # blocks round what is built, over which its lamps outshine the moon
GROUND_REACH = 512  # blocks of bare ground beyond a mesh
REMEMBERED = 1024  # outlooks, and patches
CORNERS = ("top_left", "top_right", "bottom_left", "bottom_right")

Corner = NDArray[np.int64]


class MeshLayout(NamedTuple):
    """A mesh can be brought up to date with any world that has its layout."""

    x: int
    y: int
    z: int
    width: int
    height: int
    depth: int
    ceiling: int
    darkness: int


class Layouts:
    """Those of the worlds in one terrain. An `outlook` is the fields of one after its digest."""

    def __init__(self, terrain: Terrain) -> None:
        self._terrain = terrain
        self._flat = terrain.scene.arrays["bricks"][0, : FLAT_BRICKS * BRICK_CELLS]
        self.layout_for = lru_cache(REMEMBERED)(self._layout_for)
        self._shared_extents = lru_cache(REMEMBERED)(self._find_shared_extents)

    def built_box(self, outlook: tuple[int, ...]) -> tuple[Corner, Corner]:
        """The first and last (x, y, z) in sight where it is not flat; or else any cell nearby."""
        _, _, x, z, *own = outlook
        extents = np.array([own, *self._shared_extents((x, z))])
        if (extents == NOWHERE).all():
            extents = np.array([(x, self._terrain.ground, z) * 2])
        return extents[:, :3].min(0), extents[:, 3:].max(0)

    def blank(self, layout: MeshLayout) -> dict[str, Any]:
        """The fields of a `Mesh` that its layout decides."""
        fields: dict[str, Any] = layout._asdict()
        size = np.array([layout.width, layout.height, layout.depth])
        for name in ("states", "parts", "sky_light", "block_light"):
            fields[name] = np.zeros(size.prod(), np.uint8)
        fields |= {"stamps": np.zeros((size // BRICK + 2).prod()), "ground": self._ground(layout)}
        del fields["darkness"]
        return fields | colours_at(layout.darkness)

    def _layout_for(self, outlook: tuple[int, ...]) -> MeshLayout:
        (first, last), (ceiling, darkness, *_) = self.built_box(outlook), outlook
        ground = self._terrain.ground
        first[1], last[1] = min(first[1], ground - 1, ceiling), max(last[1], ground)
        margin = np.array([SPILL, 2, SPILL])
        box = np.append(first - margin, last - first + 1 + 2 * margin)
        return MeshLayout._make([*box.tolist(), ceiling, darkness])

    def _find_shared_extents(self, middle: Middle) -> list[tuple[int, ...]]:
        scene, archive = self._terrain.scene.arrays, self._terrain.archive
        corners, numbers = brick_corners(scene["brick_index"][0])
        sources: list[tuple[Any, Any]] = [(corners, numbers + FLAT_BRICKS)]
        if archive:
            sources.append(archive.bricks_near(*middle, reach=REACH))
        bricks = (archive.bricks if archive else scene["bricks"]).ravel()
        return [
            extent_of(middle, self._flat, bricks, corners.copy(), numbers.astype(np.int64))
            for corners, numbers in sources
        ]

    def _ground(self, layout: MeshLayout) -> NDArray[Any]:
        """Four great quads round the mesh, for each flat layer that can be seen from above."""
        layers = self._flat.reshape(FLAT_BRICKS, -1)[:, :BRICK].ravel()[: layout.ceiling + 1]
        sheets = [np.zeros(0, dtype_of(Quad))]
        above = np.append(layers[1:], 0)
        for y in np.flatnonzero(layers != above)[::-1]:
            if atlas().arrays["cubes"][0, layers[y]]:
                drop = in_python(drop_of)(BLOCK_FLAGS[layers[y]], BLOCK_FLAGS[above[y]])
                sheets.append(_sheets(layout, layers[y], y + 1 - drop))
            if BLOCK_FLAGS[layers[y]] & OPAQUE:
                break
        return np.concatenate(sheets)


def _sheets(layout: MeshLayout, state: int, height: float) -> NDArray[Any]:
    east, south, far, tables = layout.width - 1, layout.depth - 1, GROUND_REACH, atlas().arrays
    xs = np.array([(-far, 1), (east, east + far), (1, east), (1, east)])
    zs = np.array([(-far, south + far), (-far, south + far), (-far, 1), (south, south + far)])
    quads: NDArray[Any] = tables["facets"][0, [tables["block_starts"][0, state] + UP] * 4]["quad"]
    quads["x"], quads["y"], quads["z"] = xs[:, 0], height - layout.y, zs[:, 0]
    quads["ux"], quads["vz"] = np.diff(xs)[:, 0], np.diff(zs)[:, 0]
    quads["ds"], quads["dt"] = quads["ux"] * TILE, quads["vz"] * TILE
    skylight = colours_at(layout.darkness)["palette"].flat[OPEN_SKY]
    for corner in CORNERS:
        quads[corner] = np.where(quads["flags"] & GLOWS, WHITE, skylight)
    return quads
