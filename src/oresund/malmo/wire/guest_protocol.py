"""The server side of a guest's connection, in the process that runs the world."""

import pickle
import re
import socket
from collections.abc import Callable
from typing import Any, BinaryIO

from oresund.errors import OresundError
from oresund.malmo.enums import FrameType
from oresund.malmo.interfaces import Listener
from oresund.malmo.messages import MissionEnded, MissionInit
from oresund.malmo.simulated.session import LocalLink
from oresund.malmo.timestamped import TimestampedReward, TimestampedString, TimestampedVideoFrame
from oresund.malmo.wire import framing
from oresund.malmo.wire.guests import Call, Reply
from oresund.malmo.wire.instance import Instance
from oresund.mission.document import MAX_BYTES

LONGEST_CALL = 4 * MAX_BYTES  # bytes: decoding can triple what an agent has sent
_JOIN_REQUEST = re.compile(r"([0-9]{1,9}) ([01]) (.*)", re.DOTALL)  # see `GuestLink.join`


class Mailbox(Listener):
    """Buffers a guest's listener calls in the world's process, with only the latest frames."""

    def __init__(self, wants_every_observation: bool) -> None:
        self._wants_every_observation = wants_every_observation
        self._calls: list[Call] = []
        self._frames: dict[FrameType, Call] = {}

    @property
    def wants_every_observation(self) -> bool:
        return self._wants_every_observation

    def on_begin(self, init: MissionInit, message: TimestampedString) -> None:
        self._calls.append(("on_begin", (message.time,)))

    def on_observation(self, observation: TimestampedString, count: int = 1) -> None:
        self._calls.append(("on_observation", (observation, count)))

    def on_frame(self, frame: TimestampedVideoFrame, count: int = 1) -> None:
        self._frames[frame.format.kind] = "on_frame", (frame, count)

    def on_reward(self, reward: TimestampedReward) -> None:
        self._calls.append(("on_reward", (reward,)))

    def on_end(self, ended: MissionEnded, message: TimestampedString) -> None:
        self._calls += [*self._frames.values(), ("on_end", (ended, message))]
        self._frames = {}

    def take(self) -> tuple[Call, ...]:
        """Return and clear the buffered calls. The caller holds the link's lock."""
        calls, self._calls, self._frames = (*self._calls, *self._frames.values()), [], {}
        return calls


class GuestConnection:
    """Serves a guest's connection, after its greeting."""

    def __init__(self, connection: socket.socket, stream: BinaryIO, instance: Instance) -> None:
        self._socket, self._stream, self._instance = connection, stream, instance

    def serve(self) -> None:
        """Answer calls until the guest disconnects, which it does when the mission ends."""
        if not (terms := _JOIN_REQUEST.fullmatch(self._read(MAX_BYTES))):
            raise framing.ProtocolError("a guest must name its role and its experiment.")
        instance, mailbox = self._instance, Mailbox(terms[2] == "1")
        init = MissionInit(mission="", role=int(terms[1]), experiment=terms[3])
        init.server = instance.client.address
        with instance.jobs.job(), instance.lock:
            link = instance.join_own_world(init, mailbox)
        if link:
            try:
                self._answer_calls(link, mailbox)
            finally:
                instance.disconnect(link)

    def _answer_calls(self, link: LocalLink, mailbox: Mailbox) -> None:
        self._instance.connections.protect(self._socket)
        self._socket.settimeout(None)
        reply = framing.OK.encode()
        while True:
            self._socket.sendall(framing.framed(reply))
            request = self._read(LONGEST_CALL)
            with self._instance.jobs.job():
                reply = _answer(link, mailbox, request)

    def _read(self, limit: int) -> str:
        return framing.decoded(framing.read_message(self._stream, limit))


def _answer(link: LocalLink, mailbox: Mailbox, request: str) -> bytes:
    """Call the method that a guest names. Pickling the reply renders its frames."""
    methods: dict[str, Callable[[str], Any]] = {
        "refresh": lambda _: link.refresh(),
        "drive": lambda _: link.drive(),
        "send": link.send,
        "close": link.close,
    }
    name, _, argument = request.partition(" ")
    if name == "check":
        if link.is_active():  # the caller must not be blocked by a long tick
            return pickle.dumps(_state_of(link))
        name = "refresh"
    if name not in methods:
        raise framing.ProtocolError(f"unknown request {request[:80]!r}.")
    try:
        result, error = methods[name](argument), ""
    except OresundError as problem:
        result, error = None, str(problem)
    with link.lock:
        reply = _state_of(link)._replace(result=result, error=error, calls=mailbox.take())
    return pickle.dumps(reply)


def _state_of(link: LocalLink) -> Reply:
    wait = (link.next_tick() or 0) - link.session.clock.now()
    return Reply(ticks=link.ticks, is_running=link.is_running, until_next_tick=wait)
