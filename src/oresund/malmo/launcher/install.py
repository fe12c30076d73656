"""Setting up one process of a program, before any of its code runs."""

import atexit
import os
import shutil
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from oresund.malmo import backend
from oresund.malmo.clock import SECOND, Clock
from oresund.malmo.errors import say, say_once
from oresund.malmo.interfaces import Client
from oresund.malmo.launcher.imports import supply_malmo, watch_imports
from oresund.malmo.launcher.launch import LaunchOptions
from oresund.malmo.launcher.limits import Ending, Ledger
from oresund.malmo.launcher.real_time import restore_old_time
from oresund.malmo.launcher.seeding import Seeder, seed_for, start_time_for
from oresund.malmo.launcher.threads import watch_threads
from oresund.malmo.launcher.virtual_clock import VirtualClock
from oresund.malmo.messages import Address
from oresund.malmo.wire.client import RemoteBackend

MAIN_PROCESS = "ORESUND_RUN_PROCESS"
VAIN_SLEEPS = 50_000  # with no mission started, and none running


class LauncherBackend(backend.Backend):
    """The venue of `oresund run`, which also counts missions and reports on them."""

    def __init__(self, settings: LaunchOptions, clock: Clock) -> None:
        super().__init__(clock)
        self._settings, self._ledger = settings, Ledger(Path(settings.folder))
        self._seeder: Seeder | None = None
        games = [Address(str(host), int(port)) for host, port in settings.minecraft]
        self._remote = RemoteBackend(clock, games) if games else None
        self._has_finished = False
        self._sleeps = self._started_then = 0
        if self._enter() == 0:
            os.environ[MAIN_PROCESS] = str(os.getpid())
        self._main_process = int(os.environ[MAIN_PROCESS])
        limited = settings.most_missions is not None
        self._ending = Ending(self._main_process, self._finish) if limited else None

    def _enter(self) -> int:
        number = self._ledger.enrol()
        self._tallied = self.clock.now()
        if self._settings.seed is not None:
            self.seed = seed_for(self._settings.seed, number)
            self._seeder = Seeder(self.seed)
        return number

    def after_fork(self) -> None:
        """A child has clients and a clock of its own."""
        if isinstance(self.clock, VirtualClock):
            self.clock.forget_other_threads()
        self._hall, self._making = None, threading.RLock()
        self._enter()

    def after_import(self) -> None:
        if self._seeder:
            self._seeder.hear_import()

    def clients(self, pool: Sequence[Address]) -> list[Client]:
        return self._remote.clients(pool) if self._remote else super().clients(pool)

    def client_at(self, address: Address) -> Client | None:
        return self._remote.client_at(address) if self._remote else super().client_at(address)

    @contextmanager
    def admitting(self, role: int) -> Iterator[None]:
        number = self._ledger.claim_mission(role)
        if self._ending and number <= 0:  # this child has outlived the program, and its count
            sys.exit(0)
        if self._ending and number > (self._settings.most_missions or 0):
            if role == self._ledger.leading_role():  # the others only join what it starts
                self._ledger.return_mission(role)
                self._ending.begin()
        try:
            with super().admitting(role):
                yield
        except BaseException:
            self._ledger.return_mission(role)
            raise

    def note_sleep(self) -> None:
        """A loop that tests an old `WorldState` never polls, so `Pacer` cannot see it spin."""
        self._sleeps += 1
        if self._sleeps % VAIN_SLEEPS == 0 and self._hall:
            if self._started_then == self.missions_started and self._hall.is_idle():
                say_once("the program goes on sleeping, though its last mission has ended.")
            self._started_then = self.missions_started

    def tally(self, ticks: int) -> None:
        before, self._tallied = self._tallied, self.clock.now()
        self._ledger.add_time(ticks, self._tallied - before)

    def at_exit(self) -> None:
        """The last thing that the process does."""
        if self._ending and self._ending.has_begun:
            self._ending.stop()  # whatever status the program has asked for
        self._finish()

    def _finish(self) -> None:
        if self._has_finished:
            return
        self._has_finished = True
        if self._hall:
            self._hall.close()
            self.tally(0)
        if os.getpid() == self._main_process:
            say(self._report())
            shutil.rmtree(self._ledger.folder, ignore_errors=True)

    def _report(self) -> str:
        missions, (ticks, lived) = self._ledger.missions(), self._ledger.time()
        taken = time.time() - self._settings.began
        played = f"{missions:,} mission{'s' * (missions != 1)}"
        if self._settings.minecraft or not missions:
            return f"{played} in {taken:,.1f} s."
        return (
            f"{played}, {ticks:,} ticks; {lived / SECOND:,.1f} s of game time in {taken:,.1f} s, "
            f"{lived / SECOND / taken:,.1f} times real time."
        )


def install() -> None:
    """Called by `sitecustomize`."""
    settings = LaunchOptions.inherited()
    clock = Clock()
    if settings.realtime:
        restore_old_time()
    else:
        seed = settings.seed
        clock = VirtualClock(clock.now() if seed is None else start_time_for(seed))
        watch_threads(clock)
    backend.current = run = LauncherBackend(settings, clock)
    atexit.register(run.at_exit)  # first, so that it is run last
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=run.after_fork)
    supply_malmo()
    watch_imports(virtual_time=not settings.realtime, on_import=run.after_import)
