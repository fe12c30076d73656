"""What a mission record contains: `MissionRecordSpec`, and the files' names and formats."""

import os
from pathlib import Path
from typing import Any, NamedTuple, TextIO

from oresund.malmo.clock import as_datetime
from oresund.malmo.enums import FrameType
from oresund.malmo.timestamped import FRAME_NAMES

LOGS = ("observations", "rewards", "commands")
STAMP = "%Y%m%dT%H%M%S.%f"
INIT_FILE, ENDED_FILE = "missionInit.xml", "missionEnded.xml"
COMPRESSION = 1  # gzip level: higher ones take several times as long as the mission


def write_line(file: TextIO, time: int, text: str) -> None:
    """Add a line to one of a record's logs."""
    file.write(f"{as_datetime(time):{STAMP}} {text}\n")


class Encoding(NamedTuple):
    """The settings of an MP4 encoder."""

    frames_per_second: int
    bit_rate: int
    drop_frames: bool  # drop frames that arrive faster than the video's rate


class MissionRecordSpec:
    """Nothing is recorded without a destination and something to put there."""

    def __init__(self, destination: str | os.PathLike[str] | None = None) -> None:
        self.destination: Path | None = None
        self.logs: set[str] = set()
        self.videos: dict[FrameType, Encoding | None] = {}  # None stands for bitmaps
        if destination is not None:
            self.setDestination(destination)

    def setDestination(self, destination: str | os.PathLike[str]) -> None:
        """Create the file at once, as Malmo does, but without truncating an earlier record."""
        path = Path(destination).absolute()
        try:
            path.open("ab").close()
        except OSError as error:
            raise RuntimeError(f"cannot write a record to {path}: {error.strerror}.") from None
        self.destination = path

    def recordObservations(self) -> None:
        self.logs.add("observations")

    def recordRewards(self) -> None:
        self.logs.add("rewards")

    def recordCommands(self) -> None:
        self.logs.add("commands")

    def recordBitmaps(self, kind: FrameType) -> None:
        self.videos[FrameType(kind)] = None

    def recordMP4(self, *arguments: Any) -> None:
        """Takes `(fps, bit_rate)` for every kind of frame, or `(kind, fps, bit_rate, drop)`."""
        match arguments:
            case (rate, bits):
                self.videos = dict.fromkeys(FrameType, _encoding(rate, bits, True))
            case (kind, rate, bits, drop):
                self.videos[FrameType(kind)] = _encoding(rate, bits, drop)
            case _:
                raise TypeError("recordMP4 takes (fps, bit_rate) or (kind, fps, bit_rate, drop).")

    def __str__(self) -> str:
        parts = [name for name in LOGS if name in self.logs]
        for kind, video in sorted(self.videos.items()):
            form = video and f"mp4 (bitrate: {video.bit_rate}, fps: {video.frames_per_second})"
            parts.append(f"{FRAME_NAMES[kind]}: {form or 'bitmaps'}")
        where = f"\n to: {self.destination}" if self.destination else ""
        return "MissionRecordSpec: " + "".join(f"\n  -{part}" for part in parts) + where


def _encoding(rate: int, bits: int, drop: bool) -> Encoding:
    if rate < 1 or bits < 1:
        raise RuntimeError(f"an MP4 cannot have {rate} frames and {bits} bits a second.")
    return Encoding(int(rate), int(bits), bool(drop))
