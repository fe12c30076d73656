"""How long a new process takes to get going, and how much memory a large batch takes.

python benchmarks/start.py
"""

import os
import subprocess
import sys
import tempfile
import time
from statistics import median

from timing import REPEATS, heading, rounded, row

FIRST_STEP = "import oresund; env = oresund.make('pacman'); env.reset(); env.step(0)"
EVERY_TASK = """
import oresund
for task in oresund.FAMILIES:
    env = oresund.make(task)
    env.reset()
    env.step(env.action_space.sample())
"""
WORLDS = 65_536
LARGE_BATCH = f"""
import resource, oresund
envs = oresund.make_vec("pacman", {WORLDS})
envs.reset(seed=0)
for _ in range(100):
    envs.step(envs.action_space.sample())
print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)
"""


def python(cache, *arguments):
    """Run Python, and return the seconds that it took and its output."""
    start, environment = time.perf_counter(), {**os.environ, "ORESUND_CACHE_DIR": cache}
    command = [sys.executable, *arguments]
    printed = subprocess.run(command, env=environment, check=True, capture_output=True).stdout
    return time.perf_counter() - start, printed


def seconds(cache, *arguments, repeats=REPEATS):
    return f"{rounded(median(python(cache, *arguments)[0] for _ in range(repeats)))} s"


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as cache:
        heading("A new process", "Takes")
        row("`oresund --help`", seconds(cache, "-m", "oresund", "--help"))
        row("Pac-Man's first step, with the compile", seconds(cache, "-c", FIRST_STEP, repeats=1))
        row("Compiling the other four tasks", seconds(cache, "-c", EVERY_TASK, repeats=1))
        row("Pac-Man's first step, once compiled", seconds(cache, "-c", FIRST_STEP))
        kilobytes = int(python(cache, "-c", LARGE_BATCH)[1])
        row(f"{WORLDS:,} Pac-Man worlds, at the peak", f"{rounded(kilobytes * 1024 / 1e6)} MB")
