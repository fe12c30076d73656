import json
from typing import Any

import numpy as np
import pytest
from gymnasium import spaces

from oresund.errors import OresundError
from oresund.learn.spaces import Actions, Observations


def test_discrete_observations_are_one_hot() -> None:
    single = Observations.of(spaces.Discrete(3, start=-1))
    assert single.encode([1, -1]).tolist() == [[0, 0, 1], [1, 0, 0]]
    several = Observations.of(spaces.MultiDiscrete([2, 3], start=[0, 1]))
    assert several.encode([[1, 1], [0, 3]]).tolist() == [[0, 1, 1, 0, 0], [1, 0, 0, 0, 1]]


@pytest.mark.parametrize("batch", [[3], [-1], [0.5]])
def test_a_discrete_observation_outside_its_space_is_refused(batch: list[float]) -> None:
    with pytest.raises(OresundError, match="outside its space"):
        Observations.of(spaces.Discrete(3)).encode(batch)


def test_choices_become_the_envs_own_actions() -> None:
    actions = Actions.of(spaces.MultiDiscrete([2, 3], start=[10, -1]))
    assert actions.decode(np.array([[0, 1], [2, 0]])).tolist() == [[10, 1], [11, -1]]
    combinations = [[first, second] for first in (10, 11) for second in (-1, 0, 1)]
    assert actions.decode_joint(np.arange(6)).tolist() == combinations


def test_real_actions_are_scaled_where_bounded_and_always_clipped() -> None:
    space = spaces.Box(
        np.array([10, -np.inf, 0], np.float32), np.array([20, np.inf, np.inf], np.float32)
    )
    actions = Actions.from_mapping(
        json.loads(json.dumps(Actions.of(space).to_mapping(), allow_nan=False))
    )
    outputs = np.array([[0.5, 7, 7], [-3, -3, -3]], np.float32)
    assert actions.decode(outputs.T).tolist() == [[17.5, 7, 7], [10, -3, 0]]


@pytest.mark.parametrize(
    ("kind", "space", "message"),
    [
        (Observations, spaces.Dict(a=spaces.Discrete(2)), "FlattenObservation"),
        (Actions, spaces.MultiBinary(2), "Use Discrete"),
        (Actions, spaces.Box(0, 5, (1,), np.int64), "Box of floats"),
    ],
)
def test_other_spaces_are_refused(kind: Any, space: spaces.Space[Any], message: str) -> None:
    with pytest.raises(OresundError, match=message):
        kind.of(space)
