"""The simulated Minecraft instance behind one port: the state that its connections share."""

import threading
import time
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from socket import socket
from typing import NamedTuple

from oresund.errors import OresundError
from oresund.malmo import xml_tree
from oresund.malmo.clock import Clock
from oresund.malmo.interfaces import Listener, SimulatedLink
from oresund.malmo.messages import UNRESPONSIVE, Address, MissionInit
from oresund.malmo.simulated.pool import SimulatedClients
from oresund.malmo.wire.connections import Connections
from oresund.malmo.wire.guests import GuestLink
from oresund.malmo.wire.watchdog import JobTracker
from oresund.terminal import one_line

START_LOCK_TIMEOUT = 1.0  # seconds for which a mission waits while another is read
MAX_NOTES, NOTES_PERIOD = 60, 60.0  # seconds
LONGEST_NOTE = 1000  # characters
SEED_BITS_PER_PORT = 96  # above the bits used by the seed and the count of games


class Realism(NamedTuple):
    """Malmo's delays, which the simulator omits by default."""

    lag: int = 0  # ticks by which commands are late
    lag_jitter: int = 0  # the most that is added to that, at random
    turn_jitter: bool = False


class Options(NamedTuple):
    """The server's options, which apply to every port."""

    seed: int | None = None
    saves: Path | None = None
    realism: Realism = Realism()


class Instance(SimulatedClients):
    """A pool of one client, which can also join the worlds at the server's other `addresses`."""

    def __init__(
        self,
        address: Address,
        addresses: Sequence[Address],
        options: Options,
        jobs: JobTracker,
        tell: Callable[[str], None],
    ) -> None:
        seed, saves, realism = options
        super().__init__(
            Clock(),
            None if seed is None else seed + (addresses.index(address) << SEED_BITS_PER_PORT),
            tell=_MessageLimiter(tell).tell,
            opens_saves=bool(saves),
            saves=saves,
            **realism._asdict(),
        )
        self.client, self.jobs, self.connections = self.client_at(address), jobs, Connections()
        self._others, self._starting = set(addresses) - {address}, threading.Lock()

    def join_world(self, init: MissionInit, listener: Listener) -> SimulatedLink | None:
        if init.server in self._others:
            with suppress(OSError):
                if (link := GuestLink(init, listener, self.clock)).join():
                    return link
        return None

    @contextmanager
    def starting(self, request: str, connection: socket) -> Iterator[MissionInit | None]:
        """Wrap a mission's start. A busy client yields None, without parsing the request."""
        with self.jobs.job():
            if not (self.client.is_idle() and self._starting.acquire(timeout=START_LOCK_TIMEOUT)):
                yield None
                return
            try:
                yield self._read_request(request, connection) if self.client.is_idle() else None
            finally:
                self._starting.release()

    def _read_request(self, request: str, connection: socket) -> MissionInit:
        self.connections.protect(connection)
        return self.client.parse_init(xml_tree.read(request).need("MissionInit"))

    def disconnect(self, link: SimulatedLink, description: str = UNRESPONSIVE) -> None:
        """Close the link of an agent that has gone. The ticks that are due are run first."""
        with self.jobs.job():
            link.close(description)

    def report(self, error: Exception) -> str:
        """Tell the user why a game has failed, and return the same message for its agent."""
        if isinstance(error, OresundError):
            problem = str(error)
        else:
            self.forget_worlds()  # which may be half changed, or what has filled the memory
            problem = f"the game at {self.client.address} has failed: {_cause_of(error)}"
        self.tell(problem)
        return problem


def _cause_of(error: Exception) -> str:
    if isinstance(error, MemoryError):
        return "it has run out of memory. Ask for fewer blocks, entities, cells or pixels."
    place = traceback.extract_tb(error.__traceback__)[-1]
    return f"{error!r} at {Path(place.filename).name}:{place.lineno}. This is a fault in Oresund."


class _MessageLimiter:
    """Limits and sanitises messages, since clients control their number and some of their text."""

    def __init__(self, tell: Callable[[str], None]) -> None:
        self._tell, self._since, self._count = tell, time.monotonic(), 0

    def tell(self, note: str) -> None:
        if time.monotonic() - self._since > NOTES_PERIOD:
            self._since, self._count = time.monotonic(), 0
        self._count += 1
        if self._count <= MAX_NOTES:
            self._tell(one_line(note[:LONGEST_NOTE]))
        elif self._count == MAX_NOTES + 1:
            self._tell("a port has too many notes: the rest of this minute's are left out.")
