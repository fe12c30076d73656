"""The corridor and the carts against figures that their authors measured in the real game."""

import numpy as np
import pytest

import oresund
from oresund.tasks.arrows.observations import FORWARD, WAIT
from oresund.tasks.carts.rules import GET_OFF, STAY

# Win rate of a script that waits beside one dispenser's lane, and steps when the arrow is at x.
ARROW_X = range(455, 446, -1)
REAL_WIN_RATES = np.array([0.57, 0.22, 0.14, 0.19, 0.42, 0.75, 0.90, 0.88, 0.79])


def wait_then_step(worlds=300, **timing):
    envs = oresund.make_vec("arrows:1", worlds * len(ARROW_X), preset="original", **timing)
    state, _ = envs.reset(seed=0)
    cue, moves = np.repeat(ARROW_X, worlds), np.zeros(envs.num_envs, int)
    won, done = np.zeros((2, envs.num_envs), bool)
    while not done.all():
        waiting = (moves == 2) & ~((state[:, 0] == -315) & (state[:, 2] == cue))
        moves += ~waiting
        state, _, terminated, truncated, info = envs.step(np.where(waiting, WAIT, FORWARD))
        won |= info.get("is_success", False) & ~done
        done |= terminated | truncated
    return won.reshape(-1, worlds).mean(axis=1)


def test_the_wait_then_step_table_has_its_dip():
    ours = wait_then_step(lag=1)
    assert ARROW_X[ours.argmin()] in (454, 453)
    assert np.corrcoef(ours, REAL_WIN_RATES)[0, 1] > 0.8
    assert np.corrcoef(wait_then_step(lag_jitter=2), REAL_WIN_RATES)[0, 1] > 0.85


def ride(ticks=300):
    env = oresund.make("carts:1", preset="original")
    env.reset(seed=0)
    carts = []
    for _ in range(ticks):
        env.step(STAY)
        carts.append(env.simulation.episodes.arrays["carts"][0, 0].copy())
    return np.array(carts)


def blocks_to_reach(speed):
    """From a bounce at the west end."""
    carts = ride()
    bounce = np.flatnonzero((carts["vx"][:-1] < 0) & (carts["vx"][1:] > 0))[0] + 1
    after = carts[bounce:]
    return after["x"][np.flatnonzero(after["vx"].round(1) >= speed)[0]] - after["x"][0]


def test_the_velocity_arc_after_a_bounce():
    """The plots show 1.0 after 2 to 3 blocks and 2.1 after about 10: our arc is two blocks late."""
    early, late = blocks_to_reach(1.0), blocks_to_reach(2.1)
    assert 7 <= round(late - early) <= 8
    assert early == pytest.approx(4.5, abs=0.1)


def winning_leads(worlds=6000):
    """How many blocks before the goal each successful dismount was ordered."""
    envs = oresund.make_vec("carts:1", worlds, preset="original")
    state, _ = envs.reset(seed=0)
    moment, leads = np.arange(worlds) % 150, []
    for step in range(150):
        before = state
        state, _, _, _, info = envs.step(np.where(moment == step, GET_OFF, STAY))
        won = before[info["is_success"] & (np.abs(before[:, 1]) > 1)]
        leads += (-won[:, 0] * np.sign(won[:, 1])).tolist()
    return np.array(leads, int)


def test_the_right_moment_is_two_to_five_blocks_early_and_most_often_three():
    leads = winning_leads()
    assert np.mean((leads >= 2) & (leads <= 5)) > 0.85
    assert np.bincount(leads.clip(0)).argmax() == 3
