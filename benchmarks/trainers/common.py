"""The env that every contender trains on, and the trunk that the peers are given."""

from itertools import pairwise

import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, VectorEnv
from torch import nn

ACTIONS = 4
EPISODE_STEPS = 100
FRAMES = 8  # batches of observations that the env cycles through


class NoiseEnvs(VectorEnv):
    """Random observations and rewards, whatever the action. Episodes end in turn."""

    def __init__(self, num_envs, inputs):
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

    def reset(self, *, seed=None, options=None):
        return self._frames[0].copy(), {}

    def step(self, actions):
        self._time += 1
        frame, row = self._frames[self._time % FRAMES].copy(), self._time % EPISODE_STEPS
        return frame, self._rewards[row], self._ends[row], self._never, {}


def trunk(inputs, hidden):
    """Oresund's network, without its head, from stock PyTorch layers."""
    layers = nn.Sequential()
    for before, after in pairwise((inputs, *hidden)):
        layers.extend([nn.Linear(before, after), nn.ReLU(inplace=True)])
    return layers
