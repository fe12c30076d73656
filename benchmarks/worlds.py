"""What missions that the engine was not tuned to cost, as envs and in Malmo programs.

    python benchmarks/worlds.py [MISSION...]

With no files, it takes the missions under ORESUND_REFERENCE_DIR that run here, and gives
percentiles. It measures processor time on one thread. Envs get random actions, and a step
includes its share of resets. A mission with several agents is timed only in a program.
"""

import os
import sys
import time
import warnings
from contextlib import suppress
from pathlib import Path

import numpy as np
from timing import heading, random_actions, row

import oresund
from oresund.mission import read_mission
from oresund.sim.live import GameInstance

WORLDS, WARM_UP_STEPS = 64, 100
SECONDS = 0.05  # for each figure
LIVE_TICKS = 100  # at most, of each mission that is started
COLUMNS = ("Env: reset, µs", "Env: step, µs", "Program: start, µs", "Program: tick, µs")
PERCENTILES = {"Fastest": 0, "Median": 50, "90th percentile": 90, "Slowest": 100}


def microseconds(work):
    """The least of three, since a subsystem may be loaded during one."""
    costs = []
    for _ in range(3):
        began, calls = time.process_time(), 0
        while (spent := time.process_time() - began) < SECONDS / 3:
            work()
            calls += 1
        costs.append(spent / calls * 1e6)
    return min(costs)


def env_costs(path):
    envs = oresund.make_vec(path, WORLDS, threads=1)
    envs.reset(seed=0)
    reset, actions = microseconds(envs.reset), random_actions(envs.action_space, 97)
    for _ in range(WARM_UP_STEPS):
        envs.step(next(actions))
    return reset / WORLDS, microseconds(lambda: envs.step(next(actions))) / WORLDS


def program_costs(path):
    game, mission, starts, ticks = GameInstance(0, tell=lambda _: None), read_mission(path), [], []
    for _ in range(3):
        began = time.process_time()
        run, started = game.start(mission), time.process_time()
        while run.ticks < LIVE_TICKS and not run.over:
            run.advance()
        starts.append(started - began)
        ticks.append((time.process_time() - started) / run.ticks)
    return min(starts) * 1e6, min(ticks) * 1e6


def survey(folder):
    costs = []
    for path in sorted(folder.glob("missions/*/*.xml")):
        with suppress(oresund.OresundError):  # several agents, default terrain or a missing save
            costs.append((*env_costs(path), *program_costs(path)))
    heading(f"Of {len(costs)} missions", *COLUMNS)
    for name, percentile in PERCENTILES.items():
        row(name, *np.percentile(costs, percentile, axis=0))


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    if sys.argv[1:]:
        heading("Mission", *COLUMNS)
        for path in map(Path, sys.argv[1:]):
            alone = len(read_mission(path).agents) == 1
            row(path.name, *(env_costs(path) if alone else ("", "")), *program_costs(path))
    elif folder := os.environ.get("ORESUND_REFERENCE_DIR"):
        survey(Path(folder))
    else:
        print("Skipped: give it mission files, or set ORESUND_REFERENCE_DIR.")
