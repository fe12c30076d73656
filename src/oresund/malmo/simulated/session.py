"""One mission in progress: its ticks, by a clock, and what each agent is sent."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace

from oresund.errors import OresundError
from oresund.malmo.clock import MILLISECOND, SECOND, Clock
from oresund.malmo.interfaces import Listener
from oresund.malmo.messages import (
    ABORTED,
    DIED,
    UNRESPONSIVE,
    Address,
    MissionEnded,
    MissionInit,
    VideoData,
)
from oresund.malmo.simulated.video import FrameCache, Shot, producers_of
from oresund.malmo.timestamped import TimestampedReward, TimestampedString, TimestampedVideoFrame
from oresund.mission import Mission
from oresund.sim.live import MissionRun

LONGEST_STALL = 250 * MILLISECOND  # work of ours that takes longer, as compiling does, is no time
LONGEST_BURST = 20 * MILLISECOND


class Session:
    """It begins when every role has a seat, and ends for all of them together, as in Malmo."""

    def __init__(
        self,
        match: MissionRun,
        mission: Mission,
        server: Address,
        experiment: str,
        clock: Clock,
        tally: Callable[[int], None],
    ) -> None:
        self.match, self.mission, self.server, self.experiment = match, mission, server, experiment
        self.lock = threading.RLock()
        self.period = mission.mod_settings.ms_per_tick * MILLISECOND
        self.time = 0  # of the latest tick
        self.is_running = self.is_over = False
        self.is_driven = False  # a thread means to wake for every tick
        self.projector = FrameCache(match, self.lock)
        self.clock, self._tally = clock, tally
        self._seats: list[Seat] = []
        self._is_ticking = False  # the garbage collector can close a seat in the middle of a tick

    def awaits(self, role: int) -> bool:
        """Whether this role has yet to join."""
        taken = any(seat.role == role for seat in self._seats)
        return not (self.is_over or taken) and 0 <= role < len(self.mission.agents)

    def admit(self, init: MissionInit, listener: Listener) -> "Seat":
        """Seat an agent. The last to come starts the clock."""
        with self.lock:
            self._seats.append(seat := Seat(self, replace(init, server=self.server), listener))
            if len(self._seats) == len(self.mission.agents):
                self.is_running, self.time = True, self.clock.now()
                for each in self._seats:
                    each.begin()
            return seat

    def catch_up(self) -> None:
        """Run the ticks that are due. The caller holds the lock."""
        now = self.clock.now()
        if not self.is_running or self.time + self.period > now or self._is_ticking:
            return
        if self.is_driven:  # so it is we who are late, and a burst of ticks would be unanswerable
            self.time = max(self.time, now - self.period - LONGEST_BURST)
        self._is_ticking = True
        try:
            while self.is_running and self.time + self.period <= now:
                self._tick()
        except OresundError as error:  # the world has met something that is not simulated
            self._finish(failure=str(error))
            raise
        except Exception as error:  # the tick is half done, so the world cannot go on or be read
            for seat in self._seats:
                seat.drop_news()
            self._finish(failure=f"the game has failed: {error!r}.")
            raise
        finally:
            self._is_ticking = False
        self.excuse(now)

    def _tick(self) -> None:
        self.projector.keep_what_is_held()
        self.match.advance()
        self.time += self.period
        if self.match.over:
            self._finish()
        else:
            for seat in self._seats:
                seat.hear_tick()

    def excuse(self, since: int) -> None:
        """In real time, keep a long stall of our own from costing the agent its mission."""
        if (stall := self.clock.now() - since) > LONGEST_STALL:
            self.time += stall

    @contextmanager
    def excused(self) -> Iterator[None]:
        """Surrounds work that might be such a stall."""
        since = self.clock.now()
        yield
        with self.lock:
            if not self._is_ticking:
                self.excuse(since)

    def part_with(self, seat: "Seat", description: str) -> None:
        """The agent quits. With nobody left to play, the mission ends at once."""
        seat.has_left = True
        if self.is_over or self._is_ticking:
            return
        self.match.quit(seat.role, description)
        if not self.is_running:
            self._finish(failure="an agent left before the mission began.")
        elif all(each.has_left for each in self._seats):
            self._finish()

    def _finish(self, failure: str = "") -> None:
        self.is_running, self.is_over = False, True
        self._tally(self.match.ticks)
        seats, self._seats = self._seats, []
        for seat in seats:
            seat.end(failure)
        self.projector.keep_what_is_held()  # the next mission may go on in the same world


class Seat:
    """A `Place`. An observation is written out only if somebody will be able to read it."""

    def __init__(self, session: Session, init: MissionInit, listener: Listener) -> None:
        self.session, self.role, self.has_left = session, init.role, False
        self.server, self.experiment, self.lock = session.server, session.experiment, session.lock
        self._init, self._listener, self._match = init, listener, session.match
        self._producers = producers_of(session.mission.agents[init.role])
        self._played = 0  # ticks in which the agent has been sent anything, from tick 0
        self._observed = self._filmed = 0  # how many of those the listener has heard of
        self._time = 0  # of the latest
        self._commanded = 0  # how many there had been at its last command

    @property
    def ticks(self) -> int:
        return self._match.ticks

    @property
    def is_running(self) -> bool:
        return self.session.is_running

    def is_taken(self) -> bool:
        """Whoever asks is looking for a free client, and must not be held up by a busy one."""
        if not self.lock.acquire(timeout=LONGEST_STALL / SECOND):
            return True
        try:
            self.session.catch_up()
            return not self.session.is_over
        finally:
            self.lock.release()

    def drive(self) -> None:
        self.session.is_driven = True

    def drop_news(self) -> None:
        """Send no more observations or frames."""
        self._observed = self._filmed = self._played
        self._commanded = -1

    def begin(self) -> None:
        self._listener.begin(self._init, TimestampedString(self.session.time, self._init.to_xml()))
        self.hear_tick()

    def hear_tick(self) -> None:
        if self._match.ending(self.role) is not None:
            return  # its last reward waits for the end of the mission
        self._played, self._time = self._played + 1, self.session.time
        if self._listener.wants_every_observation:
            self._send_observation()
        if self._producers and self._listener.wants_every_frame:
            self._send_frames()
        if rewards := self._match.take_reward(self.role):
            self._listener.reward(TimestampedReward(self._time, rewards))

    def _send_observation(self) -> None:
        count, self._observed = self._played - self._observed, self._played
        if count and (text := self._match.observation(self.role)):
            self._listener.observe(TimestampedString(self._time, text), count)

    def _send_frames(self) -> None:
        count, self._filmed = self._played - self._filmed, self._played
        if not count or not self._producers:
            return
        moment = self.session.projector.moment()
        for producer in self._producers:
            shot = Shot(moment, self.role, producer, self.session.excused)
            self._listener.see(TimestampedVideoFrame(self._time, producer.format, shot), count)
        if len(self._producers) > 1 and not self._listener.wants_every_frame:
            # It keeps only the last, and may be waiting for one of any kind.
            self._producers.append(self._producers.pop(0))

    def end(self, failure: str) -> None:
        if self._commanded == self._played > 0:
            # Malmo obeys a command after a tick's observation, so one always follows the sending.
            self._observed = min(self._observed, self._played - 1)
            self._filmed, self._time = min(self._filmed, self._played - 1), self.session.time
        self._send_observation()
        self._send_frames()
        description, rate = self._match.ending(self.role) or "", SECOND / self.session.period
        ended = MissionEnded(
            status="PLAYER_DIED" if DIED in description.split(";") else "ENDED",
            description=description,
            rewards=self._match.take_reward(self.role),
            videos=tuple(
                VideoData(each.format.kind.name, self._played, rate) for each in self._producers
            ),
        )
        if failure:
            ended = MissionEnded(status=ABORTED, description=failure)
        self._listener.end(ended, TimestampedString(self.session.time, ended.to_xml()))

    def refresh(self) -> None:
        with self.session.lock:
            self.session.catch_up()
            if self._observed != self._played:
                self._send_observation()
            if self._filmed != self._played:
                self._send_frames()

    def send(self, command: str) -> bool:
        with self.session.lock:
            self.session.catch_up()
            if self.session.is_running:
                self._commanded = self._played
                since = self.session.clock.now()
                for line in filter(None, command.split("\n")):
                    self._match.send(self.role, line)
                self.session.excuse(since)
            return self.session.is_running

    def next_tick(self) -> int | None:
        return self.session.time + self.session.period if self.session.is_running else None

    def close(self, description: str = UNRESPONSIVE) -> None:
        with self.session.lock:
            self.session.catch_up()
            self.session.part_with(self, description)
