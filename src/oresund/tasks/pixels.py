"""How tasks are learned from pixels, in place of their own observations."""

from collections.abc import Mapping
from typing import Any

from oresund.tasks.task import Task

# Small enough that a gradient step costs about as much as drawing its frames.
NETWORK = {"kind": "conv", "patch": 4, "channels": (16, 32, 32), "stride": 2, "hidden": (128,)}
PPO = {"network": NETWORK, "num_envs": 64, "batch_size": 256, "steps": 5_000_000}
DQN = {"network": NETWORK, "num_envs": 16, "batch_size": 64, "buffer_size": 20_000}
PPO_BY_TASK = {"pacman:empty": {"steps": 400_000, "gamma": 0.95, "gae_lambda": 0.9}}


def pixel_training(task: Task) -> Mapping[str, Mapping[str, Any]]:
    """For each learner that has a network, the settings that differ from its defaults."""
    return {"ppo": {**PPO, **PPO_BY_TASK.get(task.name, {})}, "dqn": DQN}
