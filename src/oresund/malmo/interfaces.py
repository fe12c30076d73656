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
    """Receives what a game sends one agent during one mission. The base class ignores it all."""

    @property
    def wants_every_observation(self) -> bool:
        """If False, a game may send only the latest, with a count of how many there were."""
        return False

    @property
    def wants_every_frame(self) -> bool:
        """Like `wants_every_observation`, for video frames."""
        return False

    def on_begin(self, init: MissionInit, message: TimestampedString) -> None:
        """The mission has begun, and commands are now accepted."""

    def on_observation(self, observation: TimestampedString, count: int = 1) -> None:
        """An observation has arrived, as Malmo's JSON."""

    def on_frame(self, frame: TimestampedVideoFrame, count: int = 1) -> None:
        """A frame of any `FrameType` has arrived."""

    def on_reward(self, reward: TimestampedReward) -> None:
        """One tick's reward has arrived. The last tick's comes with `on_end` instead."""

    def on_error(self, error: TimestampedString) -> None:
        """An error has occurred that does not end the mission."""

    def on_end(self, ended: MissionEnded, message: TimestampedString) -> None:
        """The mission has ended. This is the last call."""


class Link(Protocol):
    """An agent's connection to a mission that a game has accepted."""

    def refresh(self) -> None:
        """Bring the listener up to date."""

    def send(self, command: str) -> bool:
        """Send a command line. Returns False if the mission is not running."""

    def next_tick(self) -> int | None:
        """The time of the next tick, if it is known."""

    def close(self) -> None:
        """Leave the mission."""


class SimulatedLink(Link, Protocol):
    """A `Link` to a simulated world, with the extra members that a server needs."""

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
        """While this lock is held, no other thread calls the listener."""

    def is_active(self) -> bool:
        """Whether the mission has not ended yet."""

    def drive(self) -> None:
        """Declare that a thread will wake for every tick."""

    def close(self, description: str = ...) -> None:
        """Leave the mission, with `description` as the reason for quitting."""


class Client(Protocol):
    """Malmo's term for an instance of Minecraft. It plays one role in one mission at a time."""

    @property
    def address(self) -> Address: ...

    def reserve(self, experiment: str) -> bool:
        """Reserve the client for this experiment for a while. False if it is unavailable."""

    def cancel(self) -> None:
        """Undo `reserve`."""

    def find_server(self, experiment: str) -> Address | None:
        """The address of its world for this experiment. Raises if that is not ready yet."""

    def start(
        self, init: MissionInit, formats: Sequence[FrameFormat], listener: Listener
    ) -> Link | None:
        """Start a mission. None if the client is unavailable; raises if it refuses."""

    def kill(self) -> bool:
        """Shut the client down, so that a fresh one replaces it."""
