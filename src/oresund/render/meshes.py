"""A mesh for each world of a batch. Worlds that look alike share one, and it is kept while used."""

from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from oresund.game.block_facts import OPAQUE, TRAITS
from oresund.game.blocks import BRICK, FLAT_BRICKS, brick_corners
from oresund.game.power import UP
from oresund.kernels import dtype_of
from oresund.kernels.storage import Storage
from oresund.mission.flat_world import WORLD_HEIGHT
from oresund.render.art import art
from oresund.render.colours import WHITE
from oresund.render.lighting import OPEN_SKY, colours_at
from oresund.render.meshing import MIXER, digest_changes, gather_blocks, make_quads
from oresund.render.shading import HAZE_END
from oresund.render.state import BLENDED, GLOWS, TILE, Mesh, Quad
from oresund.sim.terrain import Terrain

PATCH = 32  # blocks: a mesh serves while the agent stays in one square of this size
REACH = int(HAZE_END) + PATCH // 2 + BRICK  # blocks from that square's middle that can be seen
SPILL = 9  # blocks round what is built, over which its lamps outshine the moon
GROUND_REACH = 512  # blocks of bare ground beyond a mesh
SPARE_MESHES = 64  # kept though no world is using them, as a redstone clock soon will again
FIRST_ROOM = 4096  # quads
CELL_ARRAYS = ("states", "sky_light", "block_light")
CORNERS = ("top_left", "top_right", "bottom_left", "bottom_right")

Corner = NDArray[np.int64]


class Grounds(Protocol):
    """A `Setting`, or a `Match`."""

    @property
    def terrain(self) -> Terrain: ...


class Worlds(Protocol):
    """What is drawn: a `Simulation`, or a copy of one world."""

    @property
    def setting(self) -> Grounds: ...

    @property
    def episodes(self) -> Storage: ...


class Meshes:
    """With `cutaway`, blocks above the agent's head are left out and it is always day."""

    def __init__(self, simulation: Worlds, role: int = 0, *, cutaway: bool) -> None:
        self._simulation, self._role, self._cutaway = simulation, role, cutaway
        self._kept: dict[int, Storage] = {}  # by digest, the longest unused first
        scene = simulation.setting.terrain.scene.arrays
        bricks = scene["bricks"].reshape(-1, BRICK, BRICK, BRICK)  # [brick, x, z, y]
        self._flat, self._drawn = bricks[:FLAT_BRICKS], bricks[FLAT_BRICKS:]
        self._drawn_corners = brick_corners(scene["brick_index"][0])

    def addresses(self) -> NDArray[np.int64]:
        """Of each world's mesh as it is now. They hold until the next call."""
        heads, patches, ceilings = self._simulation.episodes.heads, *self._outlook()
        darkness = heads["world"]["darkness"].astype(np.int64) * (not self._cutaway)
        digests = ((patches[:, 0] * MIXER + patches[:, 1]) * MIXER + ceilings) * MIXER + darkness
        digest_changes(heads, digests)
        distinct, worlds, places = np.unique(digests, return_index=True, return_inverse=True)
        addresses = []
        for digest, world in zip(distinct.tolist(), worlds.tolist(), strict=True):
            mesh = self._kept.pop(digest, None)
            self._kept[digest] = mesh = mesh or self._build(world, ceilings[world], darkness[world])
            addresses.append(mesh.heads.ctypes.data)
        for digest in list(self._kept)[: -len(distinct) - SPARE_MESHES]:
            del self._kept[digest]
        return np.array(addresses)[places]

    def built_box(self, world: int) -> tuple[Corner, Corner]:
        """The first and last (x, y, z) in sight where it is not flat; or else any cell nearby."""
        arrays = self._simulation.episodes.arrays
        body = arrays["living"][world, self._role]
        middle = (np.array([body["x"], body["z"]]) // PATCH).astype(np.int64) * PATCH + PATCH // 2
        own = arrays["changes"][world].reshape(-1, *self._flat.shape[1:])
        sources: list[tuple[Any, Any]] = [
            (self._drawn, self._drawn_corners),
            (own, brick_corners(arrays["change_index"][world])),
        ]
        if archive := self._simulation.setting.terrain.archive:
            saved = archive.bricks_near(int(middle[0]), int(middle[1]), reach=REACH)
            sources.append((archive.bricks.reshape(-1, *own.shape[1:]), saved))
        found = []
        for bricks, (corners, numbers) in sources:
            near = (abs(corners[:, ::2] - middle) <= REACH).all(1)
            corners, built = corners[near], bricks[numbers[near]]
            brick, x, z, y = np.nonzero(built != self._flat[corners[:, 1] // BRICK])
            found.append(corners[brick] + np.stack([x, y, z], 1))
        cells = np.concatenate(found)
        if not len(cells):
            cells = np.array([[middle[0], self._simulation.setting.terrain.ground, middle[1]]])
        return cells.min(0), cells.max(0)

    def _outlook(self) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """For each world, the square that its agent is in and the highest cell that is drawn."""
        bodies = self._simulation.episodes.arrays["living"][:, self._role]
        patches = (np.stack([bodies["x"], bodies["z"]], 1) // PATCH).astype(np.int64)
        heights = (
            bodies["y"] + bodies["eye_height"] if self._cutaway else np.full(len(bodies), np.inf)
        )
        return patches, np.clip(heights, 0, WORLD_HEIGHT).astype(np.int64)

    def _build(self, world: int, ceiling: int, darkness: int) -> Storage:
        (first, last), ground = self.built_box(world), self._simulation.setting.terrain.ground
        first[1], last[1] = min(first[1], ground - 1, ceiling), max(last[1], ground)
        margin = np.array([SPILL, 2, SPILL])
        (x, y, z), (width, height, depth) = first - margin, last - first + 1 + 2 * margin
        cells = {name: np.zeros(width * height * depth, np.uint8) for name in CELL_ARRAYS}
        box = {"x": x, "y": y, "z": z, "width": width, "height": height, "depth": depth}
        mesh = Storage.single(Mesh, **box, **cells, **colours_at(int(darkness)))
        gather_blocks(self._simulation.episodes.heads[world]["world"], mesh.first, int(ceiling))
        quads = np.concatenate([_quads_of(mesh), *self._ground(mesh, ceiling)])
        if self._cutaway:
            _darken_cut(quads, ceiling + 1 - y)
        blended = quads["flags"] & BLENDED != 0
        mesh.replace("quads", quads.take(_drawing_order(quads, blended))[None])
        mesh.heads["quad_count"], mesh.heads["solid_count"] = len(quads), (~blended).sum()
        return mesh

    def _ground(self, mesh: Storage, ceiling: int) -> list[NDArray[Any]]:
        """Four great quads round the mesh, for each flat layer that can be seen from above."""
        layers, tables, box = self._flat[:, 0, 0].ravel()[: ceiling + 1], art().arrays, mesh.first
        east, south, far = box["width"] - 1, box["depth"] - 1, GROUND_REACH
        xs = np.array([(-far, 1), (east, east + far), (1, east), (1, east)])
        zs = np.array([(-far, south + far), (-far, south + far), (-far, 1), (south, south + far)])
        sheets = []
        for y in np.flatnonzero(layers != np.append(layers[1:], 0))[::-1]:
            if tables["cubes"][0, layers[y]]:
                quads = tables["facets"][0, [tables["block_starts"][0, layers[y]] + UP] * 4]["quad"]
                quads["x"], quads["y"], quads["z"] = xs[:, 0], y + 1 - box["y"], zs[:, 0]
                quads["ux"], quads["vz"] = np.diff(xs)[:, 0], np.diff(zs)[:, 0]
                quads["ds"], quads["dt"] = quads["ux"] * TILE, quads["vz"] * TILE
                skylight = mesh.arrays["palette"][0, OPEN_SKY]
                for corner in CORNERS:
                    quads[corner] = np.where(quads["flags"] & GLOWS, WHITE, skylight)
                sheets.append(quads)
            if TRAITS[layers[y]] & OPAQUE:
                break
        return sheets


def _darken_cut(quads: NDArray[Any], height: int) -> None:
    """So that a wall is not taken for a floor of the same stone."""
    cut = (quads["y"] == height) & (quads["vy"] == 0) & (quads["flags"] & BLENDED == 0)
    for corner in CORNERS:
        quads[corner][cut] = quads[corner][cut] >> 1 & WHITE


def _drawing_order(quads: NDArray[Any], blended: NDArray[np.bool_]) -> NDArray[np.intp]:
    """Walls before the floors that they hide; and by facing, so that culling is predictable."""
    return np.lexsort((np.sign(quads["ux"]), np.sign(quads["uz"]), quads["vy"] == 0, blended))


def _quads_of(mesh: Storage) -> NDArray[Any]:
    room = FIRST_ROOM
    while True:
        mesh.replace("quads", np.empty((1, room), dtype_of(Quad)))
        make_quads(mesh.first, art().first)
        if (needed := int(mesh.first["quad_count"])) <= room:
            return mesh.arrays["quads"][0, :needed]
        room = needed
