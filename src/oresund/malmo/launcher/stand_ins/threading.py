"""`threading`, with locks that the virtual clock can see a thread wait for."""

import threading as _real
from threading import *  # noqa: F403
from typing import Any as _Any

from oresund.malmo.launcher import threads as _threads

Lock = _threads.Lock
RLock = vars(_real)["_PyRLock"]  # which is built on such a lock


class Timer(_real.Timer):
    def run(self) -> None:
        """Having a frame in this module makes its wait the program's."""
        super().run()


def __getattr__(name: str) -> _Any:
    return getattr(_real, name)
