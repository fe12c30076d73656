"""When DQN acts at random, and how."""

import numpy as np
from numpy.typing import NDArray

from oresund.errors import OresundError
from oresund.learn.base import interpolate
from oresund.learn.settings import DQNSettings


def epsilon_at(steps: int, settings: DQNSettings) -> float:
    """The chance of a random action after `steps` steps."""
    match settings.exploration:
        case "constant":
            return settings.epsilon
        case "linear":
            progress = steps / (settings.exploration_share * settings.steps)
            return interpolate(settings.epsilon, settings.final_epsilon, progress)
        case "exponential":
            return max(settings.epsilon * settings.epsilon_decay**steps, settings.final_epsilon)


class RandomActions:
    """Draws action indices, evenly or by preset weights."""

    def __init__(self, actions: int, weights: tuple[float, ...] | None) -> None:
        if weights is not None and len(weights) != actions:
            raise OresundError(
                f"action_weights needs a weight for each of {actions} actions; got {len(weights)}."
            )
        self._totals = np.cumsum(weights or np.ones(actions))

    def draw(self, count: int, random: np.random.Generator) -> NDArray[np.int64]:
        draws: NDArray[np.float64] = random.random(count) * self._totals[-1]
        return self._totals.searchsorted(draws, side="right")
