"""Learners for any Gymnasium vector env.

    settings = make_settings("ppo", {"num_envs": envs.num_envs, "steps": 500_000})
    learner = LEARNERS["ppo"].learner(envs, settings, seed=0)
    while learner.steps < settings.steps:
        report = learner.advance()
    actions = learner.policy()(observations)

PyTorch is imported only when a learner class or `Policy` is first asked for.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from oresund.errors import OresundError, unknown_name
from oresund.learn.interface import Episodes, Learner, Report
from oresund.learn.settings import (
    DQNSettings,
    NetworkSettings,
    PPOSettings,
    QSettings,
    ScoreSettings,
    Settings,
)

if TYPE_CHECKING:
    from oresund.learn.policy import Policy

__all__ = [
    "LEARNERS",
    "DQNSettings",
    "Episodes",
    "Learner",
    "LearnerKind",
    "NetworkSettings",
    "PPOSettings",
    "Policy",
    "QSettings",
    "Report",
    "ScoreSettings",
    "Settings",
    "make_settings",
]


@dataclass(frozen=True)
class LearnerKind:
    """A learner's settings class, import path and one-line summary."""

    settings: type[Settings]
    import_path: str
    summary: str

    @property
    def learner(self) -> type[Learner]:
        learner: type[Learner] = resolve_name(self.import_path)
        return learner


LEARNERS = {
    "ppo": LearnerKind(PPOSettings, "oresund.learn.ppo:PPO", "Proximal policy optimisation"),
    "dqn": LearnerKind(DQNSettings, "oresund.learn.dqn:DQN", "Deep Q-learning"),
    "q": LearnerKind(QSettings, "oresund.learn.tabular.q_learning:QLearning", "Tabular Q-learning"),
    "sarsa": LearnerKind(QSettings, "oresund.learn.tabular.q_learning:Sarsa", "Tabular SARSA"),
    "score": LearnerKind(
        ScoreSettings,
        "oresund.learn.tabular.scoring:Scoring",
        "A scoring rule for one decision",
    ),
}


def make_settings(learner: str, *layers: Mapping[str, Any]) -> Settings:
    """Check and build a learner's settings from plain mappings, of which later ones win."""
    if learner not in LEARNERS:
        raise OresundError(unknown_name("learner", learner, LEARNERS))
    return LEARNERS[learner].settings.from_layers(*layers)


if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name == "Policy":
            return resolve_name("oresund.learn.policy:Policy")
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
