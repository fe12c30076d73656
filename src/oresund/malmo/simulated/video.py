"""Frames that are drawn only when their pixels are read, however much later that is."""

import threading
import weakref
from array import array
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from functools import cached_property
from operator import itemgetter
from struct import Struct
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from oresund.game.state import Entity
from oresund.game.world.storage import BRICK_CELLS
from oresund.kernels import dtype_of
from oresund.malmo.enums import FrameType
from oresund.malmo.timestamped import FrameFormat, Pose
from oresund.mission import AgentSection
from oresund.sim.live import MissionRun

if TYPE_CHECKING:
    from oresund.malmo.simulated.video_rendering import FrameRenderer

KINDS = {
    "VideoProducer": FrameType.VIDEO,
    "DepthProducer": FrameType.DEPTH_MAP,
    "LuminanceProducer": FrameType.LUMINANCE,
    "ColourMapProducer": FrameType.COLOUR_MAP,
}
VISIBLE = ("living", "items", "projectiles", "carts", "players", "inventory", "change_index")
_visible_in = itemgetter(*VISIBLE)


def _reader(dtype: Any, names: Sequence[str]) -> Struct:
    """Reads these fields, which must be in order, from a record's bytes. NumPy is far slower."""
    layout, end = "=", 0
    for kind, offset in (dtype.fields[name] for name in names):
        layout, end = f"{layout}{offset - end}x{kind.char}", offset + kind.itemsize
    return Struct(layout)


_POSE, _ENTITY_BYTES = _reader(dtype_of(Entity), Pose._fields), dtype_of(Entity).itemsize


class Producer(NamedTuple):
    """One of an agent's sources of frames."""

    format: FrameFormat
    element: Any
    viewpoint: int  # the video's, which moves the camera of them all


def producers_of(agent: AgentSection) -> list[Producer]:
    """In the mission's order."""
    elements: list[Any] = [each for each in agent.handlers if type(each).__name__ in KINDS]
    viewpoint = max((getattr(each, "viewpoint", 0) for each in elements), default=0)
    return [Producer(_format_of(each), each, viewpoint) for each in elements]


def _format_of(element: Any) -> FrameFormat:
    kind, depth = KINDS[type(element).__name__], getattr(element, "want_depth", False)
    return FrameFormat.of(kind, element.width, element.height, depth)


class FrameCache:
    """Hands out the present moment, and copies the world only if that is held as it passes."""

    def __init__(self, match: MissionRun, lock: threading.RLock) -> None:
        self.match, self.lock = match, lock
        self._present: weakref.ref[Moment] | None = None
        self._changed_bricks = match.episodes.heads["world"]["changed_bricks"]
        self._changes = b""  # the last copy of those

    def moment(self) -> "Moment":
        """The world as it is now."""
        if not (moment := self._present and self._present()):
            self._present = weakref.ref(moment := Moment(self))
        return moment

    def keep_what_is_held(self) -> None:
        """Call this before the world changes."""
        if self._present:
            if moment := self._present():
                moment.kept = moment.kept or self.copy()
            self._present = None

    def copy(self) -> list[bytes]:
        """The `VISIBLE` arrays, the changed bricks and the episode's own record.

        Bytes are many times faster to copy than records. Bricks are shared until one changes.
        """
        episodes = self.match.episodes
        changes = episodes.arrays["changes"][0, : self._changed_bricks.item() * BRICK_CELLS].data
        if changes.nbytes != len(self._changes) or not self._changes.startswith(changes):
            self._changes = changes.tobytes()
        visible = map(np.ndarray.tobytes, _visible_in(episodes.arrays))
        return [*visible, self._changes, episodes.heads.tobytes()]

    @cached_property
    def studio(self) -> "FrameRenderer":
        """Made on first use, since most programs that ask for video never look at it."""
        from oresund.malmo.simulated.video_rendering import FrameRenderer

        return FrameRenderer(self.match)


class Moment:
    """What can be seen of the world at one tick."""

    __slots__ = ("__weakref__", "_projector", "kept")

    def __init__(self, projector: FrameCache) -> None:
        self._projector = projector
        self.kept: list[bytes] | None = None  # the projector's copy, once there has to be one

    def pose(self, role: int) -> Pose:
        """Rounded to 32 bits, as Malmo sends it."""
        with self._projector.lock:
            arrays: Any = self.kept or _visible_in(self._projector.match.episodes.arrays)
            return Pose._make(array("f", _POSE.unpack_from(arrays[0], role * _ENTITY_BYTES)))

    def draw(self, role: int, producer: Producer) -> bytearray:
        """The pixels of one frame."""
        with self._projector.lock:
            *arrays, heads = self.kept = self.kept or self._projector.copy()
        named = dict(zip((*VISIBLE, "changes"), arrays, strict=True))
        return self._projector.studio.draw(heads, named, role, producer)


class Shot:
    """A `Picture`. Once it is drawn it lets go of its moment, which then need not be copied."""

    __slots__ = ("_excused", "_moment", "_pixels", "_pose", "_producer", "_role")

    def __init__(
        self,
        moment: Moment,
        role: int,
        producer: Producer,
        excused: Callable[[], AbstractContextManager[None]],
    ) -> None:
        self._moment: Moment | None = moment
        self._role, self._producer, self._excused = role, producer, excused
        self._pose: Pose | None = None
        self._pixels: bytearray | None = None

    @property
    def pose(self) -> Pose:
        if (moment := self._moment) and not self._pose:
            self._pose = moment.pose(self._role)
        assert self._pose
        return self._pose

    @property
    def pixels(self) -> bytearray:
        if moment := self._moment:
            with self._excused():
                self._pose, self._pixels = self.pose, moment.draw(self._role, self._producer)
            self._moment = None
        assert self._pixels is not None
        return self._pixels
