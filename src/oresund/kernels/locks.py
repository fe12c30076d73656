"""Fork-safe locks that serialise access to a simulation, a renderer or a learner.

Kernels release the GIL and follow raw addresses, so a second thread that grew or replaced their
arrays would crash the process.
"""

import os
from collections.abc import Callable
from functools import wraps
from threading import Lock, RLock
from typing import Any, Self, TypeVar, cast
from weakref import finalize, ref

F = TypeVar("F", bound=Callable[..., Any])

FORK_TIMEOUT_SECONDS = 0.5  # a fork's wait for one lock while it holds others; doubles on retry


class FairLock:
    """A re-entrant lock that goes to a waiting thread before it goes back to its last holder.

    A training loop asks for a plain lock again so soon that no other thread might ever get it.
    """

    def __init__(self) -> None:
        self._queue, self._lock = Lock(), RLock()
        _register(self)

    def __reduce__(self) -> tuple[type[Self], tuple[()]]:
        """A copy is a new lock, which nobody holds."""
        return type(self), ()

    def __enter__(self) -> None:
        self.acquire()

    def __exit__(self, *_: object) -> None:
        self._lock.release()

    def acquire(self, *, timeout: float = -1) -> bool:
        if self.is_held_by_this_thread():
            return self._lock.acquire()
        if not self._queue.acquire(timeout=timeout):  # a waiter blocks the last holder here
            return False
        try:
            return self._lock.acquire(timeout=timeout)
        finally:
            self._queue.release()

    def release(self) -> None:
        self._lock.release()

    def is_held_by_this_thread(self) -> bool:
        return bool(self._lock._is_owned())  # type: ignore[attr-defined]

    def forget_waiters(self) -> None:
        """Clear the queue in a forked child, where the waiting threads do not exist."""
        self._queue = Lock()


class HeldUntilPickled:
    """Holds a lock until `pickle` reaches this object, or fails and drops it."""

    def __init__(self, lock: FairLock) -> None:
        lock.acquire()
        self._release = finalize(self, lock.release)

    def __reduce__(self) -> tuple[type, tuple[()]]:
        self._release()
        return tuple, ()


_LOCKS: "set[ref[RLock | FairLock]]" = set()
_REGISTERING = RLock()
_HELD_FOR_FORK: "list[RLock | FairLock]" = []


def new_lock() -> RLock:
    """A fork-safe lock. It is re-entrant, because callbacks take it again."""
    _register(lock := RLock())
    return lock


def _register(lock: "RLock | FairLock") -> None:
    """Make `fork` wait until this lock is free."""
    with _REGISTERING:
        _LOCKS.add(ref(lock, _LOCKS.discard))


def exclusive(method: F) -> F:
    """Hold `self.lock` for the whole of a method. The hottest ones take it themselves."""

    @wraps(method)
    def locked(self: Any, /, *arguments: Any, **options: Any) -> Any:
        with self.lock:
            return method(self, *arguments, **options)

    return cast(F, locked)


def _hold_all() -> None:
    """Take every lock before a fork, or the child could inherit half a step and a stuck lock."""
    timeout = FORK_TIMEOUT_SECONDS
    busy = _first_busy(timeout)
    while busy:
        _release_all()  # its holder may be waiting for one of these
        timeout *= 2
        with busy:
            busy = _first_busy(timeout)


def _first_busy(timeout: float) -> "RLock | FairLock | None":
    _REGISTERING.acquire()
    _HELD_FOR_FORK.append(_REGISTERING)
    locks = filter(None, [each() for each in _LOCKS.copy()])
    # Learners first, since each needs its envs' lock before it can release its own.
    for lock in sorted(locks, key=lambda each: not isinstance(each, FairLock)):
        if not lock.acquire(timeout=timeout):
            return lock
        _HELD_FOR_FORK.append(lock)
    return None


def _release_all() -> None:
    held = _HELD_FOR_FORK[::-1]
    _HELD_FOR_FORK.clear()
    for lock in held:
        lock.release()


def _start_child() -> None:
    for lock in _HELD_FOR_FORK:
        if isinstance(lock, FairLock):
            lock.forget_waiters()
    _release_all()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_hold_all, after_in_parent=_release_all, after_in_child=_start_child)
