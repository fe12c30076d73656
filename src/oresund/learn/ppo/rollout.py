"""MERGED: What PPO remembers between acting and learning, and how it is dealt into batches.

Generalised advantage estimation (Schulman et al., 2016).
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from torch import Tensor

from oresund.learn.env_runner import Outcome


class Rollout:
    """Steps as they were taken. Arrays are (time, env), and lists have an entry for each time."""

    def __init__(self, inputs: Tensor) -> None:
        """`inputs` is room, shaped (time, env, *input shape), for what the network is shown."""
        shape = inputs.shape[:2]
        self.inputs = inputs
        self.parameters: list[Tensor] = []  # of the distribution that the actions were drawn from
        self.actions: list[Tensor] = []
        self.values = np.empty(shape, np.float32)
        self.rewards = np.empty(shape, np.float32)
        self.terminated, self.truncated, self.acted = np.empty((3, *shape), bool)
        self.timed_out: list[NDArray[np.float32]] = []  # final observations of truncated episodes

    def record(self, parameters: Tensor, actions: Tensor, values: Tensor, outcome: Outcome) -> None:
        time = len(self.actions)
        self.parameters.append(parameters)
        self.actions.append(actions)
        self.values[time] = values.cpu().numpy()
        self.rewards[time] = outcome.rewards
        self.terminated[time] = outcome.terminated
        self.truncated[time] = outcome.truncated
        self.acted[time] = outcome.acted
        self.timed_out.append(outcome.successors[outcome.truncated])


class Samples(NamedTuple):
    """What the loss needs to know of each step. The samples are on the last axis."""

    parameters: Tensor
    actions: Tensor
    log_likelihoods: Tensor
    values: Tensor
    advantages: Tensor
    returns: Tensor

    def dealt(self, batches: Tensor) -> list["Samples"]:
        """The samples that each row of `batches` indexes. One pass a field stays in the cache."""
        indices = batches.flatten()
        fields = (each.gather(-1, indices.expand(*each.shape[:-1], -1)) for each in self)
        split = (each.chunk(len(batches), -1) for each in fields)
        return [Samples(*batch) for batch in zip(*split, strict=True)]


def in_full_batches(indices: NDArray[np.int64], size: int) -> NDArray[np.int64]:
    """Arrange `indices` as (batches, size), filling the last batch up from the start.

    A short batch gives a noisy gradient, and PyTorch builds and keeps a CPU kernel for every
    shape that it meets.
    """
    return np.resize(indices, (math.ceil(len(indices) / size), size))


LEAST_DEVIATION = 1e-8


def estimate_advantages(
    rewards: NDArray[np.float32],
    values: NDArray[np.float32],
    successor_values: NDArray[np.float32],
    terminated: NDArray[np.bool_],
    truncated: NDArray[np.bool_],
    gamma: float,
    gae_lambda: float,
) -> NDArray[np.float32]:
    """Sum each step's temporal-difference errors to the end of its episode, or of the rollout.

    Arrays are (time, env). `successor_values` are those of the observations that the actions
    led to, so a time-out bootstraps from its final observation. A termination does not.
    """
    ahead = np.float32(gamma) * np.where(terminated, 0, successor_values)
    advantages: NDArray[np.float32] = np.add(rewards - values, ahead, dtype=np.float32)
    carries = np.float32(gamma * gae_lambda) * ~(terminated | truncated)
    for time in reversed(range(len(rewards) - 1)):
        advantages[time] += carries[time] * advantages[time + 1]
    return advantages


def standardise(advantages: NDArray[np.float32], acted: NDArray[np.bool_]) -> NDArray[np.float32]:
    """Give the advantages where `acted` a mean of 0 and, unless all are equal, a deviation of 1."""
    real = advantages[acted]
    standardised: NDArray[np.float32] = (advantages - real.mean()) / (real.std() + LEAST_DEVIATION)
    return standardised
