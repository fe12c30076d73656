import json
from typing import Any

import numpy as np
import pytest
import safetensors.torch
import torch
from learn.kinds import KINDS, new, observations
from learn.toys import batch_of, build, cartpole, noisy_module

from oresund.errors import OresundError
from oresund.learn import Policy

OBSERVATIONS = np.random.default_rng(0).normal(0, 0.1, (50, 4))


def stored(learner: Any) -> tuple[Any, Any]:
    weights = safetensors.torch.load(safetensors.torch.save(learner.weights()))
    return json.loads(json.dumps(learner.description())), weights


@pytest.fixture
def learner(name: str) -> Any:
    learner = build(name, batch_of(cartpole), normalise_observations=True)
    learner.advance()
    return learner


def test_a_stored_policy_scores_as_its_network_does(learner: Any) -> None:
    policy = Policy(*stored(learner))
    expected = learner.network(learner._inputs(np.array(OBSERVATIONS, np.float32))).detach()[:2].T
    np.testing.assert_allclose(policy.scores(OBSERVATIONS), expected, atol=1e-6)
    assert policy(OBSERVATIONS).tolist() == expected.argmax(1).tolist()


def test_a_policy_is_frozen(learner: Any) -> None:
    policy = learner.policy()
    before = policy.scores(OBSERVATIONS)
    policy(OBSERVATIONS + 100)
    learner.advance()
    assert np.array_equal(policy.scores(OBSERVATIONS), before)
    assert not np.array_equal(learner.policy().scores(OBSERVATIONS), before)


def emptied(batch: Any) -> Any:
    return {key: emptied(batch[key]) for key in batch} if isinstance(batch, dict) else batch[:0]


@pytest.mark.parametrize("kind", KINDS)
def test_an_empty_batch_gives_no_actions(kind: str) -> None:
    learner = new(kind)
    policy, batch, masks = learner.policy(), observations(learner), learner._stream.masks
    shape = policy(batch, masks).shape
    for each in (policy.greedy(), *([policy.sampling()] if policy.can_sample else [])):
        assert each(emptied(batch), masks[:0]).shape == (0, *shape[1:])


@pytest.mark.parametrize(
    ("observations", "message"),
    [
        (np.zeros(4), r"shaped \(batch, 4\); got \(4,\). For one observation"),
        (np.zeros((2, 5)), r"shaped \(batch, 4\); got \(2, 5\).$"),
        (np.full((2, 4), np.nan), "finite"),
        ([["a"] * 4], "numbers"),
        ([[0] * 4, [0] * 3], r"every observation must be shaped \(4,\)"),
    ],
)
def test_bad_observations_are_explained(observations: Any, message: str) -> None:
    with pytest.raises(OresundError, match=message):
        build("ppo", batch_of(cartpole)).policy()(observations)


def test_a_users_module_must_be_passed_again(name: str) -> None:
    learner = build(name, batch_of(cartpole), module=noisy_module())
    learner.advance()
    with pytest.raises(OresundError, match="pass it as network="):
        Policy(*stored(learner))
    policy = Policy(*stored(learner), network=noisy_module())
    assert np.array_equal(policy.scores(OBSERVATIONS), learner.policy().scores(OBSERVATIONS))
    with pytest.raises(OresundError, match="the network has no 'encoder"):
        Policy(*stored(learner), network=noisy_module()[:1])


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"format_version": 2}, "format version 2"),
        ({"trunk": {"kind": "os.system"}}, "damaged: unknown kind"),
        ({"trunk": "os:system"}, "damaged: trunk must be a table"),
        ({"observations": {}}, "damaged"),
        ({"actions": {"shape": [], "choices": [2]}}, "damaged"),
        ({"actions": {"shape": [], "low": [0], "high": [1]}, "head": "q"}, "damaged"),
        ({"observations": {"shape": [10**15]}}, "cannot build"),
        ({"observations": {"shape": [10**30]}}, "cannot build"),
        ({"trunk": {"hidden": [33]}}, r"should have shape \(33, 4\) and has shape \(32, 4\)"),
        ({"normalise_observations": True}, "is missing"),
    ],
)
def test_a_strangers_description_is_only_ever_data(changes: dict[str, Any], message: str) -> None:
    description, weights = stored(build("ppo", batch_of(cartpole)))
    with pytest.raises(OresundError, match=message):
        Policy(description | changes, weights)


def test_a_sampling_policy_follows_its_distribution_whatever_the_batch() -> None:
    learner = new("ppo")
    learner.network.head.bias.data[0] = 1
    policy, seen = learner.policy(), np.zeros((100, 4))
    whole, tail = policy.sampling(7), policy.sampling(7 + 60)
    actions = np.array([whole(seen) for _ in range(70)])
    assert np.array_equal(actions[:, 60:], [tail(seen[60:]) for _ in range(70)])
    chance = torch.from_numpy(policy.scores(seen)).softmax(1)[0, 1].item()
    assert actions.mean() == pytest.approx(chance, abs=0.02)
    assert not policy(seen).any()


def test_continuous_actions_are_sampled_with_the_learned_deviation() -> None:
    learner = new("continuous ppo")
    learner.network.log_deviations.data.fill_(np.log(0.1))
    actions = learner.policy().sampling()(np.zeros((2000, 3)))
    assert actions.std() == pytest.approx(0.1 * 2, rel=0.1)  # the actions span -2 to 2


def test_a_policy_of_values_cannot_sample() -> None:
    with pytest.raises(OresundError, match="no distribution to sample from"):
        new("dqn").policy().sampling()
