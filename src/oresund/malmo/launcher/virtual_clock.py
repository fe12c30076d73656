"""Time that passes only when no thread has anything to do.

Computation takes no time. Once every thread sleeps or waits for another, the clock jumps to the
earliest wake-up. A thread that waits for something outside, such as a socket, `input()` or a
window's events, cannot say so. It is noticed when the process stops using the processor.
"""

import math
import sys
import time
from _thread import LockType, RLock, allocate_lock, get_ident
from collections.abc import Hashable
from dataclasses import dataclass, field
from operator import attrgetter
from types import CodeType

from oresund.malmo.clock import MICROSECOND, MILLISECOND, SECOND, Clock

READING = MICROSECOND  # each takes this long, so that no program divides by an interval of zero
SPINNING = 256  # readings with no wait between them are a loop that is watching the clock
SPIN_STEP = MILLISECOND  # that each further one then waits
PATIENCE = 0.05  # real seconds between two looks for threads that wait for something outside
SIGNAL_CHECK = 0.25  # real seconds: a signal that comes just before a wait does not interrupt it
IDLE_SHARE = 0.04  # of one processor: a process that uses less is not computing

Site = tuple[CodeType, int]  # an instruction


@dataclass(eq=False, slots=True)
class Waiter:
    """A thread's wait, which ends at `deadline` by this clock or when it is woken."""

    deadline: int | None = None
    thread: int = field(default_factory=get_ident)
    is_over: bool = False
    real_deadline: float = 0  # by `time.monotonic`
    gate: LockType = field(default_factory=allocate_lock)


class VirtualClock(Clock):
    """It starts at `start`, and knows of no thread but the one that makes it."""

    def __init__(self, start: int) -> None:
        self.start = self._now = start
        self.forget_other_threads()

    def forget_other_threads(self) -> None:
        """A fork leaves only one."""
        self._mutex = RLock()
        # Each thread that is not waiting here, with the places where it has been seen stuck.
        self._busy: dict[Hashable, set[Site]] = {get_ident(): set()}
        self._waiting: set[Waiter] = set()
        self._timed: list[Waiter] = []  # in order of arrival, which settles ties
        self._players: set[int] = set()
        self._readings = self._wakings = 0

    def now(self) -> int:
        return self._now

    def note_player(self) -> None:
        self._players.add(get_ident())

    def read(self) -> int:
        """The time, as the program sees it."""
        self._readings += 1
        if (readings := self._readings) > SPINNING:
            self.idle_until(self._now + SPIN_STEP)
            self._readings = readings
        with self._mutex:
            self._now += READING
            return self._now

    def idle_until(self, moment: int) -> None:
        self._readings = 0
        with self._mutex:
            if not self._timed and len(self._busy) == 1 and get_ident() in self._busy:
                self._now = max(self._now, moment)
                return
        self.wait(Waiter(moment))

    def wait(self, waiter: Waiter, real_limit: float | None = None) -> None:
        """Block until the wait is over, or for `real_limit` real seconds."""
        try:
            if not self._begin(waiter):
                return
            end = time.monotonic() + (math.inf if real_limit is None else real_limit)
            while not waiter.is_over and (left := end - time.monotonic()) > 0:
                if waiter.deadline is None:
                    waiter.gate.acquire(timeout=min(left, SIGNAL_CHECK))
                else:
                    self._watch(waiter)
        finally:
            self.wake(waiter)

    def _begin(self, waiter: Waiter) -> bool:
        with self._mutex:
            if waiter.is_over:
                return False
            waiter.gate.acquire()
            self._waiting.add(waiter)
            if waiter.deadline is not None:
                waiter.real_deadline = time.monotonic() + (waiter.deadline - self._now) / SECOND
                self._timed.append(waiter)
            self.part_with(waiter.thread)
            return True

    def wake(self, waiter: Waiter) -> None:
        """End a wait. From this instant its thread holds up the clock, though it has yet to run."""
        with self._mutex:
            waiter.is_over = True
            if waiter in self._waiting:
                self._waiting.remove(waiter)
                if waiter.deadline is not None:
                    self._timed.remove(waiter)
                self.expect(waiter.thread)
                waiter.gate.release()

    def expect(self, thread: Hashable) -> None:
        """Hold the clock for a thread, or for a token that stands for one that is starting."""
        with self._mutex:
            self._busy[thread] = set()
            self._wakings += 1

    def part_with(self, thread: Hashable) -> None:
        """Stop holding the clock for it."""
        with self._mutex:
            self._busy.pop(thread, None)
            self._jump_if_idle()

    def forget(self, thread: int) -> None:
        """For one that is ending, since the next may be given its number."""
        self._players.discard(thread)
        self.part_with(thread)

    def _jump_if_idle(self) -> None:
        if not self._timed or not all(self._busy.values()):
            return
        earliest = min(self._timed, key=attrgetter("deadline"))
        if self._busy:
            if not all(site in self._busy[thread] for thread, site in self._sites().items()):
                return
            # While something outside is awaited, only play is worth hurrying: a heartbeat or a
            # time-out keeps to real time.
            playing = any(each.thread in self._players for each in self._timed)
            if not playing and time.monotonic() < earliest.real_deadline:
                return
        self._now = max(self._now, earliest.deadline or 0)
        self.wake(earliest)

    def _watch(self, waiter: Waiter) -> None:
        """Wait a while. If the processor is idle all that time, the busy threads are stuck."""
        left = waiter.real_deadline - time.monotonic()
        period = left if 0 < left < PATIENCE and all(self._busy.values()) else PATIENCE
        used, wakings = time.process_time(), self._wakings
        if waiter.gate.acquire(timeout=period):
            return
        with self._mutex:
            is_idle = time.process_time() - used < IDLE_SHARE * PATIENCE
            if is_idle and period == PATIENCE and wakings == self._wakings:
                for thread, site in self._sites().items():
                    self._busy[thread].add(site)
            self._jump_if_idle()

    def _sites(self) -> dict[Hashable, Site]:
        """Where each busy thread is. One that has died unannounced is dropped."""
        frames = sys._current_frames()
        for thread in [each for each in self._busy if isinstance(each, int) and each not in frames]:
            del self._busy[thread]
        found = ((thread, frames[thread]) for thread in self._busy if isinstance(thread, int))
        return {thread: (frame.f_code, frame.f_lasti) for thread, frame in found}
