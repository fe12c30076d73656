"""The interfaces between an agent and a game, whether that is simulated or real."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import Any, Protocol

from oresund.malmo.messages import Address, MissionEnded, MissionInit
from oresund.malmo.timestamped import (
    FrameFormat,
    TimestampedReward,
    TimestampedString,
    TimestampedVideoFrame,
)


class Listener:
    """Receives what a game sends one agent during one mission. This one ignores it all."""

    @property
    def wants_every_observation(self) -> bool:
        """If not, a game may send only the latest, with a count of those that it stands for."""
        return False

    @property
    def wants_every_frame(self) -> bool:
        """Likewise."""
        return False

    def begin(self, init: MissionInit, message: TimestampedString) -> None:
        """From now on commands are heard."""

    def observe(self, observation: TimestampedString, count: int = 1) -> None:
        """Malmo's JSON."""

    def see(self, frame: TimestampedVideoFrame, count: int = 1) -> None:
        """A frame of any kind."""

    def reward(self, reward: TimestampedReward) -> None:
        """One tick's. The last comes with the end."""

    def complain(self, error: TimestampedString) -> None:
        """Something has gone wrong that does not end the mission."""

    def end(self, ended: MissionEnded, message: TimestampedString) -> None:
        """Nothing follows this."""


class Link(Protocol):
    """An agent's hold on a mission that a game has accepted."""

    def refresh(self) -> None:
        """Bring the listener up to date."""

    def send(self, command: str) -> bool:
        """Pass on one line. False if the mission is not running."""

    def next_tick(self) -> int | None:
        """When there will next be news, if that is known."""

    def close(self) -> None:
        """Walk away."""


class Place(Link, Protocol):
    """A `Link` to a simulated world, with what a server needs besides."""

    @property
    def server(self) -> Address:
        """The client that opened the world."""

    @property
    def experiment(self) -> str: ...

    @property
    def ticks(self) -> int: ...

    @property
    def is_running(self) -> bool: ...

    @property
    def lock(self) -> AbstractContextManager[Any]:
        """While it is held, the listener hears nothing from other threads."""

    def is_taken(self) -> bool:
        """Whether the mission is yet to end."""

    def drive(self) -> None:
        """Hear that a thread means to wake for every tick."""

    def close(self, description: str = ...) -> None:
        """Walk away, with this as the reason for quitting."""


class Client(Protocol):
    """One instance of Minecraft: Malmo's word. It plays one role in one mission at a time."""

    @property
    def address(self) -> Address: ...

    def reserve(self, experiment: str) -> bool:
        """Have it turn other experiments away for a while. False if it is not to be had."""

    def cancel(self) -> None:
        """Undo `reserve`."""

    def find_server(self, experiment: str) -> Address | None:
        """The world that it has opened for this experiment. Raises if that is not ready yet."""

    def start(
        self, init: MissionInit, formats: Sequence[FrameFormat], listener: Listener
    ) -> Link | None:
        """None if it is not to be had. Raises if it will not play this mission."""

    def kill(self) -> bool:
        """Have it shut down, so that a fresh one takes its place."""
