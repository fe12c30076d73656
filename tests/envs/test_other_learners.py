"""The adapter for Stable-Baselines3, and the examples that use it and RLlib."""

import re
import runpy
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest

import oresund

EXAMPLES = Path(__file__).parents[2] / "examples"
needs_sb3 = pytest.mark.skipif(not find_spec("stable_baselines3"), reason='needs ".[sb3]"')
needs_rllib = pytest.mark.skipif(
    not (find_spec("ray") and find_spec("tree")), reason='needs pip install ".[rllib]"'
)


@needs_sb3
def test_the_batch_behaves_as_sb3s_own_list_of_envs():
    from stable_baselines3.common.monitor import Monitor
    from stable_baselines3.common.vec_env import DummyVecEnv

    from oresund.envs.sb3 import make_vec_env

    ours = make_vec_env("pacman", 6, max_steps=25)
    theirs = DummyVecEnv([lambda: Monitor(oresund.make("pacman", max_steps=25))] * 6)
    ours.seed(3), theirs.seed(3)
    assert np.array_equal(ours.reset(), theirs.reset())
    endings = set()
    for actions in np.random.default_rng(0).choice(3, (150, 6), p=[0.7, 0.15, 0.15]):
        (*got, infos), (*wanted, their_infos) = ours.step(actions), theirs.step(actions)
        assert all(map(np.array_equal, got, wanted))
        for world in np.flatnonzero(got[2]):
            info, expected = infos[world], their_infos[world]
            assert info.keys() == expected.keys()
            assert np.array_equal(*(each.pop("terminal_observation") for each in (info, expected)))
            episodes = [each.pop("episode") | {"t": 0} for each in (info, expected)]
            assert episodes[0] == pytest.approx(episodes[1], abs=1e-5)
            assert info == expected
            endings.add(info["TimeLimit.truncated"])
    assert endings == {False, True}


@needs_sb3
def test_the_sb3_example_learns():
    main = runpy.run_path(str(EXAMPLES / "with_sb3.py"))["main"]
    assert oresund.evaluate("arena:1", policy="random").success_rate < 0.3
    assert main("arena:1", 200_000).success_rate > 0.8


@needs_rllib
def test_the_rllib_example_learns(offline_ray):
    command = [sys.executable, EXAMPLES / "with_rllib.py"]
    result = subprocess.run(command, env=offline_ray, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    print(result.stdout)
    assert oresund.evaluate("pacman:empty", policy="random").success_rate < 0.05
    assert float(re.search(r"Wins ([\d.]+)%", result.stdout)[1]) > 50
