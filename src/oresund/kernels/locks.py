"""Locks that make threads take turns at an object whose arrays kernels use.

Kernels release the GIL and follow raw addresses, so a second thread that grew or replaced those
arrays would crash the process.
"""

import os
from collections.abc import Callable
from functools import wraps
from threading import RLock
from typing import Any, TypeVar, cast
from weakref import ref

F = TypeVar("F", bound=Callable[..., Any])

PATIENCE_SECONDS = 0.5  # of a fork, for one lock while it holds others

_LOCKS: set[ref[RLock]] = set()
_REGISTERING = RLock()
_HELD_FOR_FORK: list[RLock] = []


def new_lock() -> RLock:
    """Its holder can take it again, as a callback does. A fork waits until it is free."""
    lock = RLock()
    with _REGISTERING:
        _LOCKS.add(ref(lock, _LOCKS.discard))
    return lock


def exclusive(method: F) -> F:
    """Hold `self.lock` for the whole of a method. The hottest ones take it themselves."""

    @wraps(method)
    def locked(self: Any, /, *arguments: Any, **options: Any) -> Any:
        with self.lock:
            return method(self, *arguments, **options)

    return cast(F, locked)


def _hold_all() -> None:
    """Or a child could inherit half a step, and a lock that no thread of its own will release."""
    while busy := _first_busy():
        _release_all()  # its holder may be waiting for one of these
        with busy:
            pass


def _first_busy() -> "RLock | None":
    _REGISTERING.acquire()
    _HELD_FOR_FORK.append(_REGISTERING)
    for lock in filter(None, [each() for each in _LOCKS.copy()]):
        if not lock.acquire(timeout=PATIENCE_SECONDS):
            return lock
        _HELD_FOR_FORK.append(lock)
    return None


def _release_all() -> None:
    held = _HELD_FOR_FORK[::-1]
    _HELD_FOR_FORK.clear()
    for lock in held:
        lock.release()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_hold_all, after_in_parent=_release_all, after_in_child=_release_all)
