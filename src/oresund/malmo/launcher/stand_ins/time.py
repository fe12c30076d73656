"""`time` on the virtual clock."""

import math as _math
import time as _real
from collections.abc import Callable as _Callable
from time import *  # noqa: F403
from typing import Any as _Any

from oresund.malmo import backend as _backend
from oresund.malmo.clock import SECOND as _SECOND

_launcher: _Any = _backend.current
_clock = _launcher.clock
_UPTIME = 1000 * _SECOND  # what `monotonic` reads at the start


def sleep(seconds: float) -> None:
    if not 0 <= seconds < _math.inf:
        raise ValueError("sleep length must be non-negative and finite")
    _launcher.on_sleep()
    if seconds:
        _clock.idle_until(_clock.now() + round(float(seconds) * _SECOND))
    else:
        _clock.read()  # a loop that only yields is still waiting for time to pass
        _real.sleep(0)


def time_ns() -> int:
    return int(_clock.read())


def monotonic_ns() -> int:
    return int(_clock.read() - _clock.start + _UPTIME)


def time() -> float:
    return time_ns() / _SECOND


def monotonic() -> float:
    return monotonic_ns() / _SECOND


def strftime(format: str, moment: _Any = None) -> str:
    return _real.strftime(format, moment or _real.localtime(time()))


def asctime(moment: _Any = None) -> str:
    return _real.asctime(moment or _real.localtime(time()))


def _now_unless_given(convert: _Callable[[float], _Any]) -> _Callable[..., _Any]:
    return lambda seconds=None: convert(time() if seconds is None else seconds)


perf_counter, perf_counter_ns = monotonic, monotonic_ns
clock = monotonic  # gone since Python 3.8, and still in old programs
localtime, gmtime, ctime = map(_now_unless_given, (_real.localtime, _real.gmtime, _real.ctime))
