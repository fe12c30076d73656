"""A stored policy and its task, for replaying the episodes that it was evaluated on."""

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
from oresund.experiments.scoring import Envs, EpisodeResults, PolicyFn, first_evaluation_world, play

if TYPE_CHECKING:
    from oresund.experiments.report.groups import Member
    from oresund.learn import Policy

SECONDS = 2.0  # to find a rare win or loss, or to evaluate an unfinished run
BATCH = 20  # worlds: few, as a policy may be slow, or may never end an episode


def without_pixels(eval_spec: EvalSpec) -> EvalSpec:
    """The same episodes without rendering, for a policy that ignores its observations."""
    return eval_spec._replace(env=merge_options(eval_spec.env, dict.fromkeys(("pixels", "depth"))))


@dataclass(frozen=True)
class PlayedEpisode:
    """An episode of the evaluation, with what it takes to play it again."""

    number: int
    """Its index in the evaluation, from 0."""
    seed: int
    """The world seed."""
    won: bool | None
    """None if the task has no goal."""
    total_reward: float
    metrics: dict[str, float]
    actions: NDArray[Any]
    """Kept, because a network can round differently in a batch of another size."""


@dataclass(frozen=True)
class Agent:
    """A run whose task and policy can be built here."""

    member: Member
    eval_spec: EvalSpec
    policy: Policy

    @property
    def sees_pixels(self) -> bool:
        return bool(self.eval_spec.env.get("pixels"))

    @property
    def time_limited(self) -> EvalSpec:
        return self.eval_spec._replace(seconds=SECONDS, largest_batch=BATCH)

    def envs(self, count: int) -> closing[VectorEnv]:
        """Envs for inspecting world state. They have the task's own observations, never pixels."""
        return closing(make_vec(self.eval_spec.task, count, **without_pixels(self.eval_spec).env))

    @cached_property
    def episodes(self) -> list[PlayedEpisode]:
        """The evaluation's first episodes: until there is a win and a loss, or time is up."""
        stored = self.member.evaluation
        is_certain = stored and stored.success_rate in (0, 1)
        endings = 1 if is_certain or not self.eval_spec.has_goal else 2
        found: list[PlayedEpisode] = []
        for batch in self._batches(self.time_limited):
            found += batch
            if len({episode.won for episode in found}) >= endings:
                break
        return found

    def typical(self, won: bool | None) -> PlayedEpisode | None:
        """The win or the loss of median length, which is neither the best nor the worst."""
        alike = [episode for episode in self.episodes if episode.won == won]
        alike.sort(key=lambda episode: len(episode.actions))
        return alike[len(alike) // 2] if alike else None

    def replay_steps(self, episode: PlayedEpisode) -> Iterator[tuple[VectorEnv, float]]:
        """Replay an episode, yielding the one-world env and reward at reset and after each step."""
        with self.envs(1) as envs:
            envs.reset(seed=episode.seed)
            yield envs, 0.0
            for action in episode.actions:
                yield envs, float(envs.step(action[None])[1][0])

    def _batches(self, eval_spec: EvalSpec) -> Iterator[list[PlayedEpisode]]:
        first = first_evaluation_world(eval_spec.seed, eval_spec.episodes)
        recorder = _Recorder(self.policy, first, eval_spec.has_goal)
        with closing(make_vec(eval_spec.task, eval_spec.batch_size, **eval_spec.env)) as envs:
            metrics = eval_spec.task.metrics
            for batch in play(
                envs, recorder.begin, first, eval_spec.episodes, metrics, eval_spec.seconds
            ):
                yield recorder.episodes(batch)


class _Recorder:
    """Records the actions of the latest batch. `begin` is its `PolicyFactory`."""

    def __init__(self, policy: PolicyFn, origin: int, has_goal: bool) -> None:
        self._has_goal = has_goal
        self._policy, self._origin, self._first_world = policy, origin, origin
        self._actions: list[NDArray[Any]] = []

    def begin(self, _envs: Envs, first_world: int) -> PolicyFn:
        self._first_world, self._actions = first_world, []
        return self._act

    def _act(self, observations: Any) -> Any:
        self._actions.append(self._policy(observations))
        return self._actions[-1]

    def episodes(self, batch: EpisodeResults) -> list[PlayedEpisode]:
        actions = np.stack(self._actions, axis=1)
        return [
            PlayedEpisode(
                number=self._first_world + world - self._origin,
                seed=self._first_world + world,
                won=bool(batch.successes[world]) if self._has_goal else None,
                total_reward=float(batch.returns[world]),
                metrics={name: float(values[world]) for name, values in batch.metrics.items()},
                actions=actions[world, :steps].copy(),
            )
            for world, steps in enumerate(batch.steps.tolist())
        ]
