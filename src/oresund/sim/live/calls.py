"""MERGED: The compiled calls that drive one world: queue a command, and run a tick and look.

The arrays behind a `TickArguments`, and reading them from Python on every tick.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from oresund.game.state import Scratch
from oresund.kernels import Float32, Ref, Rows, address_of, dtype_of, kernel, record
from oresund.kernels.intrinsics import call
from oresund.kernels.storage import Storage
from oresund.sim.build.world import WorldBuilder
from oresund.sim.capacity import has_capacity
from oresund.sim.commands.queue import send
from oresund.sim.live.config import MissionConfig
from oresund.sim.live.readings import Readings, take_readings
from oresund.sim.state import Episode, StepResult
from oresund.sim.step import step_worlds

STALLED, OVERFLOWED, PAID, FINISHED = 1, 2, 4, 8  # what Python has to see to after a call


@record
class TickArguments:
    """The arguments of `step_worlds` for a batch of one, so that Python passes a single pointer."""

    step: int  # the address of `step_worlds`
    scratch: Ref[Scratch]
    episode: Rows[Episode]
    counters: Rows[int]
    nothing: Rows[Float32]
    outcome: Rows[StepResult]
    readings: Rows[Readings]  # for each role


@kernel
def queue_command(
    console: TickArguments,
    operation: int,
    verb: int,
    role: int,
    in_turn: bool,
    a: float,
    b: float,
    c: float,
) -> bool:
    """False if there is no room for it."""
    episode = console.episode[0]
    if not has_capacity(episode):
        return False
    command = send(episode, role, operation, a)
    command.verb, command.in_turn, command.b, command.c = verb, in_turn, b, c
    return True


@kernel
def play(console: TickArguments, ticking: bool, looking: bool) -> int:
    """Run a tick, or the rest of one; then take readings for each agent that still plays."""
    episode, status = console.episode[0], 0
    if ticking:
        empty = console.nothing.reshape(1, 0)  # type: ignore[attr-defined]
        console.counters[0], console.outcome[0].pending = 0, True
        batch = console.episode
        call(
            console.step,
            (console.scratch, console.counters, batch, batch, empty, empty, console.outcome),
        )
        if console.outcome[0].pending:
            return STALLED
    for role in range(len(episode.agents)):
        if episode.agents[role].quit_handlers:
            status |= FINISHED
        elif looking and not take_readings(episode, console.readings[role]):
            status |= OVERFLOWED
    for earning in episode.earnings:
        status |= PAID * earning.paid
    return status


FIRST_NUMBERS = 512  # of an agent's readings


class TickBuffers:
    """Joins one mission to one world. It serves for as long as both are used again."""

    def __init__(self, config: MissionConfig, builder: WorldBuilder) -> None:
        self.config, self.builder = config, builder
        reporters = config.reporters
        lengths = {"cells": max(each.cell_count for each in reporters), "numbers": FIRST_NUMBERS}
        self._readings = readings = Storage(Readings, len(reporters), lengths)
        senses = [each.senses.heads for each in reporters]
        readings.point("senses", np.concatenate(senses, dtype=senses[0].dtype))
        self._storage = Storage.single(
            TickArguments,
            step=address_of(step_worlds),
            scratch=builder.scratch,
            episode=builder.episodes.heads,
            counters=np.zeros(3, np.int64),
            outcome=np.zeros(1, dtype_of(StepResult)),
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
