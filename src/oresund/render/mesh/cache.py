"""A mesh for each world of a batch. Worlds that look alike share one, and it is kept while used."""

from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from oresund.kernels import dtype_of
from oresund.kernels.storage import Storage
from oresund.kernels.threads import share
from oresund.memory import Need, require_memory
from oresund.render.assets.atlas import atlas
from oresund.render.mesh.bounds import Corner, Layouts, MeshLayout, survey
from oresund.render.mesh.building import GROUPS
from oresund.render.mesh.updating import refresh_meshes
from oresund.render.raster.culling import BOUNDS
from oresund.render.simd import LANES
from oresund.render.state import Mesh, MeshJob, MeshKey, MeshScratch, Quad
from oresund.sim.build.terrain import Terrain

SPARE_MESHES = 64  # kept though no world is using them, as a redstone clock soon will again
INITIAL_CAPACITIES = 1024  # quads
HEADROOM = 1.25  # times the quads that a mesh is known to need
FEWEST_SHARED_MESHES = 16  # to refresh: for fewer, waking a thread costs more than it saves


class Grounds(Protocol):
    """A `Setting`, or a `Match`."""

    @property
    def terrain(self) -> Terrain: ...


class Worlds(Protocol):
    """What is drawn: a `Simulation`, or a copy of one world."""

    @property
    def compiled(self) -> Grounds: ...

    @property
    def episodes(self) -> Storage: ...


class _Kept(Storage):
    """One `Mesh`, and who needs it."""

    layout: MeshLayout
    address: int
    digest: int
    users = 0

    def empty(self, room: int) -> None:
        """Have it made afresh, with room for this many quads."""
        self.replace("quads", np.empty((1, room), dtype_of(Quad)))
        self.replace("bounds", np.zeros((1, (room + LANES) * BOUNDS), np.int16))
        self.replace("order", np.arange(room)[None])
        self.heads["blank"], self.heads["quad_count"], self.heads["slots_used"] = True, 0, 0


class Meshes:
    """With `cutaway`, blocks above the agent's head are left out and it is always day."""

    def __init__(
        self, simulation: Worlds, role: int = 0, threads: int = 1, *, cutaway: bool
    ) -> None:
        self._simulation, self._role, self._cutaway = simulation, role, cutaway
        self._layouts, count = Layouts(simulation.compiled.terrain), len(simulation.episodes.heads)
        self._outlooks = np.zeros(count, dtype_of(MeshKey))
        self._benches = Storage(MeshScratch, threads, {"group_starts": GROUPS + 1})
        self._benches.point("atlas", atlas())
        self.room = INITIAL_CAPACITIES  # no mesh has more quads
        self._interrupted = False  # while meshes were being chosen or made
        self._forget_all()

    def addresses(self) -> NDArray[np.int64]:
        """Of each world's mesh as it is now. They hold until the next call."""
        if self._interrupted:
            self._forget_all()
        self._interrupted = True
        self._choose_all(self._survey())
        while due := np.count_nonzero(self._duties["due"]):
            self._refresh(int(due))
        self._interrupted = False
        return np.asarray(self._duties["mesh"]["address"])

    def built_box(self, world: int) -> tuple[Corner, Corner]:
        """The first and last (x, y, z) in sight where it is not flat; or else any cell nearby."""
        return self._layouts.built_box(self._survey()[world].tolist()[1:])

    def _forget_all(self) -> None:
        count = len(self._outlooks)
        self._duties: NDArray[Any] = np.zeros(count, dtype_of(MeshJob))
        self._digests = np.zeros(count, np.int64)  # those that the meshes were chosen for
        self._chosen: list[_Kept | None] = [None] * count
        self._kept: dict[int, _Kept] = {}  # by digest
        self._spare: dict[int, _Kept] = {}  # those with no users, the longest unused first

    def _survey(self) -> NDArray[Any]:
        survey(self._simulation.episodes.heads, self._role, self._cutaway, self._outlooks)
        return self._outlooks

    def _choose_all(self, outlooks: NDArray[Any]) -> None:
        duties, changed = self._duties, (outlooks["digest"] != self._digests).nonzero()[0]
        if len(changed):
            choices = map(self._choose, changed.tolist(), outlooks[changed].tolist())
            duties["mesh"]["address"][changed], duties["due"][changed] = zip(*choices, strict=True)
            self._digests[:] = outlooks["digest"]
        while len(self._spare) > SPARE_MESHES:
            self._forget(next(iter(self._spare.values())))

    def _choose(self, world: int, outlook: tuple[int, ...]) -> tuple[int, bool]:
        """The address of a world's next mesh, and whether the world must bring it up to date."""
        digest, last = outlook[0], self._chosen[world]
        if last:
            last.users -= 1
            if not last.users:
                self._spare[last.digest] = last
        if due := digest not in self._kept:
            self._kept[digest] = self._nearest(self._layouts.layout_for(outlook[1:]), last)
        mesh = self._chosen[world] = self._kept[digest]
        mesh.digest, mesh.users = digest, mesh.users + 1
        self._spare.pop(digest, None)
        return mesh.address, due

    def _nearest(self, layout: MeshLayout, last: _Kept | None) -> _Kept:
        """The mesh that is likely to need least work: the world's last, a spare or a blank."""
        if (not last or last.users) and len(self._spare) >= SPARE_MESHES:
            last = next(iter(self._spare.values()), None)
        if last and not last.users and last.layout == layout:
            self._forget(last)
            return last
        return self._blank(layout)

    def _blank(self, layout: MeshLayout) -> _Kept:
        mesh = _Kept.single(Mesh, cutaway=self._cutaway, **self._layouts.blank(layout))
        assert isinstance(mesh, _Kept)
        mesh.layout, mesh.address = layout, mesh.heads.ctypes.data
        mesh.empty(self.room)
        self._require_memory_for(mesh)
        cells = mesh.arrays["states"].size
        self._fit_benches(
            stale=cells, losses=cells, levels=cells, brighter=cells, entries=self.room
        )
        return mesh

    def _forget(self, mesh: _Kept) -> None:
        del self._kept[mesh.digest], self._spare[mesh.digest]

    def _refresh(self, due: int) -> None:
        """Do the duties, and give more room to the meshes that turn out to need it."""
        benches = list(self._benches.heads[: None if due >= FEWEST_SHARED_MESHES else 1])
        heads = self._simulation.episodes.heads
        share(refresh_meshes, benches, np.zeros(1, np.int64), heads, self._duties)
        for world in self._duties["due"].nonzero()[0]:
            mesh = self._kept[self._digests[world]]
            self.room = max(self.room, int(mesh.first["quad_count"] * HEADROOM))
            mesh.empty(self.room)
            self._require_memory_for(mesh)
            self._fit_benches(entries=self.room)

    def _require_memory_for(self, mesh: _Kept) -> None:
        """Those of one batch are much of a size."""
        count, each = len(self._kept) + 1, sum(array.nbytes for array in mesh.arrays.values())
        what = f"{count:,} meshes of {each:,} bytes, for worlds that look different"
        require_memory(Need(count * each, what, "Draw fewer envs."))

    def _fit_benches(self, **lengths: int) -> None:
        for name, length in lengths.items():
            if (old := self._benches.arrays[name]).shape[1] < length:
                self._benches.replace(name, np.zeros((len(old), length), old.dtype))
