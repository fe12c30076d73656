"""Counts that all of a program's processes add to. Each is a file that only grows."""

import os
import struct
from contextlib import suppress
from pathlib import Path

ENTRY = struct.Struct("qq")  # ticks, and nanoseconds of the program's clock
APPENDING = os.O_WRONLY | os.O_CREAT | os.O_APPEND | getattr(os, "O_BINARY", 0)


class Ledger:
    """Appending is atomic, so it needs no lock. A child that outlives the folder adds nothing."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def enrol(self) -> int:
        """This process's number. The program's own is 0."""
        return abs(self._append("processes", b".") - 1)

    def add_mission(self, role: int) -> None:
        self._append(f"role-{role}", b".")

    def missions(self, role: int | None = None) -> int:
        """How many the lowest role has started; but none, for a `role` that only follows it."""
        names = os.listdir(self.folder) if self.folder.is_dir() else []
        roles = [int(name.removeprefix("role-")) for name in names if name.startswith("role-")]
        if not roles or role not in (None, min(roles)):
            return 0
        return (self.folder / f"role-{min(roles)}").stat().st_size

    def add_time(self, ticks: int, nanoseconds: int) -> None:
        self._append("time", ENTRY.pack(ticks, nanoseconds))

    def time(self) -> tuple[int, int]:
        """The sums of what `add_time` was given."""
        path = self.folder / "time"
        entries = list(ENTRY.iter_unpack(path.read_bytes() if path.exists() else b""))
        return sum(entry[0] for entry in entries), sum(entry[1] for entry in entries)

    def _append(self, name: str, data: bytes) -> int:
        """The file's length up to the end of this data."""
        with suppress(FileNotFoundError):
            descriptor = os.open(os.path.join(self.folder, name), APPENDING, 0o600)
            try:
                os.write(descriptor, data)
                return os.lseek(descriptor, 0, os.SEEK_CUR)
            finally:
                os.close(descriptor)
        return 0
