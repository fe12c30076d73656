"""How long a report takes, and how that grows with the episodes that a run has trained on.

    python benchmarks/reports.py

A task's report is timed as the whole command, from starting Python, for a briefly trained run.
Its baselines and its search for a win and a loss stop after 2 seconds each on any machine.
"""

import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path

from timing import heading, row

import oresund
from oresund.experiments import write_report
from oresund.experiments.runs.checkpoint import WEIGHTS, read_group, write_checkpoint

TASKS = ("arrows:1", "stealth:complex")  # the lightest report, and the heaviest
TRAINING_STEPS = 100_000
EPISODES = (10**4, 10**5, 10**6, 10**7)


def seconds(work, *arguments, **options):
    start = time.perf_counter()
    work(*arguments, **options)
    return time.perf_counter() - start


def repeat_episodes(folder, count):
    """Repeat a run's episode rows until it has `count` of them."""
    table, checkpoint = folder / "episodes.csv", folder / "checkpoint.safetensors"
    with table.open() as file:
        names, *lines = islice(file, EPISODES[0])
    with table.open("w") as file:
        file.writelines([names, *islice(cycle(lines), count)])
    header, weights = read_group(checkpoint, WEIGHTS)
    write_checkpoint(checkpoint, replace(header, episode_rows=count), {WEIGHTS: weights})


def commands(folders):
    heading("`oresund report`", "Seconds")
    for task, folder in folders.items():
        oresund.train(task, steps=TRAINING_STEPS, out=folder)  # its report compiles what is needed
        command = [sys.executable, "-m", "oresund", "report", folder]
        row(f"`{task}`", seconds(subprocess.check_output, command))


def growth(folder):
    heading("Training episodes", "Seconds in `write_report`", "Against a tenth as many")
    before = None
    for count in EPISODES:
        repeat_episodes(folder, count)
        taken = seconds(write_report, folder)
        row(f"{count:,}", taken, taken / before if before else "")
        before = taken


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        runs = {task: Path(scratch, f"run-{number}") for number, task in enumerate(TASKS)}
        commands(runs)
        growth(runs[TASKS[0]])
