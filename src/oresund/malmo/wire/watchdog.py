"""Publishes a process's oldest unfinished job in shared memory, for the supervisor's watchdog."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from ctypes import c_int64
from itertools import count

from numba.core import event

NO_JOB = 0


class JobTracker(event.Listener):  # type: ignore[misc]
    """Numbers each job, and keeps the lowest unfinished number in `oldest`."""

    def __init__(self, oldest: c_int64) -> None:
        self._oldest, self._lock = oldest, threading.Lock()
        self._numbers, self._compilations = count(NO_JOB + 1), 0
        self._unfinished: set[int] = set()
        self._publish()

    @contextmanager
    def job(self) -> Iterator[None]:
        """Wrap work whose duration a client controls."""
        with self._lock:
            self._unfinished.add(number := next(self._numbers))
            self._publish()
        try:
            yield
        finally:
            with self._lock:
                self._unfinished.remove(number)
                self._publish()

    @contextmanager
    def ignoring_compilation(self) -> Iterator[None]:
        """Report no job while Numba compiles, or a slow machine would never finish a kernel."""
        with event.install_listener("numba:compiler_lock", self):
            yield

    def on_start(self, _: object) -> None:
        self._count_compilations(1)

    def on_end(self, _: object) -> None:
        self._count_compilations(-1)

    def _count_compilations(self, change: int) -> None:
        with self._lock:
            self._compilations += change
            self._publish()

    def _publish(self) -> None:
        jobs = () if self._compilations else self._unfinished
        self._oldest.value = min(jobs, default=NO_JOB)
