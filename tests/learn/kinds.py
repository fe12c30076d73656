"""A small learner of every kind, between them with every part that a learner can have."""

from functools import partial
from tempfile import TemporaryDirectory
from typing import Any

import gymnasium as gym
from gymnasium import spaces
from gymnasium.vector import AutoresetMode
from learn.toys import Echo, Senses, batch_of, build, cartpole, demonstrate, noisy_module

CUES = [[[[0.0, 1.0]]], [[[1.0, 0.0]]]]
SHORT_PPO = {"rollout_steps": 8, "batch_size": 16, "epochs": 1}
SHORT_DQN = {"steps_per_update": 0.5, "warmup_steps": 24, "batch_size": 8, "buffer_size": 40}
EXTENDED_DQN = SHORT_DQN | {"prioritised": True, "dueling": True, "target_period": 12}
CONV = {"network": {"kind": "conv", "channels": [2]}}
EVERY_SENSE = {
    "network": {"kind": "conv", "channels": [2], "downscale": 2},
    "normalise_observations": True,
    "frame_stack": 2,
    "rnd_weight": 0.1,
}
SHORT_BC = {"batch_size": 8, "memory": 4, "rnd_weight": 0}
TABLE = {"resolution": 0.05, "steps": 40}

KINDS: dict[str, tuple[str, Any, dict[str, Any]]] = {
    "ppo": ("ppo", cartpole, SHORT_PPO | {"normalise_observations": True, "kl_weight": 0.2}),
    "continuous ppo": ("ppo", partial(gym.make, "Pendulum-v1"), SHORT_PPO),
    "conv ppo": ("ppo", partial(Echo, [0, 1], spaces.Discrete(2), CUES), SHORT_PPO | CONV),
    "bfloat16 ppo": ("ppo", cartpole, SHORT_PPO | {"precision": "bfloat16"}),
    "own ppo": ("ppo", cartpole, SHORT_PPO | {"module": noisy_module()}),
    "recurrent ppo": ("ppo", cartpole, SHORT_PPO | {"memory": 4, "frame_stack": 2}),
    "soap ppo": ("ppo", cartpole, SHORT_PPO | {"optimiser": "soap", "memory": 4}),
    "soap dqn": ("dqn", cartpole, SHORT_DQN | {"optimiser": "soap"}),
    "dict ppo": ("ppo", partial(Senses, masked=True), SHORT_PPO | EVERY_SENSE | {"memory": 4}),
    "dict dqn": ("dqn", partial(Senses, masked=True), SHORT_DQN | EVERY_SENSE),
    "dqn": ("dqn", cartpole, SHORT_DQN | {"buffer_size": 100}),
    "extended dqn": ("dqn", cartpole, EXTENDED_DQN | {"normalise_observations": True}),
    "bc": ("bc", partial(Senses, masked=True), EVERY_SENSE | SHORT_BC),
    "q": ("q", cartpole, TABLE | {"alpha_schedule": "visits"}),
    "sarsa": ("sarsa", cartpole, TABLE),
    "score": ("score", cartpole, TABLE),
}


def new(kind: str, mode: AutoresetMode | None = None, **changes: Any) -> Any:
    name, make, settings = KINDS[kind]
    if name != "bc":
        return build(name, batch_of(make, 4, mode), **settings | changes)
    with TemporaryDirectory() as folder:
        demonstrate(make(), lambda env: env.answer, folder, 2)
        return build(name, batch_of(make, 4, mode), demonstrations=folder, **settings | changes)


def trained(kind: str, mode: AutoresetMode | None = None) -> Any:
    learner = new(kind, mode)
    learner.advance()
    return learner


def observations(learner: Any) -> Any:
    sample = learner._stream.envs.observation_space.sample()
    return sample if isinstance(sample, dict) else sample.clip(-9, 9)


def everything(learner: Any) -> dict[str, Any]:
    return learner.weights() | learner.state()
