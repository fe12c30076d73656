"""Runs a kernel on several cores.

These are plain Python threads around kernels that release the GIL. Unlike Numba's thread layers
they survive a fork, calls from several threads, and PyTorch's pool.
"""

import os
from collections.abc import Callable, Sequence
from functools import cache, partial
from queue import SimpleQueue
from threading import Lock, Thread
from typing import Any

from numba import config

CORES = os.cpu_count() or 1


def available_cores() -> int:
    """The cores that this process may use, or `NUMBA_NUM_THREADS` if that is set."""
    return int(config.NUMBA_NUM_THREADS)


class _Job:
    """A call for another thread. A `Future` would add a twentieth to a batch's step."""

    def __init__(self, call: Callable[[], None]) -> None:
        self._call, self._claim, self._finished = call, Lock(), Lock()
        self._failure: BaseException | None = None
        self._finished.acquire()

    def run(self) -> None:
        if self._claim.acquire(blocking=False):
            try:
                self._call()
            except BaseException as failure:
                self._failure = failure
            self._finished.release()

    def cancel_or_wait(self) -> BaseException | None:
        if not self._claim.acquire(blocking=False):
            self._finished.acquire()
        return self._failure


def _serve(jobs: SimpleQueue[_Job]) -> None:
    while True:
        jobs.get().run()


@cache
def _queue_of(worker: int) -> SimpleQueue[_Job]:
    jobs: SimpleQueue[_Job] = SimpleQueue()
    Thread(target=_serve, args=(jobs,), name=f"oresund_{worker}", daemon=True).start()
    return jobs


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_queue_of.cache_clear)  # a child has none of the threads


def run_parallel(work: Callable[..., None], parts: Sequence[Any], *arguments: Any) -> None:
    """Call `work(part, *arguments)` for the first part here, and the others on worker threads.

    The calls must draw on a common work queue: one that has not begun when ours ends is cancelled.
    """
    if len(parts) == 1:
        work(parts[0], *arguments)
        return
    jobs = [_Job(partial(work, each, *arguments)) for each in parts[1:]]
    try:
        for worker, job in enumerate(jobs):
            _queue_of(worker % CORES).put(job)
        work(parts[0], *arguments)
    finally:  # even on Ctrl-C, no worker may still be writing when we return
        failures = [job.cancel_or_wait() for job in jobs]
    for failure in filter(None, failures):
        raise failure
