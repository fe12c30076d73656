"""One-step temporal-difference control: Q-learning and SARSA (Sutton and Barto, chapter 6)."""

import numpy as np
from numpy.typing import NDArray

from oresund.learn.checked import Range
from oresund.learn.exploration import EpsilonGreedy
from oresund.learn.schedules import Schedule
from oresund.learn.settings import QSettings
from oresund.learn.state import Saved
from oresund.learn.stream import Outcome
from oresund.learn.tabular.learner import Indices, TableLearner
from oresund.learn.tabular.rules import NO_ACTION, Rates, pick_best, update


class QLearning(TableLearner[QSettings]):
    """Learns the values of the best policy, however it explores."""

    def _set_up(self) -> NDArray[np.float64]:
        actions = self._blueprint.actions.combinations
        self._explorer = EpsilonGreedy(self.settings, actions, self._random)
        return np.full(actions, self.settings.initial_value)

    def _choose(self, worlds: Indices, rows: Indices) -> Indices:
        return self._explore(rows)

    def _learn(self, worlds: Indices, rows: Indices, actions: Indices, outcome: Outcome) -> float:
        steps = self.steps - len(worlds)  # as they were when the actions were taken
        successors = self.table.find(outcome.successors.take(worlds, 0))
        return update(
            self.table.values,
            self.table.visits,
            (rows, actions),
            (successors, self._next_actions(worlds, successors, outcome)),
            outcome.rewards.take(worlds).astype(np.float64, copy=False),
            gamma_at(steps, self.settings) * ~outcome.terminated.take(worlds),
            rates_at(steps, self.settings),
        )

    def _next_actions(self, worlds: Indices, successors: Indices, outcome: Outcome) -> Indices:
        """The actions to bootstrap from."""
        return np.full(len(worlds), NO_ACTION)

    def _explore(self, rows: Indices) -> Indices:
        def best() -> Indices:
            actions = np.empty_like(rows)
            pick_best(self.table.values, rows, self._random.random(len(rows)), actions)
            return actions

        return self._explorer.choose(len(rows), self.steps, best)


class Sarsa(QLearning):
    """Learns the values of the policy that it follows, exploration included."""

    SAVED_WITH_ENVS = ("_planned",)

    def check(self, saved: Saved) -> None:
        saved.require_within("planned", Range(NO_ACTION, self._blueprint.actions.combinations - 1))

    def _set_up(self) -> NDArray[np.float64]:
        self._planned = np.full(self.settings.num_envs, NO_ACTION)
        return super()._set_up()

    def _choose(self, worlds: Indices, rows: Indices) -> Indices:
        actions = self._planned.take(worlds)
        starting = actions == NO_ACTION
        actions[starting] = self._explore(rows[starting])
        return actions

    def _next_actions(self, worlds: Indices, successors: Indices, outcome: Outcome) -> Indices:
        """They are chosen before the update and taken after it, unless time has run out."""
        actions, going = np.full(len(worlds), NO_ACTION), ~outcome.terminated.take(worlds)
        actions[going] = self._explore(successors[going])
        self._planned[worlds] = np.where(outcome.truncated.take(worlds), NO_ACTION, actions)
        return actions


def gamma_at(steps: int, settings: QSettings) -> float:
    span = settings.gamma_share * settings.steps
    return Schedule(
        settings.gamma_schedule, settings.gamma, settings.final_gamma, span, settings.gamma_decay
    ).at(steps)


def rates_at(steps: int, settings: QSettings) -> Rates:
    course, first, last = settings.alpha_schedule, settings.alpha, settings.final_alpha
    if course == "visits":
        return Rates(first, settings.visit_exponent, last)
    span = settings.alpha_share * settings.steps
    return Rates(Schedule(course, first, last, span, settings.alpha_decay).at(steps), 0.0, 0.0)
