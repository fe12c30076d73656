"""PPO's loop: act for a rollout, estimate advantages, then descend the clipped loss."""

from typing import Any

import numpy as np
import torch
from gymnasium.vector import VectorEnv
from numpy.typing import NDArray
from torch import Tensor, nn

from oresund.learn.base import NetworkLearner, mean_losses
from oresund.learn.normalisers import RewardScaler
from oresund.learn.ppo.advantages import estimate_advantages, standardise
from oresund.learn.ppo.distributions import Categorical, Distribution, Gaussian
from oresund.learn.ppo.losses import adapted_kl_weight, policy_loss, value_loss
from oresund.learn.ppo.rollout import Rollout, Samples, in_full_batches
from oresund.learn.settings import PPOSettings


class PPO(NetworkLearner[PPOSettings]):
    """A `Learner` for discrete, multi-discrete and continuous actions."""

    SAVED = (*NetworkLearner.SAVED, "_scaler", "kl_weight")

    def __init__(
        self,
        envs: VectorEnv[Any, Any, Any],
        settings: PPOSettings,
        seed: int,
        network: nn.Module | None = None,
    ) -> None:
        super().__init__(envs, settings, seed, network, "actor_critic")
        self.kl_weight = settings.kl_weight
        self._scaler = RewardScaler(settings.num_envs, settings.gamma)
        self._distribution: Distribution = (
            Categorical(self._blueprint.actions.choices, self.device)
            if self.network.log_deviations is None
            else Gaussian(self.network.log_deviations)
        )
        shape = settings.rollout_steps, settings.num_envs, *self._blueprint.observations.input_shape
        self._input_room = torch.empty(shape, dtype=self.dtype, device=self.device)

    def _iterate(self) -> dict[str, float]:
        learning_rate = self._learning_rate()  # taken first, or the last update's would be 0
        with torch.no_grad():
            rollout = self._collect()
            if not rollout.acted.any():
                return {}
            samples = self._appraise(rollout)
        self._set_training(True)
        losses = self._learn(samples, rollout.acted, learning_rate)
        self._set_training(False)
        return losses

    def _predict(self, inputs: Tensor) -> tuple[Tensor, Tensor]:
        """The action distribution's parameters, and the states' values."""
        scores, values = self.network.forward(inputs).split_with_sizes((self._blueprint.scores, 1))
        return self._distribution.parameters(scores), values.squeeze(0)

    def _collect(self) -> Rollout:
        """Step every env `rollout_steps` times."""
        space, stream, rollout = self._blueprint.actions, self._stream, Rollout(self._input_room)
        shape = self.settings.rollout_steps, space.size, self.settings.num_envs
        noise = self._tensor(self._distribution.noise(self._random, shape))
        for inputs, draws in zip(rollout.inputs, noise, strict=True):
            self._update_normaliser()
            inputs.copy_(self.network.prepare(self._tensor(stream.observations)))
            parameters, values = self._predict(inputs)
            actions = self._distribution.sample(parameters, draws)
            outcome = stream.step(space.decode(actions.cpu().numpy()))
            rollout.record(parameters, actions, values, outcome)
        return rollout

    def _appraise(self, rollout: Rollout) -> Samples:
        """Work out how much better than expected each action turned out."""
        settings, rewards = self.settings, rollout.rewards
        if settings.scale_rewards:
            ended = rollout.terminated | rollout.truncated
            rewards = self._scaler.scale(rewards, ended, rollout.acted)
        advantages = estimate_advantages(
            rewards,
            rollout.values,
            self._successor_values(rollout),
            rollout.terminated,
            rollout.truncated,
            settings.gamma,
            settings.gae_lambda,
        )
        returns = rollout.values + advantages
        if settings.normalise_advantages:
            advantages = standardise(advantages, rollout.acted)
        parameters, actions = torch.cat(rollout.parameters, 1), torch.cat(rollout.actions, 1)
        return Samples(
            inputs=rollout.inputs.flatten(0, 1),
            parameters=parameters,
            actions=actions,
            log_likelihoods=self._distribution.log_likelihood(parameters, actions),
            values=self._tensor(rollout.values.ravel()),
            advantages=self._tensor(advantages.ravel()),
            returns=self._tensor(returns.ravel()),
        )

    def _successor_values(self, rollout: Rollout) -> NDArray[np.float32]:
        """Each step's next value, except after a time-out, when that may be a new episode's."""
        values = np.vstack([rollout.values[1:], self._values(self._stream.observations)])
        if rollout.truncated.any():
            values[rollout.truncated] = self._values(np.concatenate(rollout.timed_out))
        return values

    def _values(self, observations: NDArray[np.float32]) -> NDArray[np.float32]:
        batches = in_full_batches(np.arange(len(observations)), self.settings.num_envs)
        values = [self._predict(self._inputs(observations[rows]))[1] for rows in batches]
        return torch.cat(values)[: len(observations)].cpu().numpy()

    def _learn(
        self, samples: Samples, acted: NDArray[np.bool_], learning_rate: float
    ) -> dict[str, float]:
        """Take `epochs` passes over the samples where an env acted."""
        settings, real, history = self.settings, np.flatnonzero(acted), []
        entropy_weight = self._annealed(settings.entropy_weight, settings.final_entropy_weight)
        batch_size = min(settings.batch_size, acted.size)
        for _ in range(settings.epochs):
            for indices in self._tensor(
                in_full_batches(self._random.permutation(real), batch_size)
            ):
                losses = self._losses(samples.select(indices), entropy_weight)
                self._optimiser.step(losses["loss"], learning_rate)
                history.append({name: loss.detach() for name, loss in losses.items()})
        last_epoch = mean_losses(history[-len(history) // settings.epochs :])
        self.kl_weight = adapted_kl_weight(self.kl_weight, last_epoch["kl"], settings.kl_target)
        return mean_losses(history)

    def _losses(self, batch: Samples, entropy_weight: float) -> dict[str, Tensor]:
        settings, distribution = self.settings, self._distribution
        parameters, values = self._predict(batch.inputs)
        log_ratios = distribution.log_likelihood(parameters, batch.actions) - batch.log_likelihoods
        policy = policy_loss(log_ratios, batch.advantages, settings.clip)
        value = value_loss(values, batch.values, batch.returns, settings.value_clip)
        entropy = distribution.entropy(parameters).mean()
        kl = distribution.divergence(batch.parameters, parameters).mean()
        loss = policy + settings.value_weight * value - entropy_weight * entropy
        if self.kl_weight:
            loss = loss + self.kl_weight * kl
        return {"loss": loss, "policy": policy, "value": value, "entropy": entropy, "kl": kl}
