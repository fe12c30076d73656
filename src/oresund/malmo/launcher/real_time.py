"""Restores the older behaviour of `time`, for programs that run on the real clock."""

import time
from functools import update_wrapper

_real_sleep = time.sleep


class _Sleep:
    """A callable object, since a function stored in a class would become a bound method."""

    def __init__(self) -> None:
        update_wrapper(self, _real_sleep)

    def __call__(self, seconds: float, /) -> None:
        _real_sleep(float(seconds) if hasattr(seconds, "__float__") else seconds)

    def __reduce__(self) -> str:
        return "sleep"


def restore_old_time() -> None:
    """Add `time.clock` and a `sleep` that takes NumPy floats, as the virtual `time` has."""
    vars(time).update(clock=time.perf_counter, sleep=_Sleep())
