"""Frames that are drawn only when their pixels are read, however much later that is."""

import threading
import weakref
from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from oresund.malmo.enums import FrameType
from oresund.malmo.timestamped import FrameFormat, Pose
from oresund.mission import AgentSection
from oresund.sim.live import Match

if TYPE_CHECKING:
    from oresund.malmo.simulated.studio import Studio

KINDS = {
    "VideoProducer": FrameType.VIDEO,
    "DepthProducer": FrameType.DEPTH_MAP,
    "LuminanceProducer": FrameType.LUMINANCE,
    "ColourMapProducer": FrameType.COLOUR_MAP,
}
HEADS = ""  # stands for the episode's own record among the names of its arrays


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


class Projector:
    """Hands out the present moment, and copies the world only if that is held as it passes."""

    def __init__(self, match: Match, lock: threading.RLock) -> None:
        self.match, self.lock = match, lock
        self._present: weakref.ref[Moment] | None = None

    def moment(self) -> "Moment":
        """The world as it is now."""
        moment = (self._present and self._present()) or Moment(self)
        self._present = weakref.ref(moment)
        return moment

    def keep_what_is_held(self) -> None:
        """Call this before the world changes."""
        if self._present:
            if moment := self._present():
                moment.keep()
            self._present = None

    @cached_property
    def studio(self) -> "Studio":
        """Made on first use, since most programs that ask for video never look at it."""
        from oresund.malmo.simulated.studio import Studio

        return Studio(self.match)


class Moment:
    """The world at one tick."""

    def __init__(self, projector: Projector) -> None:
        self.projector = projector
        self._kept: dict[str, tuple[bytes, np.dtype[Any]]] = {}

    def keep(self) -> None:
        """As bytes, which is many times faster than copying records field by field."""
        if not self._kept:
            episodes = self.projector.match.episodes
            self._kept = {
                name: (array.tobytes(), array.dtype)
                for name, array in (*episodes.arrays.items(), (HEADS, episodes.heads))
            }

    def array(self, name: str) -> NDArray[Any]:
        """One of the arrays of `Episodes`."""
        with self.projector.lock:
            self.keep()
        return np.frombuffer(*self._kept[name])[None]

    def draw(self, role: int, producer: Producer) -> bytearray:
        """The pixels of one frame."""
        heads = self.array(HEADS)[0]
        arrays = {name: self.array(name) for name in self._kept if name != HEADS}
        return self.projector.studio.draw(heads, arrays, role, producer)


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
        self._pixels = bytearray()

    @property
    def pose(self) -> Pose:
        if (moment := self._moment) and not self._pose:
            body = moment.array("living")[0, self._role]
            self._pose = Pose(*np.array([body[name] for name in Pose._fields], np.float32).tolist())
        assert self._pose
        return self._pose

    @property
    def pixels(self) -> bytearray:
        if moment := self._moment:
            with self._excused():
                self._pose, self._pixels = self.pose, moment.draw(self._role, self._producer)
            self._moment = None
        return self._pixels
