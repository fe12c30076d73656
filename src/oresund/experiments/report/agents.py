"""A stored policy back in its task, playing the episodes that it was evaluated on."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from oresund.envs import make_vec
from oresund.envs.vector import VectorEnv
from oresund.experiments.env_options import merge_options
from oresund.experiments.evaluation import EvalSpec
from oresund.experiments.scoring import Act, Envs, Outcomes, first_evaluation_world, play

if TYPE_CHECKING:
    from oresund.experiments.report.groups import Member
    from oresund.learn import Policy

SECONDS = 2.0  # to find a rare win or loss, or to evaluate an unfinished run
BATCH = 20  # worlds: few, as a policy may be slow, or may never end an episode


def without_pixels(trial: EvalSpec) -> EvalSpec:
    """The same episodes, but faster, for a player that does not look at its observations."""
    return trial._replace(env=merge_options(trial.env, dict.fromkeys(("pixels", "depth"))))


@dataclass(frozen=True)
class Played:
    """An episode of the evaluation, with what it takes to play it again."""

    number: int
    """From 0."""
    seed: int
    """Of its world."""
    won: bool | None
    """None where it cannot be told what a win is."""
    total_reward: float
    metrics: dict[str, float]
    actions: NDArray[Any]
    """Kept, because a network can round differently in a batch of another size."""


@dataclass(frozen=True)
class Agent:
    """A run whose task and policy can be built here."""

    member: Member
    trial: EvalSpec
    policy: Policy

    @property
    def sees_pixels(self) -> bool:
        return bool(self.trial.env.get("pixels"))

    @property
    def hurried(self) -> EvalSpec:
        return self.trial._replace(seconds=SECONDS, largest_batch=BATCH)

    def envs(self, count: int) -> closing[VectorEnv]:
        """Worlds to look into. They have the task's own observations, never pixels."""
        return closing(make_vec(self.trial.task, count, **without_pixels(self.trial).env))

    @cached_property
    def episodes(self) -> list[Played]:
        """The evaluation's first episodes: until there is a win and a loss, or time is up."""
        stored = self.member.evaluation
        is_certain = stored and stored.success_rate in (0, 1)
        endings = 1 if is_certain or not self.trial.has_goal else 2
        found: list[Played] = []
        for batch in self._batches(self.hurried):
            found += batch
            if len({episode.won for episode in found}) >= endings:
                break
        return found

    def typical(self, won: bool | None) -> Played | None:
        """The win or the loss of median length, which is neither the best nor the worst."""
        alike = [episode for episode in self.episodes if episode.won == won]
        alike.sort(key=lambda episode: len(episode.actions))
        return alike[len(alike) // 2] if alike else None

    def retrace(self, episode: Played) -> Iterator[tuple[VectorEnv, float]]:
        """A batch of one world, and the reward: at the start, and after each step."""
        with self.envs(1) as envs:
            envs.reset(seed=episode.seed)
            yield envs, 0.0
            for action in episode.actions:
                yield envs, float(envs.step(action[None])[1][0])

    def _batches(self, trial: EvalSpec) -> Iterator[list[Played]]:
        first = first_evaluation_world(trial.seed, trial.episodes)
        recorder = _Recorder(self.policy, first, trial.has_goal)
        with closing(make_vec(trial.task, trial.batch_size, **trial.env)) as envs:
            metrics = trial.task.metrics
            for batch in play(envs, recorder.begin, first, trial.episodes, metrics, trial.seconds):
                yield recorder.episodes(batch)


class _Recorder:
    """A `Player` that remembers its latest batch's actions."""

    def __init__(self, policy: Act, origin: int, has_goal: bool) -> None:
        self._has_goal = has_goal
        self._policy, self._origin, self._first_world = policy, origin, origin
        self._actions: list[NDArray[Any]] = []

    def begin(self, _envs: Envs, first_world: int) -> Act:
        self._first_world, self._actions = first_world, []
        return self._act

    def _act(self, observations: Any) -> Any:
        self._actions.append(self._policy(observations))
        return self._actions[-1]

    def episodes(self, batch: Outcomes) -> list[Played]:
        actions = np.stack(self._actions, axis=1)
        return [
            Played(
                number=self._first_world + world - self._origin,
                seed=self._first_world + world,
                won=bool(batch.successes[world]) if self._has_goal else None,
                total_reward=float(batch.returns[world]),
                metrics={name: float(values[world]) for name, values in batch.metrics.items()},
                actions=actions[world, :steps].copy(),
            )
            for world, steps in enumerate(batch.steps.tolist())
        ]
