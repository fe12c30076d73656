"""Times PPO and DQN against Stable-Baselines3, with the same network, settings and env.

    python benchmarks/learners.py [--seconds 3] [--threads N] [CASE ...]

The env costs next to nothing, as Oresund's do, so the learners are what is timed. The contenders
take turns, so that a busy machine slows them alike. Stable-Baselines3 computes in float32;
Oresund is shown in float32 and in the precision that it picks.
"""

import argparse
import time
from collections.abc import Callable
from statistics import median
from typing import Any, NamedTuple

import numpy as np
import stable_baselines3 as sb3
import torch
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, VectorEnv
from rich.console import Console
from rich.table import Table
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
from stable_baselines3.common.vec_env import VecEnv
from torch import nn

from oresund.learn import LEARNERS, DQNSettings, PPOSettings, make_settings

TURNS = 5
ACTIONS = 4
EPISODE_STEPS = 100
FRAMES = 8  # batches of observations that the env cycles through

# Only what both libraries have.
PPO = {"scale_rewards": False, "rollout_steps": 32, "epochs": 2, "batch_size": 2048}
DQN = {"double": False, "n_step": 1, "loss": "huber", "exploration": "constant", "epsilon": 0.05}
SMALL, LARGE = {"network": {"hidden": [64, 64]}}, {"network": {"hidden": [256, 256]}}

Advance = Callable[[], int]  # trains for a moment, and returns the steps taken


class Case(NamedTuple):
    learner: str
    inputs: int
    settings: dict[str, Any]


CASES = {
    "ppo-64": Case("ppo", 4, PPO | SMALL | {"num_envs": 256}),
    "ppo-128": Case("ppo", 64, PPO | {"num_envs": 1024}),
    "ppo-256": Case("ppo", 300, PPO | LARGE | {"num_envs": 1024}),
    "dqn-64": Case(
        "dqn", 4, DQN | SMALL | {"num_envs": 1, "batch_size": 32, "steps_per_update": 4}
    ),
    "dqn-128": Case("dqn", 64, DQN | {"num_envs": 64, "batch_size": 256, "steps_per_update": 64}),
}


class NoiseEnvs(VectorEnv[Any, Any, Any]):
    """Random observations and rewards, whatever the action. Episodes end in turn."""

    def __init__(self, num_envs: int, inputs: int) -> None:
        self.metadata = {"autoreset_mode": AutoresetMode.NEXT_STEP}
        self.num_envs = num_envs
        self.single_observation_space = spaces.Box(-np.inf, np.inf, (inputs,))
        self.single_action_space = spaces.Discrete(ACTIONS)
        random = np.random.default_rng(0)
        self._frames = random.standard_normal((FRAMES, num_envs, inputs), np.float32)
        self._rewards = random.random((EPISODE_STEPS, num_envs), np.float32)
        self._ends = np.arange(EPISODE_STEPS)[:, None] == np.arange(num_envs) % EPISODE_STEPS
        self._never = np.zeros(num_envs, bool)
        self._time = 0

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[Any, dict[str, Any]]:
        return self._frames[0].copy(), {}

    def step(self, actions: Any) -> tuple[Any, Any, Any, Any, dict[str, Any]]:
        self._time += 1
        frame, row = self._frames[self._time % FRAMES].copy(), self._time % EPISODE_STEPS
        return frame, self._rewards[row], self._ends[row], self._never, {}


class ForStableBaselines(VecEnv):
    """The same envs behind Stable-Baselines3's own batched interface."""

    def __init__(self, envs: NoiseEnvs) -> None:
        self._envs = envs
        self._infos: list[dict[str, Any]] = [{} for _ in range(envs.num_envs)]
        super().__init__(envs.num_envs, envs.single_observation_space, envs.single_action_space)

    def reset(self) -> Any:
        return self._envs.reset()[0]

    def step_async(self, actions: Any) -> None:
        self._actions = actions

    def step_wait(self) -> Any:
        observations, rewards, ends, _, _ = self._envs.step(self._actions)
        return observations, rewards, ends, self._infos

    def get_attr(self, attr_name: str, indices: Any = None) -> list[Any]:
        return [None] * self.num_envs

    def _unused(self, *arguments: Any, **keywords: Any) -> Any:
        raise NotImplementedError

    close = set_attr = env_method = env_is_wrapped = _unused


class SharedTrunk(BaseFeaturesExtractor):
    """How Stable-Baselines3 is given one trunk for all its heads."""

    def __init__(self, space: spaces.Box, hidden: tuple[int, ...]) -> None:
        super().__init__(space, hidden[-1])
        self.layers = nn.Sequential()
        for before, after in zip((space.shape[0], *hidden), hidden, strict=False):
            self.layers.extend([nn.Linear(before, after), nn.ReLU()])

    def forward(self, observations: torch.Tensor) -> Any:
        return self.layers(observations)


def settings_of(case: Case, precision: str = "float32") -> Any:
    common = {"steps": 10**12, "device": "cpu", "precision": precision}
    return make_settings(case.learner, case.settings, common)


def ours(case: Case, precision: str) -> Advance:
    settings = settings_of(case, precision)
    learner = LEARNERS[case.learner].learner(NoiseEnvs(settings.num_envs, case.inputs), settings, 0)

    def advance() -> int:
        before = learner.steps
        return learner.advance().steps - before

    return advance


def theirs(case: Case) -> Advance:
    settings = settings_of(case)
    trunk = {"hidden": settings.network.hidden}
    common = {
        "policy": "MlpPolicy",
        "env": ForStableBaselines(NoiseEnvs(settings.num_envs, case.inputs)),
        "policy_kwargs": {
            "net_arch": [],
            "features_extractor_class": SharedTrunk,
            "features_extractor_kwargs": trunk,
        },
        "learning_rate": settings.learning_rate,
        "batch_size": settings.batch_size,
        "max_grad_norm": settings.max_gradient_norm,
        "device": "cpu",
    }
    model, steps = (their_ppo if case.learner == "ppo" else their_dqn)(settings, common)

    def advance() -> int:
        before = model.num_timesteps
        return int(
            model.learn(steps, reset_num_timesteps=False, log_interval=None).num_timesteps - before
        )

    return advance


def their_ppo(settings: PPOSettings, common: dict[str, Any]) -> tuple[Any, int]:
    """The model, and the steps to ask it for at a time."""
    model = sb3.PPO(
        n_steps=settings.rollout_steps,
        n_epochs=settings.epochs,
        ent_coef=settings.entropy_weight,
        **common,
    )
    return model, settings.rollout_steps * settings.num_envs


def their_dqn(settings: DQNSettings, common: dict[str, Any]) -> tuple[Any, int]:
    model = sb3.DQN(
        buffer_size=settings.buffer_size,
        learning_starts=settings.warmup_steps,
        train_freq=int(settings.steps_per_update) // settings.num_envs,
        target_update_interval=settings.target_period,
        exploration_initial_eps=settings.epsilon,
        exploration_final_eps=settings.epsilon,
        **common,
    )
    return model, 128 * int(settings.steps_per_update)


def rate(advance: Advance, seconds: float = 0, least_steps: int = 1) -> float:
    start, steps = time.perf_counter(), 0
    while steps < least_steps or time.perf_counter() - start < seconds:
        steps += advance()
    return steps / (time.perf_counter() - start)


def compare(case: Case, seconds: float) -> list[float]:
    """Median rates of Stable-Baselines3, and of Oresund in float32 and as it chooses."""
    contenders = [theirs(case), ours(case, "float32"), ours(case, "auto")]
    for advance in contenders:
        rate(advance, least_steps=2 * DQNSettings().warmup_steps)
    turns = [[rate(advance, seconds / TURNS) for advance in contenders] for _ in range(TURNS)]
    steps_per_unit = case.settings.get("steps_per_update", 1)
    return [median(rates) / steps_per_unit for rates in zip(*turns, strict=True)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("cases", nargs="*", help=f"any of {', '.join(CASES)}; all if left out")
    parser.add_argument("--seconds", type=float, default=3, help="for each contender and case")
    parser.add_argument("--threads", type=int, default=torch.get_num_threads())
    arguments = parser.parse_args()
    if unknown := set(arguments.cases) - CASES.keys():
        parser.error(f"unknown case {unknown.pop()!r}; choose from {', '.join(CASES)}")
    torch.set_num_threads(arguments.threads)
    table = Table("Case", "Per second", "SB3", "Oresund, float32", "Oresund")
    table.title = f"Threads: {arguments.threads}; Stable-Baselines3 {sb3.__version__}"
    for name in arguments.cases or CASES:
        peer, *own = compare(CASES[name], arguments.seconds)
        unit = "steps" if CASES[name].learner == "ppo" else "gradient steps"
        table.add_row(name, unit, f"{peer:,.0f}", *(f"{it:,.0f} ({it / peer:.1f}x)" for it in own))
    Console().print(table)


if __name__ == "__main__":
    main()
