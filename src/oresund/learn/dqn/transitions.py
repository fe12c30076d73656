"""Joins successive steps into n-step transitions."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from oresund.learn.state import Stateful
from oresund.learn.stream import Outcome


class Transitions(NamedTuple):
    """A row each. The target of an action is `reward + discount * value(successor)`."""

    observations: NDArray[np.float32]
    actions: NDArray[np.int64]
    rewards: NDArray[np.float32]
    discounts: NDArray[np.float32]
    successors: NDArray[np.float32]


class Window(Stateful):
    """Holds the transitions that began in the last `n_step` steps. Arrays are (slot, env).

    One stops growing when its episode ends. A time-out leaves it a discount, so that it
    bootstraps from the final observation; a termination does not.
    """

    SAVED_WITH_ENVS = (
        *("_slot", "_observations", "_actions", "_rewards", "_discounts", "_successors"),
        *("_real", "_growing"),
    )

    def __init__(self, n_step: int, gamma: float, num_envs: int, shape: tuple[int, ...]) -> None:
        self._gamma = np.float32(gamma)
        self._slot = 0
        self._observations, self._successors = np.zeros((2, n_step, num_envs, *shape), np.float32)
        self._actions = np.zeros((n_step, num_envs), np.int64)
        self._rewards, self._discounts = np.zeros((2, n_step, num_envs), np.float32)
        self._real, self._growing = np.zeros((2, n_step, num_envs), bool)

    def begin(self, observations: NDArray[np.float32], actions: NDArray[np.int64]) -> None:
        """Start a transition in each env. Call before the envs step."""
        self._observations[self._slot] = observations
        self._actions[self._slot] = actions
        self._rewards[self._slot] = 0
        self._discounts[self._slot] = 1

    def extend(self, outcome: Outcome) -> Transitions:
        """Add a step to each growing transition, and return the oldest, which are now whole."""
        growing = self._growing
        self._real[self._slot] = growing[self._slot] = outcome.acted
        self._rewards += np.where(growing, self._discounts * outcome.rewards, 0)
        self._discounts *= np.where(growing, self._gamma * ~outcome.terminated, 1)
        self._slot = oldest = (self._slot + 1) % len(growing)
        stopping = growing & (outcome.terminated | outcome.truncated)
        stopping[oldest] = growing[oldest]
        self._successors[stopping] = outcome.successors[stopping.nonzero()[1]]
        growing ^= stopping
        (envs,) = self._real[oldest].nonzero()
        fields = self._observations, self._actions, self._rewards, self._discounts, self._successors
        return Transitions(*(field[oldest].take(envs, 0) for field in fields))
