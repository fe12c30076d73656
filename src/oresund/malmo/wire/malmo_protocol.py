"""The server side of Malmo's own protocol: requests as lines, each with one short reply."""

import socket
from contextlib import ExitStack, closing, suppress
from typing import BinaryIO

from oresund.malmo import xml_tree
from oresund.malmo.clock import MILLISECOND
from oresund.malmo.errors import MissionException
from oresund.malmo.matchmaking import RESERVATION_PERIOD
from oresund.malmo.wire import framing
from oresund.malmo.wire.instance import Instance
from oresund.malmo.wire.sender import Sender
from oresund.mission.document import MAX_BYTES

LONGEST_REPLY = 1000  # bytes: Malmo's client takes no more than 1,024


class MalmoConnection:
    """Serves one connection. A mission that is accepted then runs on the same thread."""

    def __init__(self, connection: socket.socket, stream: BinaryIO, instance: Instance) -> None:
        self._socket, self._stream = connection, stream
        self._instance, self._client = instance, instance.client
        self._host, self._peer = connection.getsockname()[0], connection.getpeername()[0]

    def serve(self) -> None:
        while line := self._stream.readline(MAX_BYTES):
            if not line.endswith(b"\n"):
                raise framing.ProtocolError(f"a request is unfinished at {len(line):,} bytes.")
            request = framing.decoded(line).rstrip("\r\n")
            if not request.startswith("MALMO_"):
                return self._take_mission(request)
            with self._instance.jobs.job():
                reply = self._answer(request)
            self._reply(reply)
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
        """Handle a reservation, from a client of any Malmo version."""
        match terms.split(":", 2):
            case [_, milliseconds, experiment] if milliseconds.isdecimal():
                period = min(int(milliseconds[:9]) * MILLISECOND, RESERVATION_PERIOD)
                return framing.OK if self._client.reserve(experiment, period) else framing.BUSY
        return f"{framing.ERROR}a reservation is VERSION:MILLISECONDS:EXPERIMENT"

    def _find_server(self, experiment: str) -> str:
        with suppress(MissionException):
            server = self._client.find_server(experiment)
            return f"{framing.SERVER}{self._host}:{server.port}" if server else framing.NO_SERVER
        return framing.NO_SERVER_YET

    def _take_mission(self, request: str) -> None:
        with ExitStack() as sockets:
            try:
                with self._instance.starting(request, self._socket) as init:
                    if init:
                        sender = Sender(self._host, self._peer, init, self._instance)
                        sockets.enter_context(closing(sender))
                    link = self._client.start(init, (), sender) if init else None
            except (MissionException, xml_tree.MalformedError) as error:
                return self._refuse(str(error))
            except Exception as error:
                return self._refuse(self._instance.report(error))
            with suppress(OSError):  # if the agent has gone, `play` finds that out
                self._reply(framing.OK if link else framing.BUSY)
            if link:
                self._stream.close()
                self._instance.connections.close(self._socket)
                sender.play(link)
        return None

    def _refuse(self, reason: str) -> None:
        self._client.cancel()  # Malmo's client would not, and would then find us busy
        self._reply(f"{framing.ERROR}{reason}")
