import random

import pytest
from soak import play, playable

import oresund
from oresund import mission as xml
from oresund.sim.live import GameInstance

pytestmark = pytest.mark.filterwarnings("ignore::oresund.envs.making.MissionNote")


def failures(paths, attempt):
    found = {}
    for path in paths:
        try:
            attempt(path)
        except Exception as error:
            found[path.name] = repr(error)
    return found


def test_every_real_mission_survives_2000_ticks_of_random_commands(reference_dir):
    def attempt(path):
        play(GameInstance(0, tell=lambda _: None), xml.read_mission(path), 2000, random.Random(0))

    paths = list(playable(reference_dir))
    assert len(paths) > 60
    assert failures(paths, attempt) == {}


def test_every_real_mission_is_an_env(reference_dir):
    def attempt(path):
        env = oresund.make_parallel(path)
        for name in env.possible_agents:
            env.action_space(name).seed(0)
        for step in range(150):
            if not env.agents:
                env.reset(seed=step)
            seen = env.step({name: env.action_space(name).sample() for name in env.agents})[0]
            assert all(seen[name] in env.observation_space(name) for name in seen)

    assert failures(playable(reference_dir), attempt) == {}
