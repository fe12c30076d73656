"""Whatever a checkpoint holds, a learner refuses it clearly or runs. A bad index would raise."""

import copy
import json
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np
import pytest
import torch
from gymnasium.vector import AutoresetMode
from learn.kinds import everything, new, trained
from learn.toys import same
from torch import Tensor

from oresund.errors import OresundError
from oresund.learn import Policy

WHOLE = (-(2**63), -2, -1, 0, 2, 41, 10**9, 10**15, 2**63 - 1)
REAL = (-1.0, 0.0, 1e-45, 3e38, -np.inf, np.nan)


def edits(tensor: Tensor, random: np.random.Generator) -> Iterator[Tensor]:
    """In another shape or dtype, or with all of its numbers changed, or one."""
    yield from (tensor[None], tensor.to(torch.complex64), tensor.to(torch.bfloat16))
    if tensor.dtype is torch.bool or tensor.dtype is torch.uint8:
        numbers: Any = (0, 1)
    else:
        numbers = REAL if tensor.is_floating_point() else WHOLE
    for number in numbers:
        edited = tensor.clone()
        everywhere = random.random() < 0.5 or not tensor.is_floating_point()
        edited.view(-1)[slice(None) if everywhere else random.integers(tensor.numel())] = number
        yield edited


def is_refused(learner: Any, weights: Any, state: Any) -> bool:
    before = everything(learner)
    try:
        learner.restore(weights, state, envs_restored=True)
    except OresundError:
        assert same(everything(learner), before)
        return True
    return False


@pytest.mark.filterwarnings("ignore::RuntimeWarning")  # NumPy's, about infinities
@pytest.mark.parametrize("kind", ["ppo", "own ppo", "dqn", "extended dqn", "q", "sarsa", "score"])
def test_an_edit_of_any_tensor_is_refused_or_runs(kind: str, monkeypatch: Any) -> None:
    monkeypatch.setattr("oresund.learn.dqn.learner.UPDATES_PER_ADVANCE", 16)
    monkeypatch.setattr("oresund.learn.tabular.learner.MIN_STEPS_PER_ADVANCE", 0)
    source, random = new(kind, AutoresetMode.SAME_STEP), np.random.default_rng(0)
    for _ in range(6):
        source.advance()
    parts, outcomes = (source.weights(), source.state()), set()
    for part in parts:
        for key, intact in dict(part).items():
            for part[key] in edits(intact, random):
                learner = copy.deepcopy(source)
                outcomes.add(refused := is_refused(learner, *parts))
                with suppress(OresundError):
                    if not refused:
                        learner.policy()(np.ones((3, 4)))
                        learner.advance()
            part[key] = intact
    assert outcomes == {False, True}


@pytest.mark.parametrize(
    ("kind", "key", "number"),
    [
        ("dqn", "replay.actions", 2),
        ("dqn", "replay.actions", -1),
        ("dqn", "window.actions", 2),
        ("dqn", "window.length", 3),
        ("dqn", "replay.size", 101),
        ("dqn", "replay.cursor", 99),
        ("extended dqn", "replay.tree.nodes", 0),
        ("extended dqn", "replay.tree.nodes", 1),
        ("extended dqn", "replay.highest", 0),
        ("sarsa", "planned", 2),
        ("sarsa", "planned", -2),
        ("q", "visits", -1),
        ("q", "values", np.nan),
        ("q", "stream.steps", -1),
        ("q", "stream.acting", False),
        ("ppo", "optimiser.steps", -1),
        ("ppo", "optimiser.mean_square", -1),
        ("ppo", "head.weight", np.inf),
        ("ppo", "normaliser.variance", -1),
    ],
)
def test_a_refusal_names_the_tensor(kind: str, key: str, number: float) -> None:
    learner = trained(kind, AutoresetMode.SAME_STEP)
    weights, state = learner.weights(), learner.state()
    (weights | state)[key].fill_(number)
    with pytest.raises(OresundError, match=f"damaged, since '{key}' should be"):
        learner.restore(weights, state, envs_restored=True)
    if key in weights:
        with pytest.raises(OresundError, match=key):
            Policy(learner.description(), weights)


def test_a_generator_that_repeats_one_number_is_refused() -> None:
    learner = new("continuous ppo")
    state, stuck = learner.state(), np.random.PCG64(0).state | {"state": {"state": 0, "inc": 0}}
    text = json.dumps(stuck).ljust(len(state["random"]))
    state["random"] = torch.tensor(list(text.encode()), dtype=torch.uint8)
    with pytest.raises(OresundError, match="'random' should be"):
        learner.restore(learner.weights(), state)


def test_what_is_not_restored_is_not_checked() -> None:
    learner, resumed = trained("sarsa"), new("sarsa")
    resumed.restore(learner.weights(), learner.state() | {"planned": torch.full((7,), 99)})
    assert resumed.steps == learner.steps


def test_a_table_too_wide_for_memory_is_refused() -> None:
    learner, width = new("q"), 10**15
    description = learner.description() | {"observations": {"shape": [width]}}
    with pytest.raises(OresundError, match="of memory"):
        Policy(description, learner.weights() | {"states": torch.zeros(0, width)})
