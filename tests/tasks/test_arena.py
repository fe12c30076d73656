import numpy as np
import pytest

import oresund
from oresund.tasks.arena import published

IDLE = [0, 2, 0]


def started(task, count=1, **options):
    envs = oresund.make_vec(task, count, **options)
    first, _ = envs.reset(seed=0)
    return envs, envs.simulation.episodes.arrays["living"].view(np.recarray), first


def test_zombies_start_anywhere_away_from_the_lava_and_the_agent():
    _, living, _ = started("arena:16", 200)
    x, z = living.x[:, 1:17], living.z[:, 1:17]
    assert 8.4 < np.abs(np.array([x, z]) - 0.5).max() <= 8.5
    assert 5 <= np.hypot(x - 2, z).min() < 5.1


def test_the_published_spawns_and_inputs():
    _, living, first = started("arena:3", preset="original")
    assert living[0, 1:4][["x", "z"]].tolist() == [(-6, -8), (-6, -6), (-6, -4)]
    assert first.tolist() == [[20, 0, 2, 0, 60, -6, -4]]


def test_nothing_aims_for_the_agent_by_default_and_it_never_heals():
    envs, _, _ = started("arena:1")
    healths = []
    while not (result := envs.step([IDLE]))[2][0] and not result[3][0]:
        body = envs.simulation.episodes.arrays["living"][0, 0]
        healths.append(body["health"])
        assert body["yaw"] == 90
    assert healths == sorted(healths, reverse=True)
    assert np.diff(np.unique(healths))[-1] == pytest.approx(1.38, abs=1e-4)
    assert not result[4]["is_success"][0]


def test_the_limit_is_800_ticks():
    envs, living, _ = started("arena:1")
    living.speed[0, 1] = 0
    assert [envs.step([IDLE])[3][0] for _ in range(400)].index(True) == 399


def test_a_kill_by_lava_is_reported_apart():
    envs, living, _ = started("arena:1")
    living.x[0, 1], living.y[0, 1] = 16, 20
    while not (result := envs.step([IDLE]))[2][0]:
        pass
    assert [result[4][key][0] for key in ("is_success", "lava_kills", "sword_kills")] == [
        True,
        1,
        0,
    ]


def test_a_published_button_is_held_for_two_more_ticks_and_the_reward_is_the_formula():
    envs, living, _ = started("arena:1", preset="original")
    living.speed[0, 1] = 0
    reward = envs.step([published.STRIKE])[1][0]
    assert reward == pytest.approx(5 * 20**2 - 5 * 20**2 - (128**0.5 - 3) ** 3)
    assert envs.simulation.ticks == 4
    envs.step([published.BACK])
    assert envs.simulation.ticks == 6


@pytest.mark.parametrize("preset", ["default", "original"])
def test_the_baseline_wins_by_the_sword_and_chance_mostly_does_not(preset):
    baseline = oresund.evaluate("arena:3", preset=preset, policy="scripted", episodes=100)
    assert baseline.success_rate > 0.95
    assert baseline.metrics["sword_kills"] > 2.8
    assert (
        oresund.evaluate("arena:3", preset=preset, policy="random", episodes=100).success_rate < 0.5
    )


def test_difficulty_is_an_option():
    lost = [
        oresund.evaluate(
            "arena:8", policy="scripted", episodes=50, env={"difficulty": level}
        ).metrics["health_lost"]
        for level in ("easy", "normal", "hard")
    ]
    assert lost[0] < lost[1] < lost[2]
