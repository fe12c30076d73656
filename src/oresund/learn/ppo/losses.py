"""The terms of PPO's objective. Tensors hold one number a sample."""

import torch
from torch import Tensor

# The rule of RLlib, which the published Pac-Man agent was trained with.
KL_TOLERANCE = 2.0
KL_RAISE = 1.5
KL_LOWER = 0.5
LEAST_KL_WEIGHT = 1e-8  # halving without end would reach 0, from which it could never rise


def policy_loss(log_ratios: Tensor, advantages: Tensor, clip: float) -> Tensor:
    """The clipped surrogate: moving a probability ratio beyond 1 ± `clip` gains nothing."""
    ratios = log_ratios.exp()
    gains = torch.minimum(ratios * advantages, ratios.clamp(1 - clip, 1 + clip) * advantages)
    return -gains.mean()


def value_loss(values: Tensor, old_values: Tensor, returns: Tensor, clip: float | None) -> Tensor:
    """Mean squared error. Moving further than `clip` from the old value gains nothing."""
    errors = (values - returns).square()
    if clip is not None:
        clipped = old_values + (values - old_values).clamp(-clip, clip)
        errors = torch.maximum(errors, (clipped - returns).square())
    return errors.mean()


def adapted_kl_weight(weight: float, divergence: float, target: float) -> float:
    """Raise the penalty after an update that moved too far; lower it after one that hardly did."""
    if divergence > target * KL_TOLERANCE:
        return weight * KL_RAISE
    if divergence < target / KL_TOLERANCE and weight > LEAST_KL_WEIGHT:
        return weight * KL_LOWER
    return weight
