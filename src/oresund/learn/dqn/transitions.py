"""Joins successive steps into n-step transitions."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from oresund.learn.checked import Range
from oresund.learn.state import Saved, Stateful
from oresund.learn.stream import Outcome


class Transitions(NamedTuple):
    """A row each. The target of an action is `reward + discount * value(successor)`."""

    observations: NDArray[np.float32]
    actions: NDArray[np.int64]
    rewards: NDArray[np.float32]
    discounts: NDArray[np.float32]
    successors: NDArray[np.float32]


class Window(Stateful):
    """The latest steps, kept until `span` of them each have `n_step - 1` more after them.

    Arrays are (time, env). With few envs, joining steps in bulk costs far less than one by one.
    """

    SAVED_WITH_ENVS = ("_length", "_observations", "_actions", *Outcome._fields)

    def __init__(
        self, span: int, n_step: int, gamma: float, num_envs: int, input_shape: tuple[int, ...]
    ) -> None:
        shape = span + n_step - 1, num_envs
        self._span, self._n_step, self._gamma = span, n_step, np.float32(gamma)
        self._length = 0
        self._observations, self.successors = np.zeros((2, *shape, *input_shape), np.float32)
        self._actions = np.zeros(shape, np.int64)
        self.rewards = np.zeros(shape, np.float32)
        self.terminated, self.truncated, self.acted = np.zeros((3, *shape), bool)
        self._outcomes = [getattr(self, name) for name in Outcome._fields]

    def check(self, saved: Saved) -> None:
        saved.require_within("length", Range(0, len(self.acted) - 1))

    def begin(self, observations: NDArray[np.float32], actions: NDArray[np.int64]) -> None:
        """Call before the envs step, when they may overwrite `observations`."""
        self._observations[self._length] = observations
        self._actions[self._length] = actions

    def finish(self, outcome: Outcome) -> Transitions | None:
        """Call after the envs step. Return the oldest `span` steps' transitions, if now whole."""
        for field, values in zip(self._outcomes, outcome, strict=True):
            field[self._length] = values
        self._length += 1
        if self._length < len(self.acted):
            return None
        transitions = self._join()
        self._length -= self._span
        if self._length:
            for field in (self._observations, self._actions, *self._outcomes):
                field[: self._length] = field[self._span :]
        return transitions

    def _join(self) -> Transitions:
        """A transition stops short at its episode's end, and bootstraps unless it terminated."""
        first = last = self.acted[: self._span].ravel().nonzero()[0]  # indices into flat arrays
        step_discounts = self._gamma * ~self.terminated
        rewards, discounts = self.rewards.take(first), step_discounts.take(first)
        for _ in range(self._n_step - 1):
            going = ~(self.terminated.take(last) | self.truncated.take(last))
            last = last + going * self.acted.shape[1]
            rewards += np.where(going, discounts * self.rewards.take(last), 0)
            discounts *= np.where(going, step_discounts.take(last), 1)
        flat = -1, *self._observations.shape[2:]
        observations = self._observations.reshape(flat).take(first, 0)
        successors = self.successors.reshape(flat).take(last, 0)
        return Transitions(observations, self._actions.take(first), rewards, discounts, successors)
