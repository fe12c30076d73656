"""A guest: an agent's link to a world that another port's process runs.

The guest connects to that port and calls its link's methods by name (see `guest_protocol`). Each
reply is a pickle, which only the guest reads, and only from a port of its own server.
"""

import pickle
import socket
import threading
from contextlib import AbstractContextManager, suppress
from dataclasses import replace
from typing import Any, BinaryIO, NamedTuple

from oresund.errors import OresundError
from oresund.malmo.clock import SECOND, Clock
from oresund.malmo.interfaces import Listener
from oresund.malmo.messages import ABORTED, LOOPBACK, UNRESPONSIVE, MissionEnded, MissionInit
from oresund.malmo.simulated.session import LONGEST_STALL
from oresund.malmo.timestamped import TimestampedString
from oresund.malmo.wire import framing

GREETING = b"<OresundGuest/>"
ANY_HOST = "0.0.0.0"
LONGEST_REPLY = 2**32 - 1  # bytes: the most that a length prefix can hold

Call = tuple[str, tuple[Any, ...]]  # the name of a method of `Listener`, and its arguments


class Reply(NamedTuple):
    """A remote call's result, the listener calls since the last reply, and the link's state."""

    result: Any = None
    error: str = ""
    calls: tuple[Call, ...] = ()
    ticks: int = 0
    is_running: bool = False
    until_next_tick: int = 0  # nanoseconds


class GuestLink:
    """A `SimulatedLink` to another process. If that process dies, the mission is aborted."""

    def __init__(self, init: MissionInit, listener: Listener, clock: Clock) -> None:
        assert init.server
        self.server, self.experiment = init.server, init.experiment
        self._lock = threading.RLock()
        self._init, self._listener, self._clock = replace(init), listener, clock
        self.ticks, self.is_running, self._is_over, self._due = 0, False, False, 0
        host, port = init.server
        self._socket: socket.socket = framing.connect(LOOPBACK if host == ANY_HOST else host, port)
        self._stream: BinaryIO = self._socket.makefile("rb")

    @property
    def lock(self) -> AbstractContextManager[Any]:
        return self._lock

    def join(self) -> bool:
        """Ask to join. Returns whether the world was waiting for this role."""
        terms = f"{self._init.role} {self._listener.wants_every_observation:d} {self.experiment}"
        self._socket.settimeout(framing.LONGEST_STALL)
        with suppress(OSError):
            self._socket.sendall(framing.framed(GREETING, terms))
            if framing.read_message(self._stream, LONGEST_REPLY) == framing.OK.encode():
                self._socket.settimeout(None)  # the other process's work is limited
                return True
        self._close_socket()
        return False

    def is_active(self) -> bool:
        if self._lock.acquire(timeout=LONGEST_STALL / SECOND):
            try:
                self._call("check")
            finally:
                self._lock.release()
        return not self._is_over

    def drive(self) -> None:
        self._call("drive")

    def refresh(self) -> None:
        self._call("refresh")

    def send(self, command: str) -> bool:
        return bool(self._call(f"send {command}"))

    def next_tick(self) -> int | None:
        return self._due if self.is_running else None

    def close(self, description: str = UNRESPONSIVE) -> None:
        self._call(f"close {description}")

    def _call(self, request: str) -> Any:
        with self._lock:
            if self._is_over:
                return None
            try:
                self._socket.sendall(framing.framed(request))
                reply: Reply = pickle.loads(framing.read_message(self._stream, LONGEST_REPLY))
            except OSError:
                reply = self._lost()
            self.ticks, self.is_running = reply.ticks, reply.is_running
            self._due = self._clock.now() + reply.until_next_tick
            for call in reply.calls:
                self._deliver(*call)
        if reply.error:
            raise OresundError(reply.error)
        return reply.result

    def _deliver(self, name: str, arguments: tuple[Any, ...]) -> None:
        if name == "on_begin":  # the world's process has never seen this agent's request
            arguments = self._init, TimestampedString(arguments[0], self._init.to_xml())
        getattr(self._listener, name)(*arguments)
        if name == "on_end":
            self._close_socket()

    def _lost(self) -> Reply:
        ended = MissionEnded(status=ABORTED, description=f"the game at {self.server} has stopped.")
        message = TimestampedString(self._clock.now(), ended.to_xml())
        return Reply(calls=(("on_end", (ended, message)),), ticks=self.ticks)

    def _close_socket(self) -> None:
        self._is_over = True
        self._stream.close()
        self._socket.close()
