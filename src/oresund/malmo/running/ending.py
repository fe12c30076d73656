"""Ending a program that has had all the missions that it is allowed."""

import gc
import io
import os
import signal
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from multiprocessing import active_children
from typing import NoReturn

ENOUGH = getattr(signal, "SIGUSR2", None)  # how a thread or a child tells the main thread


class Ending:
    """First it raises `SystemExit`, so that `finally` blocks can save the program's work.

    A program that swallows that, or whose other threads go on, is then stopped outright. Either
    way the exit status is 0, and `last_words` are said.
    """

    def __init__(self, main_process: int, last_words: Callable[[], None]) -> None:
        self.has_begun = False
        self._main_process, self._last_words = main_process, last_words
        self._told: set[tuple[int, int]] = set()  # processes and threads
        if ENOUGH and os.getpid() == main_process:
            signal.signal(ENOUGH, lambda *_: self.has_begun or self.begin())

    def begin(self) -> NoReturn:
        """Call this in whichever thread has asked for one mission too many."""
        caller = os.getpid(), threading.get_ident()
        if caller in self._told:
            self.stop()
        self._told.add(caller)
        if caller == (self._main_process, threading.main_thread().ident):
            self.has_begun = True
            threading.Thread(target=self._stop_stragglers, daemon=True).start()
        elif ENOUGH:
            with suppress(ProcessLookupError):
                os.kill(self._main_process, ENOUGH)
        sys.exit(0)

    def _stop_stragglers(self) -> None:
        main = threading.main_thread()
        main.join()
        if active_children() or any(
            not (each.daemon or each is main) for each in threading.enumerate()
        ):
            self.stop()

    def stop(self) -> NoReturn:
        """Leave now, with what has been written to files safely in them."""
        for child in active_children():
            child.terminate()
        self._last_words()
        for each in gc.get_objects():
            if issubclass(type(each), io.TextIOWrapper | io.BufferedWriter | io.BufferedRandom):
                with suppress(OSError, ValueError):
                    each.flush()
        os._exit(0)
