"""Running statistics that keep observations and rewards near unit scale."""

import math

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from oresund.learn.state import COUNTS, NON_NEGATIVE, SavedTensors, Stateful

MIN_VARIANCE = 1e-6
MAX_DEVIATIONS = 10.0


class ObservationNormaliser(nn.Module):
    """Standardises each input. Only `update` changes it."""

    count: Tensor
    mean: Tensor
    variance: Tensor

    def __init__(self, shape: tuple[int, ...]) -> None:
        super().__init__()
        self.register_buffer("count", torch.zeros((), dtype=torch.int64))
        self.register_buffer("mean", torch.zeros(shape))
        self.register_buffer("variance", torch.ones(shape))

    def check(self, saved: SavedTensors) -> None:
        saved.require_within("count", COUNTS)
        saved.require_finite("mean")
        saved.require_within("variance", NON_NEGATIVE)

    def update(self, batch: Tensor, repeats: int = 1) -> None:
        """Count every row of `batch` `repeats` times, by Chan's parallel variance algorithm."""
        self.count += len(batch) * repeats
        share = len(batch) * repeats / self.count
        batch_mean = batch.mean(0)
        batch_variance = (batch - batch_mean).square_().mean(0)
        shift = batch_mean - self.mean
        self.variance.lerp_(batch_variance + (1 - share) * shift.square(), share)
        self.mean.lerp_(batch_mean, share)

    def forward(self, batch: Tensor) -> Tensor:
        scale = (self.variance + MIN_VARIANCE).rsqrt_()
        return (batch - self.mean).mul_(scale).clamp_(-MAX_DEVIATIONS, MAX_DEVIATIONS)


class RewardScaler(Stateful):
    """Divides rewards by the root mean square of the discounted return so far.

    The usual standard deviation would vanish, and blow rewards up, where all returns are alike.
    """

    SAVED = ("_count", "_sum_of_squares")
    SAVED_WITH_ENVS = ("_returns",)

    def __init__(self, num_envs: int, gamma: float) -> None:
        self._gamma = gamma
        self._count = 0
        self._sum_of_squares = 0.0
        self._returns = np.zeros(num_envs)

    def scale(
        self, rewards: NDArray[np.float32], ended: NDArray[np.bool_], acted: NDArray[np.bool_]
    ) -> NDArray[np.float32]:
        """Update the statistics with a rollout, and return its scaled rewards, as (time, env)."""
        returns = np.where(acted, rewards, 0).astype(np.float64)
        for row, carry in zip(returns, self._gamma * ~ended, strict=True):
            row += self._returns
            self._returns = row * carry
        self._count += int(np.count_nonzero(acted))
        self._sum_of_squares += float(np.square(returns).sum())
        if not self._sum_of_squares:
            return rewards
        return rewards / np.float32(math.sqrt(self._sum_of_squares / self._count))
