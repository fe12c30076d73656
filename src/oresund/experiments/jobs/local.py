"""Jobs in processes of their own, on this machine."""

import os
import signal
import threading
import time
from contextlib import suppress
from pathlib import Path
from queue import SimpleQueue

from loky import BrokenProcessPool, ProcessPoolExecutor  # type: ignore[import-untyped]

from oresund.experiments.jobs.job import ONE_THREAD, STOPPED, Job

ATTEMPTS = 2  # of a job whose process dies; each goes on from the last checkpoint
ORPHAN_CHECK_SECONDS = 0.2
# Where psutil is installed, loky would take loading PyTorch for a leak, and replace the process.
ENVIRONMENT = {**ONE_THREAD, "LOKY_MAX_MEMORY_LEAK_SIZE": "1e18"}


class Processes:
    """Each has a pool of its own, since one death breaks a pool for all the jobs in it."""

    def __init__(self, capacity: int) -> None:
        self.capacity = capacity
        self._workers = [_Worker() for _ in range(capacity)]
        self._idle: SimpleQueue[_Worker] = SimpleQueue()
        for worker in self._workers:
            self._idle.put(worker)

    def perform(self, job: Job, folder: Path) -> str | None:
        worker = self._idle.get()
        try:
            for _ in range(ATTEMPTS):
                with suppress(BrokenProcessPool):
                    return worker.perform(job, folder.resolve())
            return "its process died twice, as it does when the machine runs out of memory."
        finally:
            self._idle.put(worker)

    def interrupt(self) -> None:
        for worker in self._workers:
            worker.interrupt()

    def close(self) -> None:
        for worker in self._workers:
            worker.close()


class _Worker:
    """A process, which is started when it is first needed and again after it has died."""

    def __init__(self) -> None:
        self._pool: ProcessPoolExecutor | None = None
        self._process: int | None = None
        self._stopping = self._busy = False
        self._starting = threading.Lock()

    def perform(self, job: Job, folder: Path) -> str | None:
        try:
            with self._starting:
                if self._stopping:
                    return STOPPED
                if self._pool is None:
                    self._pool = ProcessPoolExecutor(
                        1, initializer=_set_up, initargs=(os.getpid(),), env=ENVIRONMENT
                    )
                    self._process = self._pool.submit(os.getpid).result()
                self._busy, outcome = True, self._pool.submit(_perform, job, folder)
            error: str | None = outcome.result()
        except BrokenProcessPool:
            self._pool = None
            raise
        finally:
            self._busy = False
        return error

    def interrupt(self) -> None:
        """Have a run save its checkpoint and stop."""
        with self._starting:
            self._stopping = True
        if self._busy and self._process:
            with suppress(ProcessLookupError):
                os.kill(self._process, signal.SIGTERM)

    def close(self) -> None:
        if pool := self._pool:
            pool.shutdown()


def _set_up(parent: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to answer
    threading.Thread(target=_die_with, args=(parent,), daemon=True).start()


def _die_with(parent: int) -> None:
    """An orphan would keep its run locked against the next attempt."""
    while os.getppid() == parent:
        time.sleep(ORPHAN_CHECK_SECONDS)
    os._exit(1)


def _perform(job: Job, folder: Path) -> str | None:
    try:
        return job.perform(folder)
    except KeyboardInterrupt:
        return STOPPED
