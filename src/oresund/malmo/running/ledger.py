"""Counts that all of a program's processes add to. Each is a file that only grows."""

import os
import struct
from contextlib import suppress
from pathlib import Path

ENTRY = struct.Struct("qq")  # ticks, and nanoseconds of the program's clock
APPENDING = os.O_WRONLY | os.O_CREAT | os.O_APPEND | getattr(os, "O_BINARY", 0)
NO_LINKS = getattr(os, "O_NOFOLLOW", 0)  # once the folder has gone, anybody can make it again


class Ledger:
    """Appending is atomic, so it needs no lock. A child that outlives the folder adds nothing."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def enrol(self) -> int:
        """This process's number. The program's own is 0."""
        return abs(self._append("processes", b".") - 1)

    def claim_mission(self, role: int) -> int:
        """The number, from 1, of the mission that this role is about to start."""
        return self._append(f"claimed-{role}", b".") - self._length(f"returned-{role}")

    def return_mission(self, role: int) -> None:
        """It did not start after all."""
        self._append(f"returned-{role}", b".")

    def leading_role(self) -> int:
        """The lowest that has asked to play."""
        claims = self.folder.glob("claimed-*")
        return min((int(path.name.removeprefix("claimed-")) for path in claims), default=0)

    def missions(self) -> int:
        """How many that role has started."""
        role = self.leading_role()
        return self._length(f"claimed-{role}") - self._length(f"returned-{role}")

    def add_time(self, ticks: int, nanoseconds: int) -> None:
        self._append("time", ENTRY.pack(ticks, nanoseconds))

    def time(self) -> tuple[int, int]:
        """The sums of what `add_time` was given."""
        path = self.folder / "time"
        entries = list(ENTRY.iter_unpack(path.read_bytes() if path.exists() else b""))
        return sum(entry[0] for entry in entries), sum(entry[1] for entry in entries)

    def _length(self, name: str) -> int:
        with suppress(FileNotFoundError):
            return os.path.getsize(os.path.join(self.folder, name))
        return 0

    def _append(self, name: str, data: bytes) -> int:
        """The file's length up to the end of this data."""
        with suppress(FileNotFoundError):
            descriptor = os.open(os.path.join(self.folder, name), APPENDING | NO_LINKS, 0o600)
            try:
                os.write(descriptor, data)
                return os.lseek(descriptor, 0, os.SEEK_CUR)
            finally:
                os.close(descriptor)
        return 0
