"""Generalised advantage estimation (Schulman et al., 2016)."""

import numpy as np
from numpy.typing import NDArray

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
