"""The limits on one port's connections."""

import socket
import threading
from contextlib import suppress

from oresund.sim.diagnostics.unsupported import MOST_AGENTS

MOST_NEWCOMERS = 32
MOST_FAVOURED = MOST_AGENTS  # so that those of the mission under way are always among them
MOST_OPEN = 2 * (MOST_NEWCOMERS + MOST_FAVOURED)  # with those whose threads are yet to finish


class Connections:
    """One too many displaces the oldest of its kind, so idle ones cannot keep an agent out."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._open: set[socket.socket] = set()
        self._newcomers: list[socket.socket] = []
        self._favoured: list[socket.socket] = []

    def admit(self, connection: socket.socket) -> bool:
        """False if there is no room for it."""
        with self._lock:
            if len(self._open) >= MOST_OPEN:
                return False
            self._open.add(connection)
            _append(self._newcomers, connection, MOST_NEWCOMERS)
            return True

    def favour(self, connection: socket.socket) -> None:
        """It has a mission, so no newcomer displaces it."""
        with self._lock:
            self._unlist(connection)
            _append(self._favoured, connection, MOST_FAVOURED)

    def close(self, connection: socket.socket) -> None:
        """And give up its room."""
        with self._lock:
            self._unlist(connection)
            self._open.discard(connection)
        connection.close()

    def _unlist(self, connection: socket.socket) -> None:
        for kind in (self._newcomers, self._favoured):
            if connection in kind:
                kind.remove(connection)


def _append(kind: list[socket.socket], connection: socket.socket, most: int) -> None:
    kind.append(connection)
    if len(kind) > most:
        with suppress(OSError):
            kind.pop(0).shutdown(socket.SHUT_RDWR)  # which wakes its thread, to close it
