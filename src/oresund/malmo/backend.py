"""Where this process's missions are played, and by which clock. `oresund run` replaces it."""

import builtins
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from types import BuiltinFunctionType
from typing import TYPE_CHECKING, Any

from oresund.malmo.clock import Clock
from oresund.malmo.errors import say_once
from oresund.malmo.interfaces import Client
from oresund.malmo.messages import Address

if TYPE_CHECKING:
    from oresund.malmo.simulated.pool import SimulatedClients


class Backend:
    """Simulated clients, at whatever addresses a program names. No socket is opened."""

    def __init__(self, clock: Clock, seed: int | None = None) -> None:
        self.clock, self.seed = clock, seed
        self.missions_started = 0  # by any role
        self._hall: SimulatedClients | None = None
        self._making = threading.RLock()

    @property
    def hall(self) -> "SimulatedClients":
        """Made on first use, since the engine takes a second to load."""
        with self._making:
            if not self._hall:
                self._hall = _hall_class()(self.clock, self.seed, tell=say_once, tally=self.tally)
            return self._hall

    def clients(self, pool: Sequence[Address]) -> list[Client]:
        """What a program's pool stands for."""
        return [self.hall.client_at(address) for address in pool]

    def client_at(self, address: Address) -> Client | None:
        """The one client that a program names."""
        return self.hall.client_at(address)

    @contextmanager
    def admitting(self, role: int) -> Iterator[None]:
        """Surrounds each attempt to start a mission."""
        yield
        self.missions_started += 1

    def tally(self, ticks: int) -> None:
        """Hear how long a mission lasted."""


def _hall_class() -> type["SimulatedClients"]:
    """Programs replace `print` to make it flush, and Numba cannot load if it has no name."""
    theirs: Any = builtins.print

    def named(*arguments: Any, **options: Any) -> None:
        theirs(*arguments, **options)

    named.__module__, named.__name__ = "builtins", "print"
    builtins.print = theirs if isinstance(theirs, BuiltinFunctionType) else named
    try:
        from numba.core.registry import cpu_target

        from oresund.malmo.simulated.pool import SimulatedClients

        cpu_target.target_context.refresh()  # or Numba would load the rest of itself later
        return SimulatedClients
    finally:
        builtins.print = theirs


current = Backend(Clock())
