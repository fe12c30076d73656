"""A seat in a world that another port's process runs.

The guest connects to that port and calls the seat's methods by name. Each reply is a pickle, which
only the guest reads, and only from a port of its own server.
"""

import pickle
import re
import socket
import threading
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Any, BinaryIO, NamedTuple

from oresund.errors import OresundError
from oresund.malmo.clock import SECOND, Clock
from oresund.malmo.enums import FrameType
from oresund.malmo.interfaces import Listener
from oresund.malmo.messages import ABORTED, LOOPBACK, UNRESPONSIVE, MissionEnded, MissionInit
from oresund.malmo.simulated.session import LONGEST_STALL, Seat
from oresund.malmo.timestamped import TimestampedReward, TimestampedString, TimestampedVideoFrame
from oresund.malmo.wire import framing
from oresund.mission.document import MOST_BYTES

if TYPE_CHECKING:
    from oresund.malmo.wire.instance import Instance

GREETING = b"<OresundGuest/>"
ANY_HOST = "0.0.0.0"
LONGEST_REPLY = 2**32 - 1  # bytes: all that a length can say
LONGEST_CALL = 4 * MOST_BYTES  # bytes: decoding can make three of each that an agent has sent
_TERMS = re.compile(r"([0-9]{1,9}) ([01]) (.*)", re.DOTALL)  # see `GuestSeat.join`

Call = tuple[str, tuple[Any, ...]]  # the name of a method of `Listener`, and its arguments


class Reply(NamedTuple):
    """What a seat's method gave, what its listener has heard since the last, and its state."""

    result: Any = None
    error: str = ""
    heard: tuple[Call, ...] = ()
    ticks: int = 0
    is_running: bool = False
    until_next_tick: int = 0  # nanoseconds


class Mailbox(Listener):
    """The guest's listener in the world's process. Of each kind of frame it keeps the latest."""

    def __init__(self, wants_every_observation: bool) -> None:
        self._wants_every_observation = wants_every_observation
        self._calls: list[Call] = []
        self._frames: dict[FrameType, Call] = {}

    @property
    def wants_every_observation(self) -> bool:
        return self._wants_every_observation

    def begin(self, init: MissionInit, message: TimestampedString) -> None:
        self._calls.append(("begin", (message.time,)))

    def observe(self, observation: TimestampedString, count: int = 1) -> None:
        self._calls.append(("observe", (observation, count)))

    def see(self, frame: TimestampedVideoFrame, count: int = 1) -> None:
        self._frames[frame.format.kind] = "see", (frame, count)

    def reward(self, reward: TimestampedReward) -> None:
        self._calls.append(("reward", (reward,)))

    def end(self, ended: MissionEnded, message: TimestampedString) -> None:
        self._calls += [*self._frames.values(), ("end", (ended, message))]
        self._frames = {}

    def take(self) -> tuple[Call, ...]:
        """The caller holds the seat's lock."""
        calls, self._calls, self._frames = (*self._calls, *self._frames.values()), [], {}
        return calls


class GuestConnection:
    """The world's end of a guest's connection, from its greeting on."""

    def __init__(self, connection: socket.socket, stream: BinaryIO, instance: "Instance") -> None:
        self._socket, self._stream, self._instance = connection, stream, instance

    def talk(self) -> None:
        """Until the guest hangs up, as it does once it has heard the end."""
        if not (terms := _TERMS.fullmatch(self._read(MOST_BYTES))):
            raise framing.ProtocolError("a guest must name its role and its experiment.")
        instance, mailbox = self._instance, Mailbox(terms[2] == "1")
        init = MissionInit(mission="", role=int(terms[1]), experiment=terms[3])
        init.server = instance.client.address
        with instance.work.piece(), instance.lock:
            seat = instance.own_seat_for(init, mailbox)
        if seat:
            try:
                self._attend(seat, mailbox)
            finally:
                instance.part_with(seat)

    def _attend(self, seat: Seat, mailbox: Mailbox) -> None:
        self._instance.connections.favour(self._socket)
        self._socket.settimeout(None)
        reply = framing.OK.encode()
        while True:
            self._socket.sendall(framing.framed(reply))
            request = self._read(LONGEST_CALL)
            with self._instance.work.piece():
                reply = _answer(seat, mailbox, request)

    def _read(self, limit: int) -> str:
        return framing.decoded(framing.read_message(self._stream, limit))


def _answer(seat: Seat, mailbox: Mailbox, request: str) -> bytes:
    """Call the method that a guest names. Pickling draws the frames."""
    methods: dict[str, Callable[[str], Any]] = {
        "refresh": lambda _: seat.refresh(),
        "drive": lambda _: seat.drive(),
        "send": seat.send,
        "close": seat.close,
    }
    name, _, argument = request.partition(" ")
    if name == "check":
        if seat.is_taken():  # whoever asks must not be held up by a long tick
            return pickle.dumps(_state_of(seat))
        name = "refresh"
    if name not in methods:
        raise framing.ProtocolError(f"unknown request {request[:80]!r}.")
    try:
        result, error = methods[name](argument), ""
    except OresundError as problem:
        result, error = None, str(problem)
    with seat.lock:
        reply = _state_of(seat)._replace(result=result, error=error, heard=mailbox.take())
    return pickle.dumps(reply)


def _state_of(seat: Seat) -> Reply:
    wait = (seat.next_tick() or 0) - seat.session.clock.now()
    return Reply(ticks=seat.ticks, is_running=seat.is_running, until_next_tick=wait)


class GuestSeat:
    """A `Place`. If the world's process is lost, its mission is broken off."""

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
        """Whether the world awaited this role."""
        terms = f"{self._init.role} {self._listener.wants_every_observation:d} {self.experiment}"
        self._socket.settimeout(framing.LONGEST_STALL)
        with suppress(OSError):
            self._socket.sendall(framing.framed(GREETING, terms))
            if framing.read_message(self._stream, LONGEST_REPLY) == framing.OK.encode():
                self._socket.settimeout(None)  # the other process's work is limited
                return True
        self._hang_up()
        return False

    def is_taken(self) -> bool:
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
            for call in reply.heard:
                self._deliver(*call)
        if reply.error:
            raise OresundError(reply.error)
        return reply.result

    def _deliver(self, name: str, arguments: tuple[Any, ...]) -> None:
        if name == "begin":  # the world's process has never seen this agent's request
            arguments = self._init, TimestampedString(arguments[0], self._init.to_xml())
        getattr(self._listener, name)(*arguments)
        if name == "end":
            self._hang_up()

    def _lost(self) -> Reply:
        ended = MissionEnded(status=ABORTED, description=f"the game at {self.server} has stopped.")
        message = TimestampedString(self._clock.now(), ended.to_xml())
        return Reply(heard=(("end", (ended, message)),), ticks=self.ticks)

    def _hang_up(self) -> None:
        self._is_over = True
        self._stream.close()
        self._socket.close()
