"""The limits on one port's connections."""

import socket
import threading
from contextlib import suppress

from oresund.sim.diagnostics.unsupported import MAX_AGENTS

MAX_UNPROTECTED = 32
MAX_PROTECTED = MAX_AGENTS  # enough for every agent of the running mission
MAX_OPEN = 2 * (MAX_UNPROTECTED + MAX_PROTECTED)  # includes evicted ones still closing


class Connections:
    """Over a limit, the oldest connection is evicted, so idle ones cannot lock an agent out."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._open: set[socket.socket] = set()
        self._unprotected: list[socket.socket] = []
        self._protected: list[socket.socket] = []

    def admit(self, connection: socket.socket) -> bool:
        """Register a new connection. Returns False if too many are open."""
        with self._lock:
            if len(self._open) >= MAX_OPEN:
                return False
            self._open.add(connection)
            _append(self._unprotected, connection, MAX_UNPROTECTED)
            return True

    def protect(self, connection: socket.socket) -> None:
        """Mark a connection as having a mission, so that no new connection evicts it."""
        with self._lock:
            self._unlist(connection)
            _append(self._protected, connection, MAX_PROTECTED)

    def close(self, connection: socket.socket) -> None:
        """Close a connection and free its slot."""
        with self._lock:
            self._unlist(connection)
            self._open.discard(connection)
        connection.close()

    def _unlist(self, connection: socket.socket) -> None:
        for kind in (self._unprotected, self._protected):
            if connection in kind:
                kind.remove(connection)


def _append(kind: list[socket.socket], connection: socket.socket, most: int) -> None:
    kind.append(connection)
    if len(kind) > most:
        with suppress(OSError):
            kind.pop(0).shutdown(socket.SHUT_RDWR)  # which wakes its thread, to close it
