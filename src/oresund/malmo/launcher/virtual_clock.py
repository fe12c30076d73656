"""A virtual clock, which advances only when every thread is idle.

Computation takes no time. Once every thread sleeps or waits for another, the clock jumps to the
earliest deadline. A thread blocked on something external, such as a socket, `input()` or a
window's events, cannot report that. It is detected when the process stops using the CPU.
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

READ_COST = MICROSECOND  # per clock read, so that no program divides by a zero interval
SPIN_READS = 256  # this many reads with no wait between them are a busy-wait loop
SPIN_STEP = MILLISECOND  # how long each further read then waits
BLOCKED_CHECK = 0.05  # real seconds between checks for threads blocked externally
SIGNAL_CHECK = 0.25  # real seconds: a signal that comes just before a wait does not interrupt it
IDLE_SHARE = 0.04  # of one CPU: a process that uses less is idle

Site = tuple[CodeType, int]  # a code object and a bytecode offset


@dataclass(eq=False, slots=True)
class Waiter:
    """A thread's wait, which ends at `deadline` by this clock or when it is woken."""

    deadline: int | None = None
    thread: int = field(default_factory=get_ident)
    is_over: bool = False
    real_deadline: float = 0  # by `time.monotonic`
    gate: LockType = field(default_factory=allocate_lock)


class VirtualClock(Clock):
    """Starts at `start`. At first it tracks only the thread that creates it."""

    def __init__(self, start: int) -> None:
        self.start = self._now = start
        self.forget_other_threads()

    def forget_other_threads(self) -> None:
        """Track only the calling thread, which is the only one to survive a fork."""
        self._mutex = RLock()
        # Each thread that is not waiting here, with the sites where it has been seen blocked.
        self._busy: dict[Hashable, set[Site]] = {get_ident(): set()}
        self._waiting: set[Waiter] = set()
        self._timed: list[Waiter] = []  # in order of arrival, which settles ties
        self._playing_threads: set[int] = set()
        self._reads = self._wakeups = 0

    def now(self) -> int:
        return self._now

    def mark_playing(self) -> None:
        self._playing_threads.add(get_ident())

    def read(self) -> int:
        """Read the time for the program, which advances it slightly."""
        self._reads += 1
        if (reads := self._reads) > SPIN_READS:
            self.idle_until(self._now + SPIN_STEP)
            self._reads = reads
        with self._mutex:
            self._now += READ_COST
            return self._now

    def idle_until(self, moment: int) -> None:
        self._reads = 0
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
            self.mark_idle(waiter.thread)
            return True

    def wake(self, waiter: Waiter) -> None:
        """End a wait. Its thread counts as busy from now, even before it is scheduled."""
        with self._mutex:
            waiter.is_over = True
            if waiter in self._waiting:
                self._waiting.remove(waiter)
                if waiter.deadline is not None:
                    self._timed.remove(waiter)
                self.mark_busy(waiter.thread)
                waiter.gate.release()

    def mark_busy(self, thread: Hashable) -> None:
        """Stop the clock for a thread, or for a token that represents a starting thread."""
        with self._mutex:
            self._busy[thread] = set()
            self._wakeups += 1

    def mark_idle(self, thread: Hashable) -> None:
        """Undo `mark_busy`, and advance the clock if no thread is busy."""
        with self._mutex:
            self._busy.pop(thread, None)
            self._jump_if_idle()

    def forget(self, thread: int) -> None:
        """Drop a thread that is ending, since a new one may reuse its id."""
        self._playing_threads.discard(thread)
        self.mark_idle(thread)

    def _jump_if_idle(self) -> None:
        if not self._timed or not all(self._busy.values()):
            return
        earliest = min(self._timed, key=attrgetter("deadline"))
        if self._busy:
            if not all(site in self._busy[thread] for thread, site in self._sites().items()):
                return
            # While a thread is blocked externally, only threads that play missions skip ahead: a
            # heartbeat or a timeout keeps to real time.
            playing = any(each.thread in self._playing_threads for each in self._timed)
            if not playing and time.monotonic() < earliest.real_deadline:
                return
        self._now = max(self._now, earliest.deadline or 0)
        self.wake(earliest)

    def _watch(self, waiter: Waiter) -> None:
        """Wait briefly. If the CPU stays idle, the busy threads must be blocked externally."""
        left = waiter.real_deadline - time.monotonic()
        period = left if 0 < left < BLOCKED_CHECK and all(self._busy.values()) else BLOCKED_CHECK
        used, wakeups = time.process_time(), self._wakeups
        if waiter.gate.acquire(timeout=period):
            return
        with self._mutex:
            is_idle = time.process_time() - used < IDLE_SHARE * BLOCKED_CHECK
            if is_idle and period == BLOCKED_CHECK and wakeups == self._wakeups:
                for thread, site in self._sites().items():
                    self._busy[thread].add(site)
            self._jump_if_idle()

    def _sites(self) -> dict[Hashable, Site]:
        """The current instruction of each busy thread. Threads that have died are dropped."""
        frames = sys._current_frames()
        for thread in [each for each in self._busy if isinstance(each, int) and each not in frames]:
            del self._busy[thread]
        found = ((thread, frames[thread]) for thread in self._busy if isinstance(thread, int))
        return {thread: (frame.f_code, frame.f_lasti) for thread, frame in found}
