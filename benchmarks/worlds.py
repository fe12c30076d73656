"""What mission files cost through each door: for decorators and saved worlds.

    python benchmarks/worlds.py [--seconds 1] MISSION...

It measures processor time, on one thread, with agents that stand still.
"""

import argparse
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from rich.console import Console
from rich.table import Table

from oresund.mission import Mission, read_mission
from oresund.sim.live import Game
from oresund.sim.simulation import Simulation
from oresund.tasks.mission_file import mission_task

WORLDS, WARM_UP = 64, 3
LIVE_TICKS = 100  # at most, of each mission that is started
COLUMNS = ("Mission", "Env: reset, µs", "Env: tick, µs", "Program: start, µs", "Program: tick, µs")


def cost_of(work: Callable[[], int], seconds: float) -> float:
    """Microseconds for each of what `work` counts, once it has compiled and made room."""
    for _ in range(WARM_UP):
        work()
    began, count = time.process_time(), 0
    while time.process_time() < began + seconds:
        count += work()
    return (time.process_time() - began) / count * 1e6


def env_costs(mission: Mission, seconds: float) -> tuple[float, float]:
    task = mission_task(mission, "timed")
    simulation = Simulation(task.setting, task.script, WORLDS)
    simulation.seed(np.arange(WORLDS), np.arange(WORLDS))
    numbers = sum(each.size for each in (task.script.actions, *task.script.others))
    actions = np.zeros((WORLDS, numbers), np.float32)
    return (
        cost_of(lambda: len(simulation.restart(np.ones(WORLDS, bool))), seconds),
        cost_of(lambda: len(simulation.step(actions)[0]), seconds),
    )


def program_costs(mission: Mission, seconds: float) -> tuple[float, float]:
    game = Game(0, tell=lambda _: None)
    starting = ticking = 0.0
    starts = ticks = 0
    for _ in range(WARM_UP):
        game.start(mission).advance()
    while starting + ticking < 2 * seconds:
        began = time.process_time()
        match, started = game.start(mission), time.process_time()
        while match.ticks < LIVE_TICKS and not match.over:
            match.advance()
        starting, ticking = starting + started - began, ticking + time.process_time() - started
        starts, ticks = starts + 1, ticks + match.ticks
    return starting / starts * 1e6, ticking / ticks * 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=1)
    parser.add_argument("missions", type=Path, nargs="+")
    options, table = parser.parse_args(), Table(*COLUMNS)
    for path in options.missions:
        mission = read_mission(path)
        costs = *env_costs(mission, options.seconds), *program_costs(mission, options.seconds)
        table.add_row(path.name, *(f"{cost:,.1f}" for cost in costs))
    Console().print(table)


if __name__ == "__main__":
    main()
