"""Patches `threading` so that the virtual clock sees threads start, end and wait.

Every wait in `threading` and `queue` comes down to a `Condition`, which blocks on a new lock. So
those locks are replaced, and so are the two clocks that those modules use for timeouts.
"""

import queue
import threading
import time
from _thread import RLock, get_ident
from collections import deque
from typing import Any, ClassVar
from weakref import WeakKeyDictionary

from oresund.malmo.clock import SECOND
from oresund.malmo.launcher.imports import is_program_calling
from oresund.malmo.launcher.virtual_clock import VirtualClock, Waiter


class Lock:
    """A `threading.Lock` that is handed straight to the thread that has waited longest."""

    clock: ClassVar[VirtualClock]

    def __init__(self) -> None:
        self._at_fork_reinit()

    def _at_fork_reinit(self) -> None:
        self._mutex = RLock()
        self._is_held = False
        self._queue: deque[Waiter] = deque()

    def acquire(self, blocking: bool = True, timeout: float = -1) -> bool:
        with self._mutex:
            if not self._is_held or not blocking or timeout == 0:
                was_held, self._is_held = self._is_held, True
                return not was_held
            is_virtual = timeout > 0 and is_program_calling()
            # Rounded up, or a caller that counts down to its deadline would never get there.
            deadline = self.clock.now() + int(timeout * SECOND) + 1 if is_virtual else None
            self._queue.append(waiter := Waiter(deadline))
        try:
            self.clock.wait(waiter, None if is_virtual or timeout < 0 else timeout)
        except BaseException:
            if self._was_handed_to(waiter):
                self.release()
            raise
        return self._was_handed_to(waiter)

    def _was_handed_to(self, waiter: Waiter) -> bool:
        with self._mutex:
            if waiter not in self._queue:
                return True
            self._queue.remove(waiter)
            return False

    def release(self) -> None:
        with self._mutex:
            if not self._is_held:
                raise RuntimeError("release unlocked lock")
            if self._queue:
                self.clock.wake(self._queue.popleft())
            else:
                self._is_held = False

    def locked(self) -> bool:
        return self._is_held

    __enter__ = acquire

    def __exit__(self, *_: object) -> None:
        self.release()


_exit_locks: WeakKeyDictionary[threading.Thread, Lock] = WeakKeyDictionary()  # held until exit
_real_start, _real_join = threading.Thread.start, threading.Thread.join


def _start(thread: threading.Thread) -> None:
    if thread.ident is not None:
        return _real_start(thread)  # which raises
    clock, exit_lock, work = Lock.clock, Lock(), thread.run

    def run() -> None:
        clock.mark_busy(get_ident())
        clock.mark_idle(exit_lock)
        try:
            work()
        finally:
            del vars(thread)["run"]
            exit_lock.release()
            clock.forget(get_ident())

    exit_lock.acquire()
    vars(thread)["run"], _exit_locks[thread] = run, exit_lock
    clock.mark_busy(exit_lock)
    try:
        return _real_start(thread)
    except RuntimeError:
        del vars(thread)["run"], _exit_locks[thread]
        clock.mark_idle(exit_lock)
        raise


def _join(thread: threading.Thread, timeout: float | None = None) -> None:
    exit_lock = _exit_locks.get(thread)
    if not exit_lock or thread is threading.current_thread() or not thread.is_alive():
        _real_join(thread, timeout)
    elif exit_lock.acquire(timeout=-1 if timeout is None else max(timeout, 0)):
        exit_lock.release()
        _real_join(thread)


def _monotonic() -> float:
    clock = Lock.clock
    return (clock.now() - clock.start) / SECOND if is_program_calling() else time.monotonic()


def patch_threading(clock: VirtualClock) -> None:
    """Patch `threading` and `queue` for the rest of the process's life."""
    Lock.clock = clock
    replacements: list[tuple[Any, str, Any]] = [
        (threading, "_allocate_lock", Lock),
        (threading, "_time", _monotonic),
        (queue, "time", _monotonic),
        (queue, "SimpleQueue", queue.Queue),  # pools of threads wait in one, and it is written in C
        (threading.Thread, "start", _start),
        (threading.Thread, "join", _join),
    ]
    for owner, name, replacement in replacements:
        setattr(owner, name, replacement)
