"""States, and the table and policy that every tabular learner has."""

import json
from functools import partial
from typing import Any

import gymnasium as gym
import numpy as np
import pytest
import safetensors.torch
import torch
from gymnasium import spaces
from gymnasium.wrappers import TransformObservation, TransformReward
from hypothesis import given
from hypothesis import strategies as st
from learn.toys import Clock, Echo, batch_of, build, cartpole, same, train

from oresund.errors import OresundError
from oresund.learn import Policy
from oresund.learn.spaces import Actions, Observations
from oresund.learn.tabular.table import UNSEEN, TableSpec, ValueTable

BOX = spaces.Box(-np.inf, np.inf, (3,))
STATES = st.tuples(*[st.sampled_from([0.0, -0.0, 1.0, -1.0, 0.5, 2.0**100])] * 3)


def spec(space: Any = BOX, inputs: Any = None, resolution: Any = None) -> TableSpec:
    seen, actions = Observations.of(space), Actions.of(spaces.Discrete(2))
    return TableSpec(observations=seen, actions=actions, inputs=inputs, resolution=resolution)


@pytest.fixture
def learner() -> Any:
    learner = build("q", batch_of(partial(Echo, [1, 2], spaces.Discrete(3))), gamma=0)
    learner.advance()
    return learner


@given(st.lists(st.lists(STATES, max_size=30), max_size=8))
def test_a_growing_table_numbers_states_as_a_dict_would(batches: list[list[Any]]) -> None:
    table, rows = ValueTable(spec(), np.array([7.0, 8.0])), dict[Any, int]()
    for batch in batches:
        states = spec().encode(batch)
        assert table.find(states).tolist() == [rows.get(each, UNSEEN) for each in batch]
        expected = [rows.setdefault(each, len(rows) + 1) for each in batch]
        assert table.add(states).tolist() == expected
        table.values[expected, 0] = expected
    assert table.values[: table.size + 1].tolist() == [[row, 8] for row in (7, *rows.values())]


def test_a_state_is_the_chosen_inputs_rounded_down() -> None:
    assert spec(BOX, [2, 0], 0.5).encode([[-0.1, 9, 1.49]]).tolist() == [[2, -1]]


def test_a_typed_number_is_the_float32_that_an_env_gave() -> None:
    typed = [[1.6, 0.1, 3]]
    assert np.array_equal(spec().encode(typed), spec().encode(np.float32(typed)))


def test_large_discrete_values_stay_apart() -> None:
    values = [[2**40, 0], [2**40 + 1, 0]]
    assert spec(spaces.MultiDiscrete([2**41, 2])).encode(values).tolist() == values


def test_a_stored_policy_is_frozen_and_takes_action_0_in_an_unseen_state(learner: Any) -> None:
    weights = safetensors.torch.load(safetensors.torch.save(learner.weights()))
    policy, live = Policy(json.loads(json.dumps(learner.description())), weights), learner.policy()
    learner.advance()
    assert policy([5, 6, 7]).tolist() == [1, 2, 0]
    assert policy.scores([5, 6]).tolist() == live.scores([5, 6]).tolist()
    assert live.scores([5, 6]).tolist() != learner.policy().scores([5, 6]).tolist()
    assert policy(np.zeros(0, int)).shape == (0,)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"states": torch.zeros(2, 1)}, "a state twice"),
        ({"states": torch.tensor([[0], [torch.nan]])}, "should be finite"),
        ({"states": torch.zeros(2, 2)}, r"'states' should have shape \(2, 1\)"),
        ({"states": torch.zeros(())}, "'states' should have shape"),
        ({"values": torch.zeros(3, 3)}, r"'values' should have shape \(2, 3\)"),
    ],
)
def test_damaged_weights_change_nothing(learner: Any, changes: Any, message: str) -> None:
    weights = learner.weights()
    with pytest.raises(OresundError, match=message):
        learner.restore(weights | changes)
    assert same(learner.weights(), weights)


def test_a_table_takes_no_network(learner: Any) -> None:
    with pytest.raises(OresundError, match="leave out network="):
        Policy(learner.description(), learner.weights(), torch.nn.Identity())
    with pytest.raises(OresundError, match="leave out network="):
        build("q", batch_of(Clock), module=torch.nn.Identity())


def test_continuous_observations_are_refused_early_unless_rounded() -> None:
    learner = build("q", gym.make_vec("CartPole-v1", 256))
    with pytest.raises(OresundError, match=r"input 0 .* is continuous.*dqn or ppo.*resolution"):
        train(learner)
    assert learner.steps < 50_000
    rounded = build("q", gym.make_vec("CartPole-v1", 256), steps=50_000, resolution=0.001)
    assert train(rounded)[-1].losses["states"] > learner.table.size


@pytest.mark.parametrize(
    ("make", "changes", "message"),
    [
        (partial(Clock, 11), {"max_states": 10}, "passed max_states, 10,.*dqn or ppo"),
        (cartpole, {"inputs": [4]}, "indices, 0 to 3; got"),
        (cartpole, {"inputs": []}, "inputs must list"),
        (partial(gym.make, "Pendulum-v1"), {}, "needs discrete actions"),
        (lambda: TransformReward(Clock(), lambda _: np.nan), {}, "values are not finite"),
        (lambda: TransformObservation(Clock(), lambda it: it * np.nan, None), {}, "not finite"),
    ],
)
def test_what_a_table_cannot_learn_is_explained(make: Any, changes: Any, message: str) -> None:
    with pytest.raises(OresundError, match=message):
        build("q", batch_of(make), **changes).advance()


@pytest.mark.parametrize("shape", [(2, 2), (2, 4), (3,), (1, 3, 1)])
def test_states_of_the_wrong_shape_are_refused(shape: tuple[int, ...]) -> None:
    table = ValueTable(spec(), np.zeros(2))
    for call in table.add, table.find:
        with pytest.raises(OresundError, match=r"shaped \(batch, 3\)"):
            call(np.ones(shape))


def test_a_table_is_whole_after_ctrl_c_as_it_grows(monkeypatch: pytest.MonkeyPatch) -> None:
    def interrupt(rows: int) -> int:
        raise KeyboardInterrupt

    table, states = ValueTable(spec(), np.zeros(2)), np.arange(60.0).reshape(20, 3)
    table.add(states[:2])
    with monkeypatch.context() as patch:
        patch.setattr("oresund.learn.tabular.table.slots_for", interrupt)
        with pytest.raises(KeyboardInterrupt):
            table.add(states)
    assert table.find(states[:2]).tolist() == [1, 2]
    assert table.add(states).tolist() == list(range(1, 21))
