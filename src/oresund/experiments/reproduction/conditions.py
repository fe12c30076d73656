"""An experimental condition (one agent on one task, over seeds), and its budget at each size."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import Enum
from typing import Any

from oresund.experiments.config import RunConfig
from oresund.experiments.evaluation import DEFAULT_PRESET, EvalSpec
from oresund.experiments.jobs import Baseline, Job
from oresund.experiments.scoring import DEFAULT_EPISODES
from oresund.learn.settings import merged_tables
from oresund.tasks import find_task

ORIGINAL = "original"
QUICK_SEEDS = 2
QUICK_EPISODE_SHARE = 0.2  # of an evaluation


class Size(Enum):
    """How much work a reproduction does."""

    QUICK = "quick"
    FULL = "full"
    UNCUT = "uncut"


@dataclass(frozen=True, eq=False)
class Condition:
    """A learner to train from each seed or, with `policy`, a baseline to score once."""

    task: str
    preset: str = DEFAULT_PRESET
    policy: str | None = None
    learner: str | None = None
    env: Mapping[str, Any] = field(default_factory=dict)
    settings: Mapping[str, Any] = field(default_factory=dict)
    """The settings in which the experiment differs from the preset."""
    cut: Mapping[str, Any] = field(default_factory=dict)
    """The settings that are changed only to save time."""
    quick_share: float = 0.1
    """The fraction of the cut steps that a quick reproduction trains for. With 0, it is skipped."""
    seeds: int = 3
    episodes: int = DEFAULT_EPISODES
    seed_parameter: str | None = None
    """A parameter of the task that is set to each run's seed."""

    def jobs(self, size: Size) -> list[Job]:
        quick = size is Size.QUICK
        if quick and not self.quick_share:
            return []
        share = QUICK_EPISODE_SHARE if quick else 1
        episodes = DEFAULT_EPISODES if size is Size.UNCUT else round(self.episodes * share)
        if self.policy:
            eval_spec = EvalSpec(find_task(self.task, self.preset), dict(self.env), episodes)
            return [Job(Baseline(eval_spec, self.policy))]
        seeds = range(1, (QUICK_SEEDS if quick else self.seeds) + 1)
        return [Job(replace(self.config(size, seed), episodes=episodes)) for seed in seeds]

    def config(self, size: Size, seed: int = 1) -> RunConfig:
        layers = [self.settings] if size is Size.UNCUT else [self.settings, self.cut]
        if size is Size.QUICK:
            steps = self.config(Size.FULL).settings.steps
            layers.append({"steps": max(round(steps * self.quick_share), 1)})
        own = {"parameters": {self.seed_parameter: seed}} if self.seed_parameter else {}
        env = merged_tables(self.env, own)
        return RunConfig.of(
            self.task, *layers, learner=self.learner, preset=self.preset, seed=seed, env=env
        )
