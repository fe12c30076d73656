"""Runs a kernel on several cores.

These are plain Python threads around kernels that release the GIL. Unlike Numba's thread layers
they survive a fork, calls from several threads, and PyTorch's pool.
"""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any

from numba import config


def available_cores() -> int:
    """The cores that this process may use, or `NUMBA_NUM_THREADS` if that is set."""
    return int(config.NUMBA_NUM_THREADS)


@cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(os.cpu_count(), thread_name_prefix="oresund")


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_pool.cache_clear)  # a child has none of the threads


def share(work: Callable[..., None], shares: Sequence[Any], *arguments: Any) -> None:
    """Call `work(share, *arguments)` for the first share here, and the others on other threads.

    The calls must draw on a common queue: one that has not begun when ours ends is dropped.
    """
    if len(shares) == 1:
        work(shares[0], *arguments)
        return
    helpers = [_pool().submit(work, each, *arguments) for each in shares[1:]]
    try:
        work(shares[0], *arguments)
    finally:  # even on Ctrl-C, nobody may still be writing when we return
        begun = [helper for helper in helpers if not helper.cancel()]
        failures = [helper.exception() for helper in begun]
    for failure in filter(None, failures):
        raise failure
