"""Jobs in processes of their own, on this machine."""

import os
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from pathlib import Path
from queue import SimpleQueue
from weakref import WeakSet

from loky import BrokenProcessPool, ProcessPoolExecutor  # type: ignore[import-untyped]

from oresund.experiments.jobs.job import ONE_THREAD, STOPPED, Job

ATTEMPTS = 2  # for a job whose process dies; a retry resumes from the last checkpoint
SAFE_PATH = "PYTHONSAFEPATH"  # keeps the working folder off a new interpreter's module path
# Where psutil is installed, loky would take loading PyTorch for a leak, and replace the process.
ENVIRONMENT = {**ONE_THREAD, "LOKY_MAX_MEMORY_LEAK_SIZE": "1e18"}

_ENVIRONMENT_LOCK = threading.Lock()
_SENDERS: WeakSet[Connection] = WeakSet()


class Processes:
    """Local workers. Each has its own pool, since a dead process fails every job in its pool."""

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
    """A worker process, started on first use and restarted after it dies.

    It listens on a pipe: a message asks it to stop, and end of file means that its parent has
    exited. On Windows, signals and process ids can convey neither.
    """

    def __init__(self) -> None:
        self._pool: ProcessPoolExecutor | None = None
        self._receiver, self._sender = Pipe(duplex=False)
        _SENDERS.add(self._sender)
        self._stopping = self._busy = False
        self._starting = threading.Lock()

    def perform(self, job: Job, folder: Path) -> str | None:
        try:
            with self._starting:
                if self._stopping:
                    return STOPPED
                if self._pool is None:
                    self._pool = self._start()
                self._busy, outcome = True, self._pool.submit(_perform, job, folder)
            error: str | None = outcome.result()
        except BrokenProcessPool:
            self._pool = None
            raise
        finally:
            self._busy = False
        return error

    def _start(self) -> ProcessPoolExecutor:
        with _safe_path() as before:
            pool = ProcessPoolExecutor(
                1, initializer=_set_up, initargs=(self._receiver, before), env=ENVIRONMENT
            )
            started = pool.submit(os.getpid)  # the first call makes the process
        started.result()
        return pool

    def interrupt(self) -> None:
        """Have a run save its checkpoint and stop."""
        with self._starting:
            self._stopping = True
        if self._busy:
            self._sender.send_bytes(b"stop")

    def close(self) -> None:
        if pool := self._pool:
            pool.shutdown()
        self._receiver.close()
        self._sender.close()


@contextmanager
def _safe_path() -> Iterator[str | None]:
    """Loky starts its workers and resource trackers with `-m` and `-c`, which would import a
    `random.py` from the working folder. The trackers take no environment but this process's.

    Yields the previous value of `SAFE_PATH`.
    """
    with _ENVIRONMENT_LOCK:
        before = os.environ.get(SAFE_PATH)
        _set_safe_path("1")
        try:
            yield before
        finally:
            _set_safe_path(before)


def _set_safe_path(value: str | None) -> None:
    if value is None:
        os.environ.pop(SAFE_PATH, None)
    else:
        os.environ[SAFE_PATH] = value


def _close_senders() -> None:
    """Close the pipes in a forked child, which would keep them open after this process exits."""
    for sender in _SENDERS:
        sender.close()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_close_senders)


def _set_up(parent: Connection, safe_path: str | None) -> None:
    _set_safe_path(safe_path)  # a program that a task starts may import the files beside it
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent handles Ctrl-C
    threading.Thread(target=_listen_to, args=(parent,), daemon=True).start()


def _listen_to(parent: Connection) -> None:
    with suppress(EOFError, OSError):
        while parent.recv_bytes():
            signal.raise_signal(signal.SIGTERM)  # within a process, Windows too runs the handler
    os._exit(1)  # an orphan would keep its run locked against the next attempt


def _perform(job: Job, folder: Path) -> str | None:
    try:
        return job.perform(folder)
    except KeyboardInterrupt:
        return STOPPED
