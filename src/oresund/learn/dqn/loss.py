"""MERGED: DQN's loss, and its gradient with respect to the network's outputs.

Outputs and Q-values are (rows, batch). Everything else holds one number a sample. They are so few
that a chain of PyTorch's operations would spend all its time on calls, so these are compiled loops.

The slowly changing copy of the network that DQN bootstraps from.
"""

import copy
import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from oresund.kernels import Float32, Rows, Table, kernel
from oresund.learn.dqn.replay import Transitions
from oresund.learn.network import Network
from oresund.learn.settings import DQNSettings
from oresund.learn.state import Stateful

HUBER_THRESHOLD = 1.0

Numbers = NDArray[np.float32]


class Fit(NamedTuple):
    """How a batch's actions were valued."""

    values: Numbers
    errors: Numbers
    slopes: Numbers
    """The gradient of the mean of `sample_losses`, for each output."""


def q_values(outputs: Numbers, dueling: bool) -> Numbers:
    """A dueling head's last row is the state's value, and the rest are advantages."""
    if not dueling:
        return outputs
    advantages = outputs[:-1]
    values: Numbers = advantages + (outputs[-1] - advantages.mean(0))
    return values


def targets(batch: Transitions, reward_scale: float, picking: Numbers, judging: Numbers) -> Numbers:
    """Of the successors' Q-values, `picking` choose the next actions and `judging` value them."""
    result = np.empty_like(batch.rewards)
    _fill_targets(batch.rewards, reward_scale, batch.discounts, (picking, judging), result)
    return result


def fit(
    outputs: Numbers, actions: NDArray[np.int64], goals: Numbers, *, huber: bool, dueling: bool
) -> Fit:
    result = Fit(np.empty_like(goals), np.empty_like(goals), np.zeros(outputs.shape, np.float32))
    gain, bound = (1.0, HUBER_THRESHOLD) if huber else (2.0, math.inf)
    _fill_fit(q_values(outputs, dueling), actions, goals, (gain / len(goals), bound), *result)
    if dueling:
        slopes = result.slopes
        slopes[-1] = slopes.sum(0)
        slopes[:-1] -= slopes[-1] / (len(slopes) - 1)
    return result


def sample_losses(errors: Numbers, huber: bool) -> Numbers:
    bounded = errors.clip(-HUBER_THRESHOLD, HUBER_THRESHOLD)
    losses: Numbers = bounded * (errors - bounded / 2) if huber else np.square(errors)
    return losses


@kernel
def _fill_targets(
    rewards: Rows[Float32],
    reward_scale: float,
    discounts: Rows[Float32],
    options: tuple[Table[Float32], Table[Float32]],
    result: Rows[Float32],
) -> None:
    picking, judging = options
    for sample in range(len(rewards)):
        best = 0
        for action in range(1, len(picking)):
            best = action if picking[action][sample] > picking[best][sample] else best
        result[sample] = reward_scale * rewards[sample] + discounts[sample] * judging[best][sample]


@kernel
def _fill_fit(
    options: Table[Float32],
    actions: Rows[int],
    goals: Rows[Float32],
    gain_and_bound: tuple[float, float],
    values: Rows[Float32],
    errors: Rows[Float32],
    slopes: Table[Float32],
) -> None:
    gain, bound = gain_and_bound
    for sample in range(len(actions)):
        values[sample] = options[actions[sample]][sample]
        error = errors[sample] = values[sample] - goals[sample]
        bounded = math.copysign(bound, error) if abs(error) > bound else error  # NaN stays NaN
        slopes[actions[sample]][sample] = gain * bounded


class Target(Stateful):
    """Follows `source` on a schedule that depends only on the run's counts."""

    SAVED = ("network", "_refreshes")

    def __init__(self, source: Network, settings: DQNSettings) -> None:
        self.network = copy.deepcopy(source).requires_grad_(False)
        self._source = source
        self._settings = settings
        self._refreshes = 0

    def refresh_if_due(self, steps: int, episodes: int) -> None:
        settings = self._settings
        count = steps if settings.target_refresh == "steps" else episodes
        periods = count // settings.target_period
        due, self._refreshes = periods - self._refreshes, periods
        if due > 0:  # it is negative after restoring a run that had a shorter period
            self.mix_in(1 - (1 - settings.target_mix) ** due)  # a batch of envs can pass several

    def mix_in(self, share: float) -> None:
        """Buffers, such as batch statistics, are copied whatever the share."""
        for own, source in zip(self.network.parameters(), self._source.parameters(), strict=True):
            own.lerp_(source.detach(), share)
        for buffer, latest in zip(self.network.buffers(), self._source.buffers(), strict=True):
            buffer.copy_(latest)
