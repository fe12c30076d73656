"""The client of a real game. Each request has its own connection, and one short reply."""

import re
import socket
from collections.abc import Sequence
from contextlib import suppress

from oresund.malmo.backend import Backend
from oresund.malmo.clock import MILLISECOND, Clock
from oresund.malmo.enums import MissionErrorCode
from oresund.malmo.errors import MissionException, say_once
from oresund.malmo.interfaces import Client, Listener
from oresund.malmo.matchmaking import RESERVATION_PERIOD, busy, warming_up
from oresund.malmo.messages import VERSION, Address, MissionInit
from oresund.malmo.timestamped import FrameFormat
from oresund.malmo.wire import framing
from oresund.malmo.wire.receiver import Receiver

LONGEST_REPLY = 2**16  # bytes
REPLY_TIME, STARTING_TIME = 5.0, 60.0  # seconds; a game may read a whole mission before it answers
_OTHER_VERSION = re.compile(rf"MALMOERRORVERSIONMISMATCH.*expected (?:{framing.RESERVE})?([\d.]+)")


class RemoteClient:
    """A `Client` over TCP. A game requires its own Malmo version, so we claim the one it names."""

    def __init__(self, address: Address, clock: Clock) -> None:
        self.address, self._clock, self._version = address, clock, VERSION

    def reserve(self, experiment: str) -> bool:
        period = RESERVATION_PERIOD // MILLISECOND
        reply = self._ask(f"{framing.RESERVE}{self._version}:{period}:{experiment}")
        if self._adopt_version(reply):
            reply = self._ask(f"{framing.RESERVE}{self._version}:{period}:{experiment}")
        return reply.startswith(framing.OK)

    def cancel(self) -> None:
        self._ask(framing.CANCEL)

    def find_server(self, experiment: str) -> Address | None:
        reply = self._ask(framing.FIND_SERVER + experiment)
        if reply == framing.NO_SERVER_YET:
            raise warming_up()
        if found := re.fullmatch(rf"{framing.SERVER}([^:]*):([0-9]{{1,5}})\s*", reply):
            return Address(found[1], int(found[2]))
        if reply.startswith(framing.SERVER):
            raise MissionException(f"{self.address} gave a malformed reply: {reply[:80]!r}.")
        return None

    def start(
        self, init: MissionInit, formats: Sequence[FrameFormat], listener: Listener
    ) -> Receiver | None:
        reply, receiver = self._offer(init, formats, listener)
        if self._adopt_version(reply):
            reply, receiver = self._offer(init, formats, listener)
        if reply.startswith(framing.ERROR):
            refusal = f"{self.address} refuses the mission: {reply.removeprefix(framing.ERROR)}"
            say_once(refusal)
            raise MissionException(refusal)
        return receiver

    def _offer(
        self, init: MissionInit, formats: Sequence[FrameFormat], listener: Listener
    ) -> tuple[str, Receiver | None]:
        with suppress(OSError), framing.connect(*self.address) as connection:
            local_host, game_host = connection.getsockname()[0], connection.getpeername()[0]
            receiver, reply = Receiver(local_host, game_host, formats, listener, self._clock), ""
            try:
                init.agent_ports, init.version = receiver.ports, self._version
                reply = _exchange(connection, init.to_xml(), STARTING_TIME)
            finally:
                if reply != framing.OK:
                    receiver.release()
            return reply, receiver.start() if reply == framing.OK else None
        return "", None

    def kill(self) -> bool:
        reply = self._ask(framing.KILL)
        if reply == framing.BUSY:
            raise busy(self.address)
        if reply == framing.NOT_KILLABLE:
            raise MissionException(
                f"the client at {self.address} was not launched with -replaceable.",
                MissionErrorCode.MISSION_CAN_NOT_KILL_IRREPLACEABLE_CLIENT,
            )
        return reply == framing.OK

    def _ask(self, request: str) -> str:
        """Send a request and return the reply, or "" if there is no valid one."""
        with suppress(OSError), framing.connect(*self.address) as connection:
            return _exchange(connection, request, REPLY_TIME)
        return ""

    def _adopt_version(self, reply: str) -> bool:
        if found := _OTHER_VERSION.match(reply):
            self._version = found[1]
        return bool(found)


class RemoteBackend(Backend):
    """Plays in real games: `games` if any are given, and otherwise the program's own pool."""

    def __init__(self, clock: Clock, games: Sequence[Address] = ()) -> None:
        super().__init__(clock)
        self._games = games

    def clients(self, pool: Sequence[Address]) -> list[Client]:
        return [RemoteClient(address, self.clock) for address in self._games or pool]

    def client_at(self, address: Address) -> Client | None:
        return next((e for e in self.clients([address]) if e.address.port == address.port), None)


def _exchange(connection: socket.socket, request: str, seconds: float) -> str:
    connection.settimeout(seconds)
    connection.sendall(request.replace("\n", "").encode() + b"\n")
    with connection.makefile("rb") as stream:
        return framing.decoded(framing.read_message(stream, LONGEST_REPLY))
