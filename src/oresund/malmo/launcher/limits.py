"""MERGED: Ending a program that has had all the missions that it is allowed.

Counts that all of a program's processes add to. Each is a file that only grows.
"""

import gc
import io
import os
import signal
import struct
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from multiprocessing import active_children
from pathlib import Path
from typing import NoReturn

ENOUGH = getattr(signal, "SIGUSR2", None)  # how a thread or a child tells the main thread


class Ending:
    """First it raises `SystemExit`, so that `finally` blocks can save the program's work.

    A program that swallows that, or whose other threads go on, is then stopped outright. Either
    way the exit status is 0, and `last_words` are said.
    """

    def __init__(self, main_process: int, last_words: Callable[[], None]) -> None:
        self.has_begun = False
        self._main_process, self._last_words = main_process, last_words
        self._told: set[tuple[int, int]] = set()  # processes and threads
        if ENOUGH and os.getpid() == main_process:
            signal.signal(ENOUGH, lambda *_: self.has_begun or self.begin())

    def begin(self) -> NoReturn:
        """Call this in whichever thread has asked for one mission too many."""
        caller = os.getpid(), threading.get_ident()
        if caller in self._told:
            self.stop()
        self._told.add(caller)
        if caller == (self._main_process, threading.main_thread().ident):
            self.has_begun = True
            threading.Thread(target=self._stop_stragglers, daemon=True).start()
        elif ENOUGH:
            with suppress(ProcessLookupError):
                os.kill(self._main_process, ENOUGH)
        sys.exit(0)

    def _stop_stragglers(self) -> None:
        main = threading.main_thread()
        main.join()
        if active_children() or any(
            not (each.daemon or each is main) for each in threading.enumerate()
        ):
            self.stop()

    def stop(self) -> NoReturn:
        """Leave now, with what has been written to files safely in them."""
        for child in active_children():
            child.terminate()
        self._last_words()
        for each in gc.get_objects():
            if issubclass(type(each), io.TextIOWrapper | io.BufferedWriter | io.BufferedRandom):
                with suppress(OSError, ValueError):
                    each.flush()
        os._exit(0)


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
