"""Standing in for Minecraft. Each port is one client, and each connection has its own thread."""

import selectors
import socket
import threading
from collections.abc import Callable, Iterable
from contextlib import ExitStack, closing, suppress
from io import BufferedReader
from pathlib import Path
from typing import NamedTuple

from oresund.errors import OresundError
from oresund.malmo import tree
from oresund.malmo.clock import MILLISECOND, Clock
from oresund.malmo.errors import MissionException
from oresund.malmo.matchmaking import RESERVATION
from oresund.malmo.messages import Address, MissionInit
from oresund.malmo.simulated.hall import Hall, StandIn
from oresund.malmo.wire import framing
from oresund.malmo.wire.env_protocol import EnvConnection
from oresund.malmo.wire.sender import Sender
from oresund.mission.document import MOST_BYTES

MOST_CONNECTIONS = 1024
REQUEST_TIME = 10.0  # seconds for which a peer may be silent before it has a mission
LONGEST_REPLY = 1000  # bytes: Malmo's client takes no more than 1,024
STOPPING_TIME = 0.1  # seconds


class Realism(NamedTuple):
    """Malmo's delays, which the simulator leaves out unless it is asked."""

    lag: int = 0  # ticks by which commands are late
    lag_jitter: int = 0  # the most that is added to that, at random
    turn_jitter: bool = False


class Server:
    """It listens as soon as it is made; port 0 is any free one. `tell` gets notes."""

    def __init__(
        self,
        host: str,
        ports: Iterable[int],
        *,
        tell: Callable[[str], None],
        seed: int | None = None,
        saves: Path | None = None,
        realism: Realism = Realism(),  # noqa: B008
    ) -> None:
        self._hall = Hall(
            Clock(), seed, tell=tell, opens_saves=bool(saves), saves=saves, **realism._asdict()
        )
        self._room = threading.BoundedSemaphore(MOST_CONNECTIONS)
        self._stopping = threading.Event()
        with ExitStack() as sockets:
            self._sockets = [sockets.enter_context(_listen(host, port)) for port in ports]
            self._closing = sockets.pop_all()
        self.addresses = [Address(*each.getsockname()) for each in self._sockets]

    def serve(self) -> None:
        """Until `stop`."""
        with self._closing, closing(self._hall), selectors.DefaultSelector() as selector:
            for listening, address in zip(self._sockets, self.addresses, strict=True):
                client = self._hall.client_at(address)
                selector.register(listening, selectors.EVENT_READ, (listening, client))
            while not self._stopping.is_set():
                for key, _ in selector.select(STOPPING_TIME):
                    self._accept(*key.data)

    def stop(self) -> None:
        """From another thread."""
        self._stopping.set()

    def _accept(self, listening: socket.socket, client: StandIn) -> None:
        with suppress(OSError):
            connection, _ = listening.accept()
            if self._room.acquire(blocking=False):
                threading.Thread(target=self._talk, args=(connection, client), daemon=True).start()
            else:
                connection.close()

    def _talk(self, connection: socket.socket, client: StandIn) -> None:
        try:
            with connection, connection.makefile("rb") as stream:
                framing.tuned(connection).settimeout(REQUEST_TIME)
                # MalmoEnv begins with a small length, and Malmo's own protocol with text.
                kind = EnvConnection if stream.peek(1).startswith(b"\0") else MalmoConnection
                kind(connection, stream, client, self._hall).talk()
        except (framing.ProtocolError, tree.MalformedError, TimeoutError) as error:
            self._hall.tell(f"dropped a connection to {client.address}: {error}")
        except OSError:
            pass  # the peer has gone, as every peer does in the end
        finally:
            self._room.release()


def _listen(host: str, port: int) -> socket.socket:
    try:
        listening = socket.create_server((host, port))
    except OSError as error:
        reason = (error.strerror or str(error)).partition(" (while")[0]
        raise OresundError(
            f"cannot listen on {host}:{port}: {reason}. Choose another --port or --host."
        ) from None
    listening.setblocking(False)
    return listening


class MalmoConnection:
    """Requests in Malmo's own protocol. An accepted mission takes over the thread."""

    def __init__(
        self, connection: socket.socket, stream: BufferedReader, client: StandIn, hall: Hall
    ) -> None:
        self._socket, self._stream, self._client, self._hall = connection, stream, client, hall
        self._here, self._peer = connection.getsockname()[0], connection.getpeername()[0]

    def talk(self) -> None:
        while line := self._stream.readline(MOST_BYTES):
            if not line.endswith(b"\n"):
                raise framing.ProtocolError(f"a request is unfinished at {len(line):,} bytes.")
            request = framing.decoded(line).rstrip("\r\n")
            if not request.startswith("MALMO_"):
                return self._take_mission(request)
            self._reply(self._answer(request))
        return None

    def _reply(self, text: str) -> None:
        self._socket.sendall(framing.framed(text.encode()[:LONGEST_REPLY]))

    def _answer(self, request: str) -> str:
        if request.startswith(framing.RESERVE):
            return self._reserve(request.removeprefix(framing.RESERVE))
        if request.startswith(framing.FIND_SERVER):
            return self._find_server(request.removeprefix(framing.FIND_SERVER))
        if request == framing.CANCEL:
            self._client.cancel()
            return framing.OK
        if request != framing.KILL:
            return f"{framing.ERROR}unknown request {request[:80]!r}"
        with suppress(MissionException):
            self._client.kill()
            return framing.OK
        return framing.BUSY

    def _reserve(self, terms: str) -> str:
        """A client of any version is served."""
        match terms.split(":", 2):
            case [_, milliseconds, experiment] if milliseconds.isdecimal():
                period = min(int(milliseconds[:9]) * MILLISECOND, RESERVATION)
                return framing.OK if self._client.reserve(experiment, period) else framing.BUSY
        return f"{framing.ERROR}a reservation is VERSION:MILLISECONDS:EXPERIMENT"

    def _find_server(self, experiment: str) -> str:
        with suppress(MissionException):
            server = self._client.find_server(experiment)
            return f"{framing.SERVER}{self._here}:{server.port}" if server else framing.NO_SERVER
        return framing.NO_SERVER_YET

    def _take_mission(self, request: str) -> None:
        try:
            init = self._client.localised(tree.read(request).need("MissionInit"))
            with closing(Sender(self._here, self._peer, init, self._hall.clock)) as sender:
                self._play(init, sender)
        except (MissionException, tree.MalformedError) as error:
            self._client.cancel()  # Malmo's client would not, and would then find us busy
            self._reply(f"{framing.ERROR}{error}")

    def _play(self, init: MissionInit, sender: Sender) -> None:
        seat = self._client.start(init, (), sender)
        with suppress(OSError):  # if the agent has gone, `play` finds that out and frees the seat
            self._reply(framing.OK if seat else framing.BUSY)
        if seat:
            self._stream.close()
            self._socket.close()
            sender.play(seat, self._hall.tell)
