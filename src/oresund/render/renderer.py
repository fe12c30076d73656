"""Frames of every world of a simulation, from a camera."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from oresund.kernels.locks import exclusive, new_lock
from oresund.kernels.storage import Storage
from oresund.kernels.threads import share
from oresund.memory import Need, require_memory
from oresund.render.assets.atlas import atlas
from oresund.render.colours import packed, rgb
from oresund.render.mesh.cache import Meshes, Worlds
from oresund.render.raster.frame import RGB, RGBD, draw_worlds
from oresund.render.raster.projection import FIGURES
from oresund.render.simd import LANES
from oresund.render.state import CameraPose, Canvas

MAP_ALTITUDE = 4096.0  # blocks: from so far, walls lean by less than a pixel
MAP_MARGIN = 1  # blocks
SMALLEST_MAP = 12  # blocks along each side
FEWEST_SHARED_PIXELS = 2**15  # in a batch: for less, waking a thread costs more than it saves
CANVAS_BYTES = 8  # for each pixel: its colour and its nearness

Size = tuple[int, int]  # width, height
Area = tuple[int, int, int, int]  # the x or z of the west, north, east and south edges


@dataclass(frozen=True)
class Labels:
    """The flat colours of a colour map, as 0xRRGGBB. Blocks have one for each texture."""

    sky: int
    entities: tuple[int, ...]  # by kind


@dataclass(frozen=True)
class Camera:
    """It looks through the agent's eyes, or at them from `distance` blocks behind."""

    distance: float = 0
    field_of_view: float = 70  # degrees, from top to bottom
    pitch: float | None = None  # degrees down; unless set, the agent's own
    yaw: float | None = None  # unless set, the agent's own
    rise: float = 0  # blocks above the eyes to look at, so that the agent hides less
    focus: tuple[float, float] | None = None  # a fixed (x, z) to look at, in place of the agent
    reversed: bool = False  # from in front of the agent, looking back
    hands: bool = False  # show what the agent holds
    labels: Labels | None = None  # make it a colour map


VIEWPOINTS = (Camera(), Camera(distance=4), Camera(distance=4, reversed=True))  # Malmo's three


@dataclass(frozen=True)
class Overhead:
    """It looks straight down on an area, north up, with whatever is above the agent cut away."""

    area: Area
    entities: bool = True

    def shows(self, x: float, z: float) -> bool:
        """Whether a position is in the area."""
        west, north, east, south = self.area
        return west <= x <= east and north <= z <= south


class Renderer:
    """A frame depends only on the state of its world, so snapshots and copies need no care."""

    def __init__(self, simulation: Worlds, threads: int = 1, role: int = 0) -> None:
        self._simulation, self._threads, self._role = simulation, threads, role
        self.lock = getattr(simulation, "lock", None) or new_lock()  # no step while it draws
        self._meshes = {
            cut: Meshes(simulation, role, threads, cutaway=cut) for cut in (False, True)
        }
        self._shots = Storage(CameraPose, len(simulation.episodes.heads), {}).heads
        self._shots["role"] = role
        self._setup: tuple[Camera | Overhead, Size, int] | None = None
        self._canvases: list[Storage] = []

    def __reduce__(self) -> tuple[Any, ...]:
        return Renderer, (self._simulation, self._threads, self._role)

    @property
    def bodies(self) -> NDArray[Any]:
        """The agent's `Entity` in each world."""
        return self._simulation.episodes.arrays["living"][:, self._role]

    @exclusive
    def built_area(self) -> Area:
        """What a map of the first world should show: the agent, and all that is built near it."""
        first, last = self._meshes[True].built_box(0)
        here = np.floor([self.bodies["x"][0], self.bodies["z"][0]]).astype(np.int64)
        low, high = np.minimum(first[::2], here), np.maximum(last[::2], here) + 1
        margin = np.maximum((SMALLEST_MAP - (high - low) + 1) // 2, MAP_MARGIN)
        west, north, east, south = map(int, (*(low - margin), *(high + margin)))
        return west, north, east, south

    @exclusive
    def draw(
        self,
        camera: Camera | Overhead,
        size: Size,
        *,
        depth: bool = False,
        samples: int = 1,
        bodies: NDArray[Any] | None = None,
        only: NDArray[np.bool_] | None = None,
    ) -> NDArray[np.uint8]:
        """New frames, shaped (world, height, width, channel).

        Args:
            camera: Where from.
            size: (width, height).
            depth: Add a fourth channel: the distance ahead, in eighths of a block.
            samples: 2 smooths edges, by drawing four times as many pixels.
            bodies: Where to show the agents, if not where they are.
            only: The worlds to draw, if not all. The other frames hold anything.
        """
        if self._setup != (camera, size, samples):
            self._set_up(camera, size, samples)
        self._find_meshes(self._meshes[isinstance(camera, Overhead)])
        self._aim(camera, self.bodies if bodies is None else bodies)
        self._shots["wanted"] = True if only is None else only
        frames = np.empty((len(self._shots), *size[::-1], RGBD if depth else RGB), np.uint8)
        arguments = self._simulation.episodes.heads, self._shots, frames.reshape(len(frames), -1)
        share(
            draw_worlds, [each.first for each in self._canvases], np.zeros(1, np.int64), *arguments
        )
        return frames

    def nearness(self) -> NDArray[np.float32]:
        """1 / the distance ahead, or 0 in the sky, in the frame that a batch of one just drew."""
        canvas = self._canvases[0]
        return canvas.arrays["nearness"][0, :-LANES].reshape(canvas.first["height"], -1)

    def _set_up(self, camera: Camera | Overhead, size: Size, samples: int) -> None:
        count, pixels, shape = len(self._shots), math.prod(size), "{}x{}".format(*size)
        threads = min(self._threads if count * pixels >= FEWEST_SHARED_PIXELS else 1, count)
        canvases = threads * pixels * samples**2 * CANVAS_BYTES
        require_memory(
            Need(count * pixels * RGB, f"{count:,} frames of {shape}", "Draw fewer envs."),
            Need(canvases, f"{threads:,} canvases for {shape}", "Use fewer threads or pixels."),
        )
        self._setup = None  # if this is interrupted, no canvas may be taken for the right size
        self._canvases = [_new_canvas(camera, size, samples) for _ in range(threads)]
        self._setup = camera, size, samples

    def _find_meshes(self, meshes: Meshes) -> None:
        self._shots["mesh"]["address"] = meshes.addresses()
        for canvas in self._canvases:
            if canvas.arrays["visible"].size < meshes.room:
                canvas.replace("visible", np.zeros((1, meshes.room), np.int32))
                canvas.replace("in_view", np.zeros((1, meshes.room // LANES + 1), np.uint8))

    def _aim(self, camera: Camera | Overhead, bodies: NDArray[Any]) -> None:
        shots = self._shots
        for name in ("x", "y", "z", "yaw"):
            shots[name] = shots[f"body_{name}"] = bodies[name]
        shots["body_pace"] = np.hypot(bodies["vx"], bodies["vz"])
        if isinstance(camera, Overhead):
            west, north, east, south = camera.area
            shots["x"], shots["z"] = (west + east) / 2, (north + south) / 2
            shots["yaw"], shots["pitch"] = 180, 90
        else:
            shots["y"] += bodies["eye_height"] + camera.rise
            shots["pitch"] = bodies["pitch"] if camera.pitch is None else camera.pitch
            shots["yaw"] = bodies["yaw"] if camera.yaw is None else camera.yaw
            if camera.focus:
                shots["x"], shots["z"] = camera.focus
            if camera.reversed:
                shots["yaw"], shots["pitch"] = shots["yaw"] + 180, -shots["pitch"]


def _new_canvas(camera: Camera | Overhead, size: Size, samples: int) -> Storage:
    width, height = (side * samples for side in size)
    lens: dict[str, Any]
    if isinstance(camera, Overhead):
        west, north, east, south = camera.area
        focal = MAP_ALTITUDE * min(width / (east - west), height / (south - north))
        lens = {"distance": MAP_ALTITUDE, "overhead": True, "entities": camera.entities}
    else:
        focal = height / 2 / math.tan(math.radians(camera.field_of_view) / 2)
        lens = {"distance": camera.distance, "hands": camera.hands, "entities": True}
        if labels := camera.labels:
            sky, *entities = packed([rgb(code) for code in (labels.sky, *labels.entities)])
            lens |= {"sky_label": sky, "labels": entities}
    buffers = {name: np.zeros(width * height + LANES) for name in ("colours", "nearness")}
    buffers |= {name: np.zeros(height + LANES) for name in ("lefts", "rights", "span_rows")}
    buffers |= {"waiting": np.zeros(LANES), "figures": np.zeros(FIGURES)}
    sizes = {"width": width, "height": height, "samples": samples, "focal": focal}
    return Storage.single(Canvas, atlas=atlas(), **buffers, **sizes, **lens)
