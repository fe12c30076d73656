"""What a program asks to have recorded."""

import os
from pathlib import Path
from typing import Any, NamedTuple

from oresund.malmo.enums import FrameType
from oresund.malmo.timestamped import FRAME_NAMES

LOGS = ("observations", "rewards", "commands")


class Encoding(NamedTuple):
    """How frames become an MP4."""

    frames_per_second: int
    bit_rate: int
    drop_frames: bool  # those that come faster than the film's rate


class MissionRecordSpec:
    """Nothing is recorded without a destination and something to put there."""

    def __init__(self, destination: str | os.PathLike[str] | None = None) -> None:
        self.destination: Path | None = None
        self.logs: set[str] = set()
        self.films: dict[FrameType, Encoding | None] = {}  # None stands for bitmaps
        if destination is not None:
            self.setDestination(destination)

    def setDestination(self, destination: str | os.PathLike[str]) -> None:
        """Like Malmo, make the file at once; unlike it, leave an earlier record whole till then."""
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
        self.films[FrameType(kind)] = None

    def recordMP4(self, *arguments: Any) -> None:
        """Takes `(fps, bit_rate)` for every kind of frame, or `(kind, fps, bit_rate, drop)`."""
        match arguments:
            case (rate, bits):
                self.films = dict.fromkeys(FrameType, _encoding(rate, bits, True))
            case (kind, rate, bits, drop):
                self.films[FrameType(kind)] = _encoding(rate, bits, drop)
            case _:
                raise TypeError("recordMP4 takes (fps, bit_rate) or (kind, fps, bit_rate, drop).")

    def __str__(self) -> str:
        parts = [name for name in LOGS if name in self.logs]
        for kind, film in sorted(self.films.items()):
            form = film and f"mp4 (bitrate: {film.bit_rate}, fps: {film.frames_per_second})"
            parts.append(f"{FRAME_NAMES[kind]}: {form or 'bitmaps'}")
        where = f"\n to: {self.destination}" if self.destination else ""
        return "MissionRecordSpec: " + "".join(f"\n  -{part}" for part in parts) + where


def _encoding(rate: int, bits: int, drop: bool) -> Encoding:
    if rate < 1 or bits < 1:
        raise RuntimeError(f"an MP4 cannot have {rate} frames and {bits} bits a second.")
    return Encoding(int(rate), int(bits), bool(drop))
