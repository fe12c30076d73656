"""`threading`, with locks whose waits the virtual clock can see."""

import threading as _real
from threading import *  # noqa: F403
from typing import Any as _Any

from oresund.malmo.launcher import threads as _threads

Lock = _threads.Lock
RLock = vars(_real)["_PyRLock"]  # which is built on such a lock


class Timer(_real.Timer):
    def run(self) -> None:
        """Put a frame of this module on the stack, so that the wait counts as the program's."""
        super().run()


def __getattr__(name: str) -> _Any:
    return getattr(_real, name)
