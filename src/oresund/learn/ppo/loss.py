"""PPO's clipped surrogate loss, and its gradient with respect to the network's outputs."""

from dataclasses import dataclass

import torch
from torch import Tensor

from oresund.learn.ppo.distributions import Distribution, TermGradients
from oresund.learn.ppo.rollout import Samples
from oresund.learn.settings import PPOSettings

# The adaptive penalty follows RLlib, which the published Pac-Man agent was trained with.
KL_TOLERANCE = 2.0
KL_RAISE = 1.5
KL_LOWER = 0.5
MIN_KL_WEIGHT = 1e-8  # halving without end would reach 0, from which it could never rise


@dataclass(frozen=True)
class PPOLoss:
    """`terms` defines the loss, and `gradients` computes its gradient faster than autograd."""

    distribution: Distribution
    settings: PPOSettings
    entropy_weight: float
    kl_weight: float

    def terms(self, outputs: Tensor, batch: Samples) -> dict[str, Tensor]:
        """The loss and its unweighted terms, as means over the minibatch."""
        parameters, values = read_outputs(self.distribution, outputs)
        policy = -torch.minimum(*self._surrogates(parameters, batch)).mean()
        error, clipped_error = values - batch.returns, self._clipped(values, batch) - batch.returns
        value = torch.maximum(error.square(), clipped_error.square()).mean()
        entropy = self.distribution.entropy(parameters).mean()
        kl = self.distribution.divergence(batch.parameters, parameters).mean()
        loss = policy + self.settings.value_weight * value
        loss = loss - self.entropy_weight * entropy + self.kl_weight * kl
        return {"loss": loss, "policy": policy, "value": value, "entropy": entropy, "kl": kl}

    def gradients(self, outputs: Tensor, batch: Samples) -> Tensor:
        """The loss's gradient, shaped like `outputs`. It is zero where a clip is active."""
        parameters, values = read_outputs(self.distribution, outputs)
        share = 1 / len(values)
        surrogates, clipped_surrogates = self._surrogates(parameters, batch)
        # A surrogate is exp(log-likelihood) times a constant, so it is its own derivative.
        logp_grads = surrogates.masked_fill_(clipped_surrogates < surrogates, 0).mul_(-share)
        terms = TermGradients(logp_grads, -self.entropy_weight * share, self.kl_weight * share)
        action_grads = self.distribution.backward(
            batch.parameters, parameters, batch.actions, terms
        )
        errors = values - batch.returns
        if self.settings.value_clip is not None:
            clipped_errors = self._clipped(values, batch) - batch.returns
            errors.masked_fill_(clipped_errors.abs() > errors.abs(), 0)
        value_grads = errors.mul_(2 * self.settings.value_weight * share)
        return torch.cat([action_grads, value_grads.unsqueeze(0)])

    def _surrogates(self, parameters: Tensor, batch: Samples) -> tuple[Tensor, Tensor]:
        """The surrogates: ratio * advantage, and clip(ratio) * advantage."""
        log_likelihoods = self.distribution.log_likelihood(parameters, batch.actions)
        ratios, clip = (log_likelihoods - batch.log_likelihoods).exp(), self.settings.clip
        return ratios * batch.advantages, ratios.clamp(1 - clip, 1 + clip) * batch.advantages

    def _clipped(self, values: Tensor, batch: Samples) -> Tensor:
        clip = self.settings.value_clip
        return values if clip is None else values.clamp(batch.values - clip, batch.values + clip)


def read_outputs(distribution: Distribution, outputs: Tensor) -> tuple[Tensor, Tensor]:
    """Split a network's outputs into the distribution's parameters and the states' values."""
    return distribution.parameters(outputs[:-1]), outputs[-1]


def adapted_kl_weight(weight: float, divergence: float, target: float) -> float:
    """Raise the KL penalty if the divergence was well above its target; lower it if well below."""
    if divergence > target * KL_TOLERANCE:
        return weight * KL_RAISE
    if divergence < target / KL_TOLERANCE and weight > MIN_KL_WEIGHT:
        return weight * KL_LOWER
    return weight
