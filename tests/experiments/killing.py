"""Train a run in `whole`, and again in `killed` under twenty SIGKILLs. Print the steps at each.

Each victim is a fork, so that none spends its short life importing.
"""

import json
import os
import random
import signal
import time
from pathlib import Path

import oresund
from oresund.experiments import Run
from oresund.experiments.runs.run import is_run

KILLS = 20
SETTINGS = {"num_envs": 16, "rollout_steps": 8, "batch_size": 64, "network": {"hidden": [16]}}
OPTIONS = {"report": False, "checkpoint_seconds": 0}  # so most kills land in a write


def train_or_resume(folder, **options):
    if is_run(folder):
        return oresund.resume(folder, **OPTIONS, **options)
    return oresund.train(
        "arena:1", out=folder, steps=20_000, settings=SETTINGS, **OPTIONS, **options
    )


def kill_one(iterations, seconds):
    """Kill after a number of iterations and a delay, so a busy machine still makes progress."""
    reader, writer = os.pipe()
    if (victim := os.fork()) == 0:
        try:
            train_or_resume("killed", on_progress=lambda _: os.write(writer, b"."))
        finally:
            os._exit(1)
    os.close(writer)
    for _ in range(iterations):
        os.read(reader, 1)
    time.sleep(seconds)
    os.kill(victim, signal.SIGKILL)
    assert os.waitpid(victim, 0)[1] == signal.SIGKILL
    os.close(reader)


whole, rng, steps = train_or_resume(Path("whole")).checkpoint(), random.Random(0), []
for _ in range(KILLS):
    kill_one(rng.randint(1, 8), rng.uniform(0, whole.processor_seconds / KILLS / 2))
    run = Run("killed")
    run.episodes(), run.losses(), run.policy()
    steps.append(run.checkpoint().steps)
train_or_resume("killed")
print(json.dumps(steps))
