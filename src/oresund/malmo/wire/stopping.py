"""Stopping the server when it is told to."""

import os
import signal
from collections.abc import Iterator
from contextlib import contextmanager
from multiprocessing import active_children

SIGNALS = (signal.SIGINT, signal.SIGTERM)


@contextmanager
def stopped_by_signals() -> Iterator[None]:
    """Raising would not do: an exception is lost in a callback, as LLVM makes while it compiles."""
    previous = {number: signal.signal(number, _stop) for number in SIGNALS}
    try:
        yield
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)


def leave_stopping_to_parent() -> None:
    """A terminal sends Ctrl-C to every process of the server."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)


def _stop(*_: object) -> None:
    try:
        children = active_children()
        for child in children:
            child.kill()
        for child in children:
            child.join()  # so that the ports are free when we have gone
    finally:
        os._exit(0)
