import tracemalloc

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.vector import SyncVectorEnv
from hypothesis import given, settings
from hypothesis import strategies as st

from oresund.experiments.scoring import Mean, random_policy, score, wilson_interval


class Countdown(gym.Env):
    """Seed s lasts s % 10 + 1 steps, each paying its action. Even lengths are wins."""

    observation_space = gym.spaces.Discrete(1)
    action_space = gym.spaces.Box(0, 1, (1,))

    def reset(self, *, seed=None, options=None):
        self.length = self.left = 1 if seed is None else seed % 10 + 1
        return 0, {}

    def step(self, action):
        self.left -= 1
        won = self.length % 2 == 0
        if self.left:
            return 0, float(action[0]), False, False, {"prize": -1.0}
        info = {"is_success": True, "prize": 10.0 * self.length} if won else {}
        return 0, float(action[0]), won, not won, info


def countdowns(num_envs):
    return SyncVectorEnv([Countdown] * num_envs)


def always_half(envs, _first_world):
    return lambda _observations: np.full((envs.num_envs, 1), 0.5)


@pytest.mark.parametrize("num_envs", [1, 3, 10, 16])
def test_each_world_counts_once_however_short_its_episodes(num_envs):
    scores = score(countdowns(num_envs), always_half, 20, 10, ["prize", "absent"])
    assert (scores.success.count, scores.success.value) == (10, 0.5)
    assert (scores.steps.value, scores.returns.value) == (5.5, 2.75)
    assert scores.steps_to_win.value == 6
    assert scores.metrics["prize"].value == 60
    assert scores.metrics["absent"].value_if_any is None


def test_the_random_policy_scores_the_same_at_any_batch_size():
    returns = {score(countdowns(n), random_policy, 2**62, 50).returns.value for n in (1, 7, 64)}
    assert len(returns) == 1
    assert returns.pop() == pytest.approx(2.75, abs=0.3)


def test_random_actions_never_repeat_across_worlds_or_steps():
    act = random_policy(countdowns(3), 0)
    actions = np.array([act(None) for _ in range(200)])
    assert actions.shape == (200, 3, 1)
    assert len(np.unique(actions)) == 600


def test_memory_does_not_grow_with_the_episodes():
    def peak(episodes):
        envs = countdowns(10)
        tracemalloc.start()
        score(envs, always_half, 0, episodes)
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most

    assert peak(1000) < 2 * peak(20)


@settings(derandomize=True)
@given(st.lists(st.floats(-1e9, 1e9), min_size=1, max_size=50), st.integers(1, 50))
def test_a_mean_is_exactly_the_same_however_it_is_batched(values, batches):
    whole, pieces = Mean(), Mean()
    whole.add(np.array(values))
    for piece in np.array_split(values, batches):
        pieces.add(piece)
    assert pieces.value == whole.value == pytest.approx(np.mean(values), abs=1e-3)


@pytest.mark.parametrize(
    ("successes", "episodes", "expected"),
    [(48, 100, (0.3846, 0.5768)), (0, 10, (0, 0.2775)), (1000, 1000, (0.9962, 1))],
)
def test_wilson_interval(successes, episodes, expected):
    assert wilson_interval(successes, episodes) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(("seconds", "episodes"), [(0, 10), (60, 30)])
def test_when_time_is_up_the_batch_is_finished_and_no_other_is_begun(seconds, episodes):
    scores = score(countdowns(10), always_half, 0, 30, seconds=seconds)
    assert (scores.steps.count, scores.steps.value) == (episodes, 5.5)
