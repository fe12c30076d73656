"""What old programs expect of `time`, for those that keep to the real clock."""

import time
from typing import SupportsFloat

_real_sleep = time.sleep


class _Sleep:
    """Not a function, which would become a method if it were kept in a class."""

    def __call__(self, seconds: SupportsFloat) -> None:
        _real_sleep(float(seconds))


def restore_old_time() -> None:
    """As the virtual clock's `time` has them: `clock`, and a `sleep` that takes NumPy's floats."""
    vars(time).update(clock=time.perf_counter, sleep=_Sleep())
