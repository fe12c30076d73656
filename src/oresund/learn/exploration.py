"""When a learner of action values acts at random, and how."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from oresund.errors import OresundError
from oresund.learn.schedules import Schedule
from oresund.learn.settings import ExplorationSettings


class EpsilonGreedy:
    """Replaces some of the best actions by random ones, drawn evenly or by preset weights."""

    def __init__(
        self, settings: ExplorationSettings, actions: int, random: np.random.Generator
    ) -> None:
        weights = settings.action_weights
        if weights is not None and len(weights) != actions:
            raise OresundError(
                f"action_weights needs a weight for each of {actions} actions; got {len(weights)}."
            )
        self.epsilon = Schedule(
            settings.exploration,
            settings.epsilon,
            settings.final_epsilon,
            settings.exploration_share * settings.steps,
            settings.epsilon_decay,
        )
        self._totals = np.cumsum(weights or np.ones(actions))
        self._random = random

    def choose(
        self, count: int, steps: int, best: Callable[[], NDArray[np.int64]]
    ) -> NDArray[np.int64]:
        """`count` action indices, after `steps` steps. `best` is called only if it is needed."""
        exploring = self._random.random(count) < self.epsilon.at(steps)
        explorers = int(np.count_nonzero(exploring))
        if explorers == count:
            return self._draw(count)
        actions = best()
        if explorers:
            actions[exploring] = self._draw(explorers)
        return actions

    def _draw(self, count: int) -> NDArray[np.int64]:
        draws: NDArray[np.float64] = self._random.random(count) * self._totals[-1]
        return self._totals.searchsorted(draws, side="right")
