"""DQN's loop: act, store the transitions, and take the gradient steps that have fallen due."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium.vector import VectorEnv
from numpy.typing import NDArray
from torch import Tensor, nn

from oresund.learn.checked import Range
from oresund.learn.dqn import loss
from oresund.learn.dqn.loss import Fit, Numbers, Target
from oresund.learn.dqn.replay import PrioritisedReplay, Replay, Transitions, Window
from oresund.learn.hardware import dqn_needs
from oresund.learn.network import Head, Network
from oresund.learn.neural import NetworkLearner
from oresund.learn.schedules import EpsilonGreedy
from oresund.learn.settings import DQNSettings
from oresund.learn.state import Saved

UPDATES_AT_ONCE = 64  # in one call of `advance`
MOST_STEPS_AT_ONCE = 32_768


class DQN(NetworkLearner[DQNSettings]):
    """A `Learner` for discrete actions. Each combination of a multi-discrete space is one."""

    SAVED = (*NetworkLearner.SAVED, "updates", "replay", "target", "_window")

    def __init__(
        self,
        envs: VectorEnv[Any, Any, Any],
        settings: DQNSettings,
        seed: int,
        network: nn.Module | None = None,
    ) -> None:
        head: Head = "dueling_q" if settings.dueling else "q"
        super().__init__(envs, settings, seed, network, head, dqn_needs)
        shape = self._blueprint.observations.input_shape
        self.updates = 0
        """Gradient steps so far."""
        self.replay = (
            PrioritisedReplay(settings.buffer_size, shape, settings.priority_exponent)
            if settings.prioritised
            else Replay(settings.buffer_size, shape)
        )
        self.target = None if settings.target_refresh == "none" else Target(self.network, settings)
        steps_at_once = min(settings.steps_per_update, settings.buffer_size, MOST_STEPS_AT_ONCE)
        span = max(int(steps_at_once // settings.num_envs), 1)
        self._window = Window(span, settings.n_step, settings.gamma, settings.num_envs, shape)
        self._explorer = EpsilonGreedy(settings, self._blueprint.scores, self._random)

    def check(self, saved: Saved) -> None:
        for name in ("replay.actions", "window.actions"):
            saved.require_within(name, Range(0, self._blueprint.scores - 1))

    def _restore(
        self, weights: Mapping[str, Tensor], state: Mapping[str, Tensor] | None, with_envs: bool
    ) -> None:
        super()._restore(weights, state, with_envs)
        if state is None and self.target is not None:
            self.target.mix_in(1.0)
        # A run is never further behind than its window. Making up any more could take for ever.
        self.updates = max(self.updates, self._updates_due(self.steps - self._window.acted.size))

    def _updates_due(self, steps: int) -> int:
        return int((steps - self.settings.warmup_steps) // self.settings.steps_per_update)

    def _iterate(self) -> dict[str, float]:
        settings, stream, history = self.settings, self._stream, []
        end = self.steps + min(UPDATES_AT_ONCE * settings.steps_per_update, MOST_STEPS_AT_ONCE)
        while self.steps < end:
            self._act()
            due = self._updates_due(self.steps)
            while self.updates < due and self.replay.size:
                history.append(self._learn())
            if self.target is not None:
                self.target.refresh_if_due(stream.steps, stream.episodes)
        if not history:
            return {}
        errors = np.concatenate([fit.errors for fit in history])
        values = np.concatenate([fit.values for fit in history])
        losses = loss.sample_losses(errors, settings.loss == "huber")
        return {"loss": float(losses.mean()), "q": float(values.mean())}

    def _act(self) -> None:
        """Step every env once."""
        self._update_normaliser()
        actions = self._explorer.choose(self.settings.num_envs, self.steps, self._best_actions)
        self._window.begin(self._stream.observations, actions)
        outcome = self._stream.step(self._blueprint.actions.decode_joint(actions))
        if transitions := self._window.finish(outcome):
            self.replay.add(transitions)

    def _best_actions(self) -> NDArray[np.int64]:
        scores = self._array(self.network.forward(self._inputs(self._stream.observations)))
        actions: NDArray[np.int64] = scores[: self._blueprint.scores].argmax(0)
        return actions

    def _learn(self) -> Fit:
        """Take one gradient step."""
        settings, replay = self.settings, self.replay
        slots = replay.draw(settings.batch_size, self._random)
        batch = replay.take(slots)
        targets = self._targets(batch)
        trace = self.network.trace(self._inputs(batch.observations))
        outputs, huber = self._array(trace.outputs), settings.loss == "huber"
        fit = loss.fit(outputs, batch.actions, targets, huber=huber, dueling=settings.dueling)
        slopes = fit.slopes
        if isinstance(replay, PrioritisedReplay):
            slopes *= replay.importance(slots, self._annealed(settings.importance_exponent, 1.0))
            replay.reprioritise(slots, fit.errors)
        self.network.backward(trace, self._tensor(slopes))
        self._optimiser.step(self._learning_rate())
        self.updates += 1
        return fit

    def _targets(self, batch: Transitions) -> Numbers:
        successors = self._inputs(batch.successors)
        judge = self.network if self.target is None else self.target.network
        picking = judging = self._q_values(judge, successors)
        if self.settings.double and self.target is not None:
            picking = self._q_values(self.network, successors)
        return loss.targets(batch, self.settings.reward_scale, picking, judging)

    def _q_values(self, network: Network, inputs: Tensor) -> Numbers:
        return loss.q_values(self._array(network.forward(inputs)), self.settings.dueling)
