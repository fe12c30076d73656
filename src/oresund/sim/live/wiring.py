"""The arrays behind a `Console`, and reading them from Python on every tick."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from oresund.kernels import address_of, dtype_of
from oresund.kernels.storage import Storage
from oresund.sim.live.briefing import Briefing
from oresund.sim.live.console import OVERFLOWED, Console, play
from oresund.sim.live.readings import Readings
from oresund.sim.stage import Stage
from oresund.sim.state import Outcome
from oresund.sim.stepping import step_worlds

FIRST_NUMBERS = 512  # of an agent's readings


class Wiring:
    """Joins one mission to one world. It serves for as long as both are used again."""

    def __init__(self, briefing: Briefing, stage: Stage) -> None:
        self.briefing, self.stage = briefing, stage
        reporters = briefing.reporters
        lengths = {"cells": max(each.cell_count for each in reporters), "numbers": FIRST_NUMBERS}
        self._readings = readings = Storage(Readings, len(reporters), lengths)
        senses = [each.senses.heads for each in reporters]
        readings.point("senses", np.concatenate(senses, dtype=senses[0].dtype))
        self._storage = Storage.single(
            Console,
            step=address_of(step_worlds),
            scratch=stage.scratch,
            episode=stage.episodes.heads,
            counters=np.zeros(3, np.int64),
            outcome=np.zeros(1, dtype_of(Outcome)),
            readings=readings.heads,
        )
        self.console: Any = self._storage.first
        # Indexing takes NumPy about as long as a tick takes, so it is done once.
        self._ticks = readings.heads["tick"]
        self._cells = list(readings.arrays["cells"])
        self._numbers = [row.data for row in readings.arrays["numbers"]]

    def look(self) -> None:
        """Take every agent's readings, with more room for them if they need it."""
        while play(self.console, False, True) & OVERFLOWED:
            self._readings.replace("numbers", np.tile(self._readings.arrays["numbers"], 2))
            self._numbers = [row.data for row in self._readings.arrays["numbers"]]

    def readings_of(self, role: int) -> tuple[memoryview, NDArray[Any], int]:
        """Its numbers, its cells, and the tick at which they were taken."""
        return self._numbers[role], self._cells[role], self._ticks.item(role)
