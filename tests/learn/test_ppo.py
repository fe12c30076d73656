from functools import partial
from typing import Any

import gymnasium as gym
import numpy as np
import pytest
import torch
from gymnasium import spaces
from gymnasium.vector import AutoresetMode
from learn.toys import Clock, Echo, batch_of, build, cartpole, mean_cartpole_return, same, train


@pytest.mark.parametrize("precision", ["float32", "bfloat16"])
def test_it_solves_cartpole(precision: str) -> None:
    changes = {"rollout_steps": 32, "batch_size": 512, "epochs": 4, "learning_rate": 0.002}
    envs, network = gym.make_vec("CartPole-v1", 64), {"hidden": [64, 64]}
    learner = build("ppo", envs, steps=120_000, network=network, precision=precision, **changes)
    train(learner)
    assert mean_cartpole_return(learner.policy()) >= 475


def test_it_learns_continuous_actions() -> None:
    answers = [[11.0, -0.5], [13.0, 0.5]]
    make = partial(
        Echo, answers, spaces.Box(np.array([10, -1], np.float32), np.array([14, 1], np.float32))
    )
    learner = build("ppo", batch_of(make), steps=6000, gamma=0)
    reports = train(learner)
    np.testing.assert_allclose(learner.policy()(make().all_cues()), answers, atol=0.15)
    assert reports[-1].losses["entropy"] < reports[0].losses["entropy"] - 0.5


@pytest.mark.parametrize("rollout_steps", [3, 8])
def test_a_truncation_is_valued_by_its_final_observation(
    mode: AutoresetMode, rollout_steps: int
) -> None:
    envs = batch_of(partial(Clock, 3, times_out=True), 2, mode)
    learner = build("ppo", envs, rollout_steps=rollout_steps)
    with torch.no_grad():
        rollout = learner._collect()
        found = learner._next_values(rollout)[rollout.acted]
        expected = learner.network(rollout.inputs[rollout.acted] + 1)[-1]
    np.testing.assert_allclose(found, expected, rtol=1e-5)


def test_the_kl_penalty_holds_the_divergence_near_its_target() -> None:
    def divergence(**changes: Any) -> float:
        fast = {"clip": 10, "epochs": 8, "steps": 2500, "final_learning_rate": None}
        reports = train(build("ppo", batch_of(cartpole), **fast, **changes))
        return float(np.median([report.losses["kl"] for report in reports[-8:]]))

    assert divergence(kl_weight=0.2, kl_target=0.001) < 0.004 < divergence()


@pytest.mark.parametrize(("final_rate", "moves"), [(0, False), (None, True)])
def test_the_learning_rate_anneals_to_its_final_value(final_rate: int | None, moves: bool) -> None:
    learner = build("ppo", batch_of(cartpole), steps=100, final_learning_rate=final_rate)
    first = learner.weights()
    train(learner)
    last = learner.weights()
    learner.advance()
    assert not same(first, last)
    assert same(last, learner.weights()) != moves


def test_the_entropy_weight_anneals() -> None:
    learner = build("ppo", batch_of(cartpole), steps=500, entropy_weight=1, final_entropy_weight=0)
    for report in train(learner):
        loss, policy, value, entropy, _ = report.losses.values()
        weight = (policy + 0.5 * value - loss) / entropy
        assert weight == pytest.approx(max(1 - report.steps / 500, 0), abs=1e-4)
