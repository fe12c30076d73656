"""Stopping the server on a signal. It imports little, so that it is ready before the engine."""

import multiprocessing
import os
import signal
from collections.abc import Iterator
from contextlib import contextmanager

SIGNALS = (signal.SIGINT, signal.SIGTERM)


@contextmanager
def stopped_by_signals() -> Iterator[None]:
    """Exit on SIGINT or SIGTERM. An exception would be lost in LLVM's compile-time callbacks."""
    previous = {number: signal.signal(number, _stop) for number in SIGNALS}
    try:
        yield
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)


def _stop(*_: object) -> None:
    try:
        children = multiprocessing.active_children()
        for child in children:
            child.kill()
        for child in children:
            child.join()  # so that the ports are free when we have gone
    finally:
        os._exit(0)
