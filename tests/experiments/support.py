"""Small runs, for the tests of experiments and of the command line."""

from pathlib import Path
from typing import Any

from oresund.experiments import Run, train

CORRIDOR = Path(__file__).with_name("corridor.xml")
STORED = Path(__file__).with_name("stored")
TINY = {"num_envs": 8, "rollout_steps": 16, "batch_size": 64, "network": {"hidden": [8]}}
STEPS = 512


def train_tiny(task: str | Path = CORRIDOR, **changes: Any) -> Run:
    return train(task, **{"learner": "ppo", "steps": STEPS, "settings": TINY, **changes})


def contents(folder: Path) -> dict[str, bytes]:
    return {path.name: path.read_bytes() for path in folder.iterdir()}
