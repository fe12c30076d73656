import json
import subprocess
import sys
from dataclasses import replace
from typing import Any

import pytest

from oresund.errors import OresundError
from oresund.learn import NetworkSettings, PPOSettings, make_settings


def test_settings_survive_json(name: str) -> None:
    settings = make_settings(name, {"steps": 1e6, "network": {"kind": "conv", "hidden": [8]}})
    stored = json.loads(json.dumps(settings.to_mapping()))
    assert stored == settings.to_mapping()
    assert make_settings(name, stored) == settings
    assert isinstance(settings.steps, int)


def test_later_layers_win_and_tables_merge() -> None:
    preset = {"gamma": 0.5, "steps": 10, "network": {"hidden": [8], "activation": "tanh"}}
    settings = make_settings("ppo", preset, {"gamma": 1, "network": {"hidden": [4, 4]}})
    assert (settings.gamma, settings.steps) == (1.0, 10)
    assert settings.network == NetworkSettings(hidden=(4, 4), activation="tanh")


@pytest.mark.parametrize(
    ("learner", "values", "message"),
    [
        ("pop", {}, "Choose from: ppo, dqn"),
        ("ppo", {"lerning_rate": 1}, "Did you mean 'learning_rate'"),
        ("ppo", {"network": {"hiden": [1]}}, "Did you mean 'hidden'"),
        ("dqn", {"loss": "hubber"}, "Did you mean 'huber'"),
        ("ppo", {"device": "gpu"}, "Choose from: auto, cpu, cuda"),
        ("ppo", {"gamma": 1.5}, "gamma must be a number, at least 0 and at most 1; got 1.5"),
        ("ppo", {"learning_rate": 0}, "above 0"),
        ("ppo", {"learning_rate": float("nan")}, "got nan"),
        ("ppo", {"steps": float("inf")}, "got inf"),
        ("ppo", {"learning_rate": 10**400}, "learning_rate must be a number"),
        ("ppo", {"epochs": 1.5}, "a whole number, at least 1"),
        ("ppo", {"epochs": True}, "a whole number"),
        ("ppo", {"epochs": None}, "a whole number"),
        ("ppo", {"clip": "0.2"}, "a number"),
        ("ppo", {"value_clip": -1}, "above 0"),
        ("ppo", {"scale_rewards": 1}, "true or false"),
        ("ppo", {"network": "mlp"}, "network must be a table"),
        ("ppo", {"network": {"hidden": 64}}, "hidden must be a list"),
        ("ppo", {"network": {"hidden": [64, 0]}}, "each of hidden must be a whole number"),
        ("dqn", {"action_weights": [0, 0]}, "a weight above 0"),
        ("dqn", {"buffer_size": 8, "num_envs": 9}, "at least num_envs"),
    ],
)
def test_a_bad_setting_is_explained(learner: str, values: dict[str, Any], message: str) -> None:
    with pytest.raises(OresundError, match=message):
        make_settings(learner, values)


def test_settings_are_checked_however_they_are_built() -> None:
    with pytest.raises(OresundError, match="gamma"):
        replace(PPOSettings(), gamma=2)


def test_settings_need_no_pytorch() -> None:
    program = (
        "import sys, oresund.learn as learn\n"
        "for name in learn.LEARNERS: learn.make_settings(name, {'steps': 5})\n"
        "assert 'torch' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", program], check=True)
