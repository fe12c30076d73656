"""The simulator's speed through `make_vec` and `make`, against EnvPool in the same run.

    pip install ".[benchmarks]" && python benchmarks/simulator.py

Actions are random; observations and resets are included. Each figure is a median of five.
"""

import os
import subprocess
import sys
import tempfile
import time
import warnings
from itertools import cycle
from pathlib import Path
from statistics import median

import envpool
import numpy as np

import oresund
from oresund.envs import export_episode
from oresund.mission import write_mission

TASKS = ("pacman", "arena:3", "stealth:complex", "arrows:4", "arrows:random", "carts:4")
WORLDS = 1024
SECONDS, REPEATS = 0.6, 5
FIRST_STEP = "import oresund; env = oresund.make('pacman'); env.reset(); env.step(0)"


def rates(step, count_ticks=lambda: 0):
    """Calls and ticks a second."""
    samples = []
    for _ in range(REPEATS + 1):  # the first warms up
        start, ticks, calls = time.perf_counter(), count_ticks(), 0
        while (elapsed := time.perf_counter() - start) < SECONDS:
            step()
            calls += 1
        samples.append((calls / elapsed, (count_ticks() - ticks) / elapsed))
    return [median(column) for column in zip(*samples[1:], strict=True)]


def random_actions(space):
    space.seed(0)
    return cycle([space.sample() for _ in range(997)])


def envpool_steps():
    envs = envpool.make_gymnasium("MiniGrid-DoorKey-8x8-v0", num_envs=WORLDS)
    envs.reset()
    actions = cycle(np.random.default_rng(0).integers(7, size=(997, WORLDS), dtype=np.int32))
    return rates(lambda: envs.step(next(actions)))[0] * WORLDS


def batch(task, threads=None):
    envs = oresund.make_vec(task, WORLDS, threads=threads)
    envs.reset(seed=0)
    actions = random_actions(envs.action_space)
    calls, ticks = rates(lambda: envs.step(next(actions)), lambda: envs.simulation.ticks)
    return calls * WORLDS, ticks


def single(task):
    env = oresund.make(task)
    env.reset(seed=0)
    actions = random_actions(env.action_space)
    return rates(lambda: any(env.step(next(actions))[2:4]) and env.reset())[0]


def tabular(task, steps=4_000_000):
    """Steps a second of Q-learning, with the env and the run's files included."""
    seen = []
    with tempfile.TemporaryDirectory() as folder:
        oresund.train(
            task, learner="q", steps=steps, out=folder, report=False, on_progress=seen.append
        )
    return seen[-1].steps_per_second


def start_up():
    """Seconds from starting Python to the first step: with an empty cache, and then again."""
    with tempfile.TemporaryDirectory() as cache:
        for _ in range(2):
            start, environment = time.perf_counter(), {**os.environ, "ORESUND_CACHE_DIR": cache}
            subprocess.run([sys.executable, "-c", FIRST_STEP], env=environment, check=True)
            yield time.perf_counter() - start


def main():
    warnings.simplefilter("ignore")
    peer = max(envpool_steps() for _ in range(3))  # its best, should the machine be noisy
    print(f"EnvPool DoorKey-8x8, {WORLDS} envs: {peer:,.0f} steps a second\n")
    print("| Task | Ticks/s | Against EnvPool | Steps/s | Threads against one | `make`, steps/s |")
    print("|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        mission = Path(folder, "pacman.xml")
        mission.write_text(write_mission(export_episode("pacman")), encoding="utf-8")
        for task in (*TASKS, mission):
            (steps, ticks), (_, alone) = batch(task), batch(task, threads=1)
            figures = f"{ticks:,.0f} | {ticks / peer:.1f}x | {steps:,.0f} | {ticks / alone:.1f}x"
            print(f"| `{Path(task).name}` | {figures} | {single(task):,.0f} |", flush=True)
    for task in ("arrows:1", "arrows:4"):
        print(
            f"Q-learning on {task}: {median(tabular(task) for _ in range(3)):,.0f} steps a second",
            flush=True,
        )
    print("First step: {:.1f} s with the first compile, {:.1f} s afterwards".format(*start_up()))


if __name__ == "__main__":
    main()
