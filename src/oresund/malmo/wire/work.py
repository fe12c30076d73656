"""Showing another process which piece of work this one has been doing for longest."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from ctypes import c_int64
from itertools import count

from numba.core import event

NO_WORK = 0


class Work(event.Listener):  # type: ignore[misc]
    """Numbers each piece, and keeps the lowest number that is unfinished in `oldest`."""

    def __init__(self, oldest: c_int64) -> None:
        self._oldest, self._lock = oldest, threading.Lock()
        self._numbers, self._compilations = count(NO_WORK + 1), 0
        self._unfinished: set[int] = set()
        self._show()

    @contextmanager
    def piece(self) -> Iterator[None]:
        """Surrounds work whose length a client can choose."""
        with self._lock:
            self._unfinished.add(number := next(self._numbers))
            self._show()
        try:
            yield
        finally:
            with self._lock:
                self._unfinished.remove(number)
                self._show()

    @contextmanager
    def excusing_compilation(self) -> Iterator[None]:
        """Or a slow machine would never get to the end of a kernel that it has yet to compile."""
        with event.install_listener("numba:compiler_lock", self):
            yield

    def on_start(self, _: object) -> None:
        self._count_compilations(1)

    def on_end(self, _: object) -> None:
        self._count_compilations(-1)

    def _count_compilations(self, change: int) -> None:
        with self._lock:
            self._compilations += change
            self._show()

    def _show(self) -> None:
        pieces = () if self._compilations else self._unfinished
        self._oldest.value = min(pieces, default=NO_WORK)
