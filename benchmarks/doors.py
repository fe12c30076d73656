"""What it costs to bring your own task or learner: steps in a second of processor time.

OMP_NUM_THREADS=1 NUMBA_NUM_THREADS=1 python benchmarks/doors.py
"""

import re
import tempfile
import time
from pathlib import Path

import numpy as np
from stable_baselines3.common.env_util import make_vec_env as one_by_one

import oresund
from oresund.envs.sb3 import make_vec_env

ROOT = Path(__file__).parents[1]
WORLDS, SECONDS = 1024, 1.5


def speed(envs, choices):
    actions = np.random.default_rng(0).integers(choices, size=(64, envs.num_envs))
    envs.reset()
    calls, start = 0, time.process_time()
    while (elapsed := time.process_time() - start) < SECONDS:
        envs.step(actions[calls % len(actions)])
        calls += 1
    return calls * envs.num_envs / elapsed


def compiled_island(folder):
    """The tutorial's game, with its kernels in place of its NumPy functions."""
    tutorial = (ROOT / "docs/own-task.md").read_text(encoding="utf-8")
    game, *_, kernels = re.findall(r"```python\n(.*?)```", tutorial, re.DOTALL)
    path = Path(folder, "compiled.py")
    path.write_text(game[: game.index("def observe")] + kernels)
    return path


with tempfile.TemporaryDirectory() as scratch:
    cases = {
        "The island, in NumPy": (oresund.make_vec(ROOT / "examples/island.py", WORLDS), 9),
        "The island, compiled": (oresund.make_vec(compiled_island(scratch), WORLDS), 9),
        "Pac-Man, `make_vec`": (oresund.make_vec("pacman", WORLDS), 3),
        "Pac-Man, the SB3 adapter": (make_vec_env("pacman", WORLDS), 3),
        "Pac-Man, SB3's own `make_vec_env`": (one_by_one(lambda: oresund.make("pacman"), 32), 3),
    }
    for name, case in cases.items():
        print(f"| {name} | {round(speed(*case), -3):,.0f} |")
