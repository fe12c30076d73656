"""What a program finds in a `WorldState`."""

from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple, Protocol

from oresund.malmo.clock import as_datetime, as_text
from oresund.malmo.enums import FrameType
from oresund.malmo.messages import Rewards

FRAME_NAMES = ("video", "depth", "luminance", "colourmap")  # by `FrameType`, as is the next
BYTES_PER_PIXEL = (3, 4, 1, 3)


@dataclass(slots=True)
class _Timestamped:
    time: int  # nanoseconds since 1970

    @property
    def timestamp(self) -> datetime:
        return as_datetime(self.time)


@dataclass(slots=True)
class TimestampedString(_Timestamped):
    """An observation, an error or a control message."""

    text: str

    def __str__(self) -> str:
        return f"TimestampedString: {as_text(self.time)}, {self.text}"


@dataclass(slots=True)
class TimestampedReward(_Timestamped):
    """A reward, on one dimension or several."""

    values: Rewards

    def hasValueOnDimension(self, dimension: int) -> bool:
        return dimension in self.values

    def getValueOnDimension(self, dimension: int) -> float:
        if dimension not in self.values:
            raise RuntimeError(
                f"this reward has no value on dimension {dimension}, only on {sorted(self.values)}."
            )
        return self.values[dimension]

    def getValue(self) -> float:
        return self.getValueOnDimension(0)

    def __str__(self) -> str:
        values = "".join(f", {key}:{value:g}" for key, value in sorted(self.values.items()))
        return f"TimestampedReward: {as_text(self.time)}{values}"


class Pose(NamedTuple):
    """Where the agent's feet were, and which way it looked."""

    x: float
    y: float
    z: float
    yaw: float
    pitch: float


class FrameFormat(NamedTuple):
    """What one of a mission's producers sends."""

    kind: FrameType
    width: int
    height: int
    channels: int  # bytes to a pixel

    @classmethod
    def of(cls, kind: FrameType, width: int, height: int, with_depth: bool) -> "FrameFormat":
        """A video may have depth as a fourth channel."""
        return cls(kind, width, height, BYTES_PER_PIXEL[kind] + with_depth)


class Picture(Protocol):
    """The contents of a frame, which may be worked out only when they are asked for."""

    @property
    def pose(self) -> Pose: ...

    @property
    def pixels(self) -> bytearray:
        """Row by row from the top."""


class Drawn(NamedTuple):
    """A `Picture` that is ready."""

    pose: Pose
    pixels: bytearray


@dataclass(slots=True, eq=False)
class TimestampedVideoFrame(_Timestamped):
    """A frame. In the simulator it costs next to nothing until `pixels` is read."""

    format: FrameFormat
    picture: Picture

    frametype = property(lambda self: self.format.kind)
    width = property(lambda self: self.format.width)
    height = property(lambda self: self.format.height)
    channels = property(lambda self: self.format.channels)
    pixels = property(lambda self: self.picture.pixels)
    xPos = property(lambda self: self.picture.pose.x)
    yPos = property(lambda self: self.picture.pose.y)
    zPos = property(lambda self: self.picture.pose.z)
    yaw = property(lambda self: self.picture.pose.yaw)
    pitch = property(lambda self: self.picture.pose.pitch)

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        drawn = Drawn(self.picture.pose, self.picture.pixels)
        return TimestampedVideoFrame, (self.time, self.format, drawn)

    def __str__(self) -> str:
        kind, width, height, channels = self.format
        x, y, z, yaw, pitch = self.picture.pose
        return (
            f"TimestampedVideoFrame: {as_text(self.time)}, type {FRAME_NAMES[kind]}, "
            f"{width} x {height} x {channels}, ({x:g},{y:g},{z:g} - yaw:{yaw:g}, pitch:{pitch:g})"
        )
