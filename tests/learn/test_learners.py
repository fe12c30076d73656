"""The promises that every learner keeps."""

import copy
import random
from functools import partial
from typing import Any

import numpy as np
import pytest
import safetensors.torch
import torch
from gymnasium import spaces
from gymnasium.vector import AutoresetMode
from gymnasium.wrappers import TransformObservation, TransformReward
from learn.toys import Clock, Echo, Treadmill, batch_of, build, cartpole, noisy_module, same, train
from torch import nn

from oresund.errors import OresundError

EVERYTHING_ON: dict[str, dict[str, Any]] = {
    "ppo": {"kl_weight": 0.2, "value_clip": 0.1, "final_entropy_weight": 0},
    "dqn": {"prioritised": True, "dueling": True, "buffer_size": 700, "target_period": 300}
    | {"steps_per_update": 20, "target_mix": 0.5},
}
PICTURES = list(np.eye(3 * 4 * 4)[[0, 21, 47]].reshape(3, 3, 4, 4))
FAR_APART = [[5000.0, -3.0], [5001.0, -3.0], [5002.0, -3.0]]


def advanced(learner: Any, times: int = 2) -> Any:
    for _ in range(times):
        learner.advance()
    return learner


def checkpoint(learner: Any) -> list[dict[str, torch.Tensor]]:
    parts = learner.weights(), learner.state()
    return [safetensors.torch.load(safetensors.torch.save(part)) for part in parts]


@pytest.mark.parametrize(
    ("env", "changes"),
    [
        (Echo([1, -1, 0], spaces.Discrete(3, start=-1)), {}),
        (Echo([[0, 2], [1, 0], [1, 1]], spaces.MultiDiscrete([2, 3])), {"precision": "bfloat16"}),
        (Echo([2, 0, 1], spaces.Discrete(3), FAR_APART), {"normalise_observations": True}),
        (
            Echo([2, 0, 1], spaces.Discrete(3), PICTURES),
            {"network": {"kind": "conv", "channels": [4]}},
        ),
        (
            Echo([2, 0, 1], spaces.Discrete(3)),
            {"module": nn.Sequential(nn.Linear(3, 16), nn.Tanh())},
        ),
    ],
    ids=["one-hot", "multi-discrete", "normalised", "conv", "own module"],
)
def test_it_learns_to_answer_cues(name: str, env: Echo, changes: dict[str, Any]) -> None:
    learner = build(name, batch_of(partial(copy.deepcopy, env)), steps=2500, gamma=0, **changes)
    train(learner)
    assert learner.policy()(env.all_cues()).tolist() == env.answers


@pytest.mark.parametrize(("times_out", "value"), [(True, 1 / (1 - 0.8)), (False, 1)])
def test_a_truncation_bootstraps_and_a_termination_does_not(
    name: str, mode: AutoresetMode, times_out: bool, value: float
) -> None:
    """Learning from a reset, which pays 0 and looks like any other step, would lower the value."""
    envs = batch_of(partial(Treadmill, 3 if times_out else 1, times_out), 8, mode)
    changes = {"scale_rewards": False} if name == "ppo" else {}
    learner = build(name, envs, gamma=0.8, steps=3000 if times_out else 1500, **changes)
    train(learner)
    assert learner.network(torch.ones(1, 1))[-1].item() == pytest.approx(value, rel=0.02)


def test_the_normaliser_weighs_all_of_a_run_alike(name: str) -> None:
    learner = build(
        name, batch_of(partial(Clock, 10_000), 2), steps=1000, normalise_observations=True
    )
    train(learner)
    assert learner.weights()["normaliser.mean"].item() == pytest.approx(learner.steps / 4, rel=0.03)


def test_nothing_is_learned_from_a_reset(name: str) -> None:
    def run(reward_on_reset: float) -> Any:
        envs: Any = batch_of(cartpole)
        step = envs.step

        def tampered(actions: Any) -> Any:
            observations, rewards, *rest = step(actions)
            return observations, np.where(rewards == 0, reward_on_reset, rewards), *rest

        envs.step = tampered
        return advanced(build(name, envs)).weights()

    assert same(run(0), run(1000))


@pytest.mark.parametrize("precision", ["float32", "bfloat16"])
@pytest.mark.parametrize("module", [None, noisy_module()], ids=["built in", "own module"])
def test_a_seed_repeats_its_run(name: str, module: nn.Module | None, precision: str) -> None:
    def run(seed: int) -> Any:
        return advanced(build(name, batch_of(cartpole), seed, module, precision=precision), 1)

    first, again, other = run(0), run(0), run(2**62 - 1)
    assert same(first.weights(), again.weights())
    assert same(first.state(), again.state())
    assert not same(first.weights(), other.weights())


def test_one_seed_gives_each_env_its_own_episode(name: str) -> None:
    starts = build(name, batch_of(cartpole), seed=0).state()["stream.observations"]
    assert np.array_equal(starts, batch_of(cartpole).reset(seed=0)[0])
    assert len(starts.unique(dim=0)) == len(starts)


@pytest.mark.parametrize("module", [None, noisy_module()], ids=["built in", "own module"])
def test_global_generators_are_left_alone(name: str, module: nn.Module | None) -> None:
    def states() -> Any:
        return random.getstate(), np.random.get_state(legacy=False), torch.get_rng_state().numpy()

    before = states()
    advanced(build(name, batch_of(cartpole), module=module), 1).policy()
    np.testing.assert_equal(states(), before)


def test_a_users_module_is_copied_and_its_frozen_weights_stay(name: str) -> None:
    module = nn.Sequential(nn.Linear(4, 4).requires_grad_(False), noisy_module())
    original = copy.deepcopy(module.state_dict())
    trained = advanced(build(name, batch_of(cartpole), module=module), 1).network.encoder.module
    assert same(module.state_dict(), original)
    changed = {
        key: not torch.equal(new, original[key]) for key, new in trained.state_dict().items()
    }
    assert not changed["0.weight"]
    assert changed["1.0.weight"]
    assert changed["1.1.running_mean"]


@pytest.mark.parametrize("module", [None, noisy_module()], ids=["built in", "own module"])
def test_a_resumed_run_is_the_uninterrupted_one(
    name: str, mode: AutoresetMode, module: nn.Module | None
) -> None:
    changes = EVERYTHING_ON[name] | {"normalise_observations": True, "steps": 4000}
    envs, new_envs = batch_of(cartpole, 8, mode), batch_of(cartpole, 8, mode)
    learner = advanced(build(name, envs, 0, module, **changes), 1)
    resumed = build(name, new_envs, 1, module, **changes)
    vars(new_envs).update(copy.deepcopy(vars(envs)))
    resumed.restore(*checkpoint(learner), envs_restored=True)
    expected, found = learner.advance(), resumed.advance()
    assert same(resumed.weights(), learner.weights())
    assert same(resumed.state(), learner.state())
    assert (found.steps, found.losses) == (expected.steps, expected.losses)
    assert found.episodes.returns.tolist() == expected.episodes.returns.tolist()


def test_without_its_envs_a_run_goes_on_from_new_episodes(name: str) -> None:
    make = partial(Treadmill, 50)
    learner, resumed = advanced(build(name, batch_of(make))), build(name, batch_of(make))
    resumed.restore(*checkpoint(learner))
    assert resumed.steps == learner.steps
    assert torch.equal(resumed.state()["optimiser.mean"], learner.state()["optimiser.mean"])
    assert {length for _ in range(4) for length in resumed.advance().episodes.lengths} == {50}


def test_a_state_that_does_not_fit_changes_nothing(name: str) -> None:
    weights, state = checkpoint(advanced(build(name, batch_of(cartpole, 4)), 1))
    learner = build(name, batch_of(cartpole, 8))
    before = checkpoint(learner)
    with pytest.raises(OresundError, match="Use the same settings"):
        learner.restore(weights, state, envs_restored=True)
    assert all(map(same, checkpoint(learner), before))


def test_a_damaged_state_is_explained(name: str) -> None:
    learner = build(name, batch_of(cartpole))
    weights, state = checkpoint(learner)
    state["random"][:10] = 0
    with pytest.raises(OresundError, match="damaged"):
        learner.restore(weights, state)


def test_a_batch_of_one_sample_gives_no_nan(name: str) -> None:
    changes = {"rollout_steps": 1} if name == "ppo" else {"steps_per_update": 1, "warmup_steps": 0}
    envs = batch_of(cartpole, 1)
    learner = build(name, envs, batch_size=1, steps=40, normalise_observations=True, **changes)
    losses = [value for report in train(learner) for value in report.losses.values()]
    assert losses
    assert np.isfinite(losses).all()
    assert all(tensor.isfinite().all() for tensor in learner.weights().values())


@pytest.mark.parametrize("precision", ["float32", "bfloat16"])
@pytest.mark.parametrize(
    "spoil",
    [
        partial(TransformReward, func=lambda reward: np.nan),
        partial(TransformObservation, func=lambda seen: seen * -np.nan, observation_space=None),
    ],
    ids=["reward", "observation"],
)
def test_nan_from_an_env_stops_training(name: str, spoil: Any, precision: str) -> None:
    learner = build(name, batch_of(lambda: spoil(cartpole())), precision=precision)
    with pytest.raises(OresundError, match="not finite"):
        learner.advance()


@pytest.mark.parametrize(
    ("changes", "message"),
    [({"num_envs": 3}, "there are 8 envs"), ({"seed": -1}, "seed"), ({"seed": None}, "seed")],
)
def test_a_bad_start_is_explained(name: str, changes: dict[str, Any], message: str) -> None:
    with pytest.raises(OresundError, match=message):
        build(name, batch_of(cartpole), **changes)


def test_a_module_that_loses_samples_is_explained(name: str) -> None:
    class Short(nn.Module):
        def forward(self, batch: torch.Tensor) -> torch.Tensor:
            return batch[:8]

    with pytest.raises(OresundError, match=r"a batch of 64 into \(64, 4\), but it gave \(8, 4\)"):
        build(name, batch_of(cartpole), module=Short()).advance()
