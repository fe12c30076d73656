"""The worlds, parameters and baselines that only the published comparisons use."""

import numpy as np
import pytest

import oresund
from oresund import OresundError
from oresund.tasks.arena.published import STRIKE

FORWARD, RIGHT, LEFT = range(3)


def test_a_lap_of_the_ring_collects_its_52_diamonds():
    env = oresund.make("pacman:ring")
    (obs, _), total, over = env.reset(seed=0), 0, False
    while not over:
        wall_ahead = obs[1, 1, 2]
        obs, reward, terminated, truncated, info = env.step(LEFT if wall_ahead else FORWARD)
        total, over = total + reward, terminated or truncated
    assert (total, info) == (52, {"is_success": True, "diamonds": 52})


def test_the_ring_has_no_tabular_preset():
    with pytest.raises(OresundError, match="preset of the ring"):
        oresund.make("pacman:ring-continuous", preset="original-tabular")


def test_the_second_maze_can_be_played_without_its_zombie():
    result = oresund.evaluate("pacman:empty2", policy="scripted", episodes=20)
    assert result.metrics == {"diamonds": 38, "caught": 0}


def test_the_corridors_factors_are_parameters():
    def paid_for_waiting(**parameters):
        env = oresund.make("arrows:interim", preset="original", parameters=parameters)
        env.reset(seed=0), env.step(0)
        return env.step(1)[1]

    assert (paid_for_waiting(), paid_for_waiting(wait_factor=0.5)) == (0.9, 0.5)
    with pytest.raises(OresundError, match="It has none"):
        oresund.make("arrows:interim", parameters={"wait_factor": 1})


def test_a_layout_fixes_the_carts_goals_whatever_the_seed():
    def goals(layout):
        envs = oresund.make_vec("carts:4", 8, parameters={"layout": layout})
        envs.reset(seed=0)
        return {tuple(each[:4]) for each in envs.simulation.task_states["goals"]}

    assert [len(goals(layout)) for layout in (0, 1, 2)] == [8, 1, 1]
    assert goals(1) != goals(2)


def test_the_striking_baseline_has_a_tenth_of_random_actions():
    envs, chosen = oresund.make_vec("arena:1", 256, preset="original"), []
    envs.reset(seed=0)
    for _ in range(30):
        chosen.append(envs.scripted_actions("strike"))
        envs.step(chosen[-1])
    assert np.mean(np.equal(chosen, STRIKE)) == pytest.approx(0.9 + 0.1 / 7, abs=0.015)
    assert len(np.unique(chosen)) == 7
