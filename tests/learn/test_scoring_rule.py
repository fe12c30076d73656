from functools import partial
from typing import Any

import numpy as np
import pytest
import torch
from gymnasium import spaces
from gymnasium.vector import AutoresetMode
from learn.toys import Echo, Toy, batch_of, build, train

from oresund.errors import OresundError

CROWD = 2000


class Jump(Toy):
    """Always shows one state. Committing pays `reward`, and either action ends the episode."""

    observation_space = spaces.Box(-9, 9, (2,))
    action_space = spaces.Discrete(2)

    def __init__(self, state: tuple[float, float] = (-3, 1.6), reward: float = 0) -> None:
        self.state, self.reward = state, reward

    def observe(self) -> Any:
        return np.array(self.state, np.float32)

    def respond(self, action: Any) -> tuple[float, bool, bool, dict[str, Any]]:
        return self.reward if action else 1.0, True, False, {}


def starting_at(score: int, env: Jump, count: int = 1, successes: int = 0, **changes: Any) -> Any:
    learner = build("score", batch_of(lambda: env, count), **{"steps": 1, **changes})
    states, values = torch.tensor([env.state]), torch.tensor([[5, score]])
    state = learner.state() | {"visits": torch.zeros(1, 2), "successes": torch.tensor(successes)}
    learner.restore(learner.weights() | {"states": states, "values": values}, state)
    return learner


def share_that_commits(learner: Any) -> float:
    learner.advance()
    return float(learner.state()["visits"][0, 1] / CROWD)


@pytest.mark.parametrize(
    ("score", "chance"),
    {
        10: 1,
        9: 0.6,
        8: 0.45,
        7: 0.3,
        6: 0.15,
        5: 0,
        1: 0,
        0: 1,
        -10: 0.04,
        -11: 0.02,
        -12: 0,
    }.items(),
)
def test_the_chance_of_committing_follows_the_score(score: int, chance: float) -> None:
    three_deviations = 3 * (chance * (1 - chance) / CROWD) ** 0.5
    share = share_that_commits(starting_at(score, Jump(), CROWD))
    assert share == pytest.approx(chance, abs=three_deviations)


def test_after_a_success_untried_states_are_seldom_tried() -> None:
    assert 0.003 < share_that_commits(starting_at(0, Jump(), CROWD, successes=1)) < 0.017


@pytest.mark.parametrize(("score", "index", "share"), [(0, 1, 0), (0, 0, 1), (10, 1, 1)])
def test_an_untried_state_is_not_tried_at_rest(score: int, index: int, share: float) -> None:
    learner = starting_at(score, Jump((2.0, 0.0)), CROWD, nonzero_input=index)
    assert share_that_commits(learner) == share


@pytest.mark.parametrize(
    ("score", "reward", "steps", "expected"),
    [(0, 0, 1, -10), (10, -1, 1, 9), (10, 0, 500, 5), (0, 0, 1000, -12), (-11, 1, 500, 10)],
)
def test_only_committing_changes_a_score(
    score: int, reward: int, steps: int, expected: int
) -> None:
    learner = starting_at(score, Jump(reward=reward), steps=steps)
    train(learner)
    assert learner.policy().scores([(-3, 1.6)]).tolist() == [[5, expected]]


@pytest.mark.parametrize("mirror", [True, False])
def test_a_success_counts_for_the_mirrored_state(mode: AutoresetMode, mirror: bool) -> None:
    learner = build("score", batch_of(partial(Jump, (0, 1.6), 1), 1, mode), steps=3, mirror=mirror)
    train(learner)
    assert learner.policy()([(0, 1.6), (0, -1.6), (1, 1.6)]).tolist() == [1, mirror, 0]
    assert learner.state()["successes"] == 3


@pytest.mark.parametrize(("score", "action"), [(10, 1), (6, 1), (5, 0), (0, 0), (-10, 0)])
def test_the_greedy_policy_commits_above_five(score: int, action: int) -> None:
    assert starting_at(score, Jump()).policy()([(-3, 1.6)]).tolist() == [action]


def test_a_bad_start_is_explained() -> None:
    with pytest.raises(OresundError, match=r"needs two actions.*has 3"):
        build("score", batch_of(partial(Echo, [0], spaces.Discrete(3))))
    with pytest.raises(OresundError, match="nonzero_input must be one of"):
        build("score", batch_of(Jump), inputs=[0], nonzero_input=1)
