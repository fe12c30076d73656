"""The box that a mesh fills, the bare ground round it, and a blank mesh to fit."""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from oresund.game.block_facts import OPAQUE, TRAITS
from oresund.game.blocks import BRICK, BRICK_CELLS, FLAT_BRICKS, brick_corners
from oresund.game.power import UP
from oresund.kernels import dtype_of
from oresund.kernels.compiling import in_python
from oresund.render.art import art
from oresund.render.colours import WHITE
from oresund.render.lighting import OPEN_SKY, colours_at
from oresund.render.meshing import drop_of
from oresund.render.state import GLOWS, TILE, Quad
from oresund.render.survey import NOWHERE, REACH, Middle, extent_of
from oresund.sim.terrain import Terrain

SPILL = 9  # blocks round what is built, over which its lamps outshine the moon
GROUND_REACH = 512  # blocks of bare ground beyond a mesh
REMEMBERED = 1024  # outlooks, and patches
CORNERS = ("top_left", "top_right", "bottom_left", "bottom_right")

Corner = NDArray[np.int64]


class Layout(NamedTuple):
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

    def blank(self, layout: Layout) -> dict[str, Any]:
        """The fields of a `Mesh` that its layout decides."""
        fields: dict[str, Any] = layout._asdict()
        size = np.array([layout.width, layout.height, layout.depth])
        for name in ("states", "parts", "sky_light", "block_light"):
            fields[name] = np.zeros(size.prod(), np.uint8)
        fields |= {"stamps": np.zeros((size // BRICK + 2).prod()), "ground": self._ground(layout)}
        del fields["darkness"]
        return fields | colours_at(layout.darkness)

    def _layout_for(self, outlook: tuple[int, ...]) -> Layout:
        (first, last), (ceiling, darkness, *_) = self.built_box(outlook), outlook
        ground = self._terrain.ground
        first[1], last[1] = min(first[1], ground - 1, ceiling), max(last[1], ground)
        margin = np.array([SPILL, 2, SPILL])
        box = np.append(first - margin, last - first + 1 + 2 * margin)
        return Layout._make([*box.tolist(), ceiling, darkness])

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

    def _ground(self, layout: Layout) -> NDArray[Any]:
        """Four great quads round the mesh, for each flat layer that can be seen from above."""
        layers = self._flat.reshape(FLAT_BRICKS, -1)[:, :BRICK].ravel()[: layout.ceiling + 1]
        sheets = [np.zeros(0, dtype_of(Quad))]
        above = np.append(layers[1:], 0)
        for y in np.flatnonzero(layers != above)[::-1]:
            if art().arrays["cubes"][0, layers[y]]:
                drop = in_python(drop_of)(TRAITS[layers[y]], TRAITS[above[y]])
                sheets.append(_sheets(layout, layers[y], y + 1 - drop))
            if TRAITS[layers[y]] & OPAQUE:
                break
        return np.concatenate(sheets)


def _sheets(layout: Layout, state: int, height: float) -> NDArray[Any]:
    east, south, far, tables = layout.width - 1, layout.depth - 1, GROUND_REACH, art().arrays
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
