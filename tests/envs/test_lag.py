import numpy as np
import pytest
from scenario import DISCRETE, mission_xml

import oresund

pytestmark = pytest.mark.filterwarnings("ignore::oresund.envs.making.MissionNote")
Z = 2


@pytest.fixture
def walk(tmp_path):
    (tmp_path / "walk.xml").write_text(mission_xml(handlers=DISCRETE))

    def cells_seen(actions, worlds=1, **options):
        envs = oresund.make_vec(
            tmp_path / "walk.xml", worlds, commands=["", "move 1", "turn 1"], **options
        )
        envs.reset(seed=0)
        return np.array([envs.step([action] * worlds)[0][:, Z] - 0.5 for action in actions]).T

    return cells_seen


@pytest.mark.parametrize(
    "options", [{"lag": 3}, {"observation_lag": 3}, {"lag": 1, "observation_lag": 2}]
)
def test_lag_delays_what_the_agent_sees_of_its_commands(walk, options):
    assert walk([1, 1, 0, 0, 0, 0], **options)[0].tolist() == [0, 0, 0, 1, 2, 2]


def test_lag_counts_ticks_not_steps(walk):
    assert walk([1, 0, 0], lag=3, ticks_per_step=2)[0].tolist() == [0, 1, 1]
    assert walk([1, 0, 0], observation_lag=4, ticks_per_step=2)[0].tolist() == [0, 0, 1]


def test_jitter_adds_up_to_its_ticks_evenly(walk):
    delays = (walk([1] + [0] * 7, 900, lag=2, lag_jitter=2) == 0).sum(axis=1)
    ticks, counts = np.unique(delays, return_counts=True)
    assert ticks.tolist() == [2, 3, 4]
    assert counts.min() > 250


def test_no_command_is_lost_or_overtaken_however_many_wait(walk):
    cells = walk([1] * 150 + [2, 1] + [0] * 130, 20, lag=100, lag_jitter=20)
    assert set(cells[:, -1]) == {150}
