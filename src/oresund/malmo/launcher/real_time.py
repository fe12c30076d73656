"""What old programs expect of `time`, for those that keep to the real clock."""

import time
from functools import update_wrapper

_real_sleep = time.sleep


class _Sleep:
    """Not a function, which would become a method if it were kept in a class."""

    def __init__(self) -> None:
        update_wrapper(self, _real_sleep)

    def __call__(self, seconds: float, /) -> None:
        _real_sleep(float(seconds) if hasattr(seconds, "__float__") else seconds)

    def __reduce__(self) -> str:
        return "sleep"


def restore_old_time() -> None:
    """As the virtual clock's `time` has them: `clock`, and a `sleep` that takes NumPy's floats."""
    vars(time).update(clock=time.perf_counter, sleep=_Sleep())
