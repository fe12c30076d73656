"""`timeit`, whose `default_timer` is a common way to read a clock."""

from timeit import *  # noqa: F403

from oresund.malmo.launcher.stand_ins.time import perf_counter as _perf_counter

default_timer = _perf_counter
