"""The simulator through `make_vec` and `make`, against EnvPool and Minigrid in the same run.

    python benchmarks/simulator.py

Observations and resets are included. The first run trains a policy for each task, into `RUNS`.
"""

import math
import tempfile
import time
import warnings
from itertools import pairwise
from pathlib import Path
from statistics import median

import envpool
import gymnasium
import minigrid
from gymnasium.vector.utils import batch_space
from timing import REPEATS, heading, random_actions, rates, rounded, row

import oresund
from oresund.envs import export_episode
from oresund.mission import write_mission

TICKS_PER_STEP = {"pacman": 6, "arena:3": 2, "stealth:complex": 2, "arrows:4": 1, "carts:4": 1}
OTHER_VARIANTS = ("pacman:map2", "arena:8", "stealth:lava", "arrows:random", "carts:20")
WORLDS, FEW_WORLDS, MANY_WORLDS = 1024, 32, 8192
WARM_UP_STEPS, TIMED_STEPS = 300, 120  # the second for each repeat
SECONDS = 0.3
RUNS = Path("runs", "benchmarks")
PEER = "MiniGrid-DoorKey-8x8-v0"


def envpool_steps():
    envs = envpool.make_gymnasium(PEER, num_envs=WORLDS)
    envs.reset()
    actions = random_actions(batch_space(envs.action_space, WORLDS))
    return rates(lambda: envs.step(next(actions)))[0] * WORLDS


def batch(task, count=WORLDS, **options):
    """Steps and ticks a second, with random actions."""
    envs = oresund.make_vec(task, count, **options)
    envs.reset(seed=0)
    actions = random_actions(envs.action_space, 211)
    for _ in range(WARM_UP_STEPS * WORLDS // max(count, WORLDS)):
        envs.step(next(actions))
    calls, ticks = rates(lambda: envs.step(next(actions)), lambda: envs.simulation.ticks, SECONDS)
    return calls * count, ticks


def policy_of(task):
    folder = RUNS / task.replace(":", "-")
    if not folder.exists():
        oresund.train(task, seed=1, out=folder, report=False)
    return oresund.load(folder)


def trained_batch(task):
    """As `batch`, with a trained policy's actions. They are recorded first, outside the timing."""
    policy, envs, actions = policy_of(task), oresund.make_vec(task, WORLDS), []
    observations = envs.reset(seed=0)[0]
    for _ in range(WARM_UP_STEPS + REPEATS * TIMED_STEPS):
        actions.append(policy(observations))
        observations = envs.step(actions[-1])[0]
    envs, marks = oresund.make_vec(task, WORLDS), []  # a new one, with no cached paths
    envs.reset(seed=0)
    for step, action in enumerate(actions, 1):
        envs.step(action)
        if step >= WARM_UP_STEPS and (step - WARM_UP_STEPS) % TIMED_STEPS == 0:
            marks.append((time.perf_counter(), envs.simulation.ticks))
    spans = [(b[0] - a[0], b[1] - a[1]) for a, b in pairwise(marks)]
    steps = median(WORLDS * TIMED_STEPS / seconds for seconds, _ in spans)
    return steps, median(ticks / seconds for seconds, ticks in spans)


def single(env):
    env.reset(seed=0)
    actions = random_actions(env.action_space)
    return rates(lambda: any(env.step(next(actions))[2:4]) and env.reset(), seconds=SECONDS)[0]


def times(ratio):
    return f"{rounded(ratio)}x"


def against_envpool():
    peer, results = envpool_steps(), {}
    for task, ticks in TICKS_PER_STEP.items():
        assert oresund.make(task).metadata["ticks_per_step"] == ticks
        results[f"`{task}`", "Random"] = batch(task)
        results[f"`{task}`", "Trained"] = trained_batch(task)
    peer = max(peer, envpool_steps())
    results |= {(f"`{task}`", "Random"): batch(task) for task in OTHER_VARIANTS}
    peer = max(peer, envpool_steps())  # its best, should the machine be noisy
    heading(f"{WORLDS:,} worlds", "Actions", "Steps a second", "Ticks a second", "Against EnvPool")
    row("EnvPool DoorKey-8x8", "Random", peer, "", "")
    for names, (steps, ticks) in results.items():
        row(*names, steps, ticks, times(ticks / peer))


def by_size():
    sizes = (FEW_WORLDS, WORLDS, MANY_WORLDS)
    shared = (f"Two threads against one, {count:,}" for count in sizes[1:])
    heading("Ticks a second", *(f"{count:,} worlds" for count in sizes), *shared)
    for task in TICKS_PER_STEP:
        pairs = [[batch(task, count, threads=n)[1] for n in (2, 1)] for count in sizes[1:]]
        ratios = (times(two / one) for two, one in pairs)
        row(f"`{task}`", batch(task, FEW_WORLDS)[1], *(two for two, _ in pairs), *ratios)


def against_minigrid():
    gymnasium.register_envs(minigrid)
    peer = single(gymnasium.make(PEER))
    results = {task: single(oresund.make(task)) for task in TICKS_PER_STEP}
    peer = max(peer, single(gymnasium.make(PEER)))
    heading("One env", "Steps a second", "Against Minigrid")
    row("Minigrid DoorKey-8x8", peer, "")
    for task, steps in results.items():
        row(f"`{task}`", steps, times(steps / peer))


def mission_files():
    """Each task's exported mission, at the task's pace, with the mission's own observation."""
    heading("Mission of", "Numbers it observes", "The task does", "Ticks a second", "Task's lead")
    cases = [("pacman", "original"), *((task, "default") for task in TICKS_PER_STEP)]
    with tempfile.TemporaryDirectory() as folder:
        for task, preset in cases:
            path = Path(folder, "mission.xml")
            path.write_text(write_mission(export_episode(task)), encoding="utf-8")
            envs = oresund.make(path), oresund.make(task, preset=preset)
            sizes = (f"{math.prod(env.observation_space.shape):,}" for env in envs)
            ticks = batch(path, ticks_per_step=TICKS_PER_STEP[task])[1]
            row(f"`{task}`, {preset}", *sizes, ticks, times(batch(task, preset=preset)[1] / ticks))


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    against_envpool()
    by_size()
    against_minigrid()
    mission_files()
