import numpy as np
import pytest

import oresund
from oresund.envs import export_episode
from oresund.mission import DrawEntity, DrawItem

FORWARD, RIGHT, LEFT = range(3)
# From the start, along the inner lane: 53 moves and 5 turns.
LAP = [
    RIGHT,
    *[FORWARD] * 7,
    RIGHT,
    *[FORWARD] * 14,
    RIGHT,
    *[FORWARD] * 14,
    RIGHT,
    *[FORWARD] * 14,
    RIGHT,
    *[FORWARD] * 4,
]


def living(env):
    return env.simulation.episodes.arrays["living"].view(np.recarray)


def with_zombie_at(x, z, preset="default"):
    """A game whose zombie stands still."""
    env = oresund.make("pacman", preset=preset)
    env.reset(seed=0)
    zombie = living(env)[0, 1]
    zombie.x, zombie.z, zombie.speed = x, z, 0
    return env


@pytest.mark.parametrize(("variant", "count"), [("map1", 31), ("map2", 38)])
def test_the_mazes_have_their_published_diamonds(variant, count):
    drawings = export_episode(f"pacman:{variant}").server.handlers.decorators[0].drawings
    assert sum(isinstance(each, DrawItem) for each in drawings) == count
    assert sum(isinstance(each, DrawEntity) for each in drawings) == 1


@pytest.mark.parametrize(("preset", "best_return"), [("original", 131), ("default", 31 + 10 - 5.8)])
def test_the_58_step_lap_collects_every_diamond(preset, best_return):
    env = with_zombie_at(0.5, 0.5, preset)  # sealed in the middle
    steps = [env.step(action) for action in LAP]
    assert len(steps) == 58
    assert steps[-1][2:] == (True, False, {"is_success": True, "diamonds": 31, "caught": False})
    assert sum(step[1] for step in steps) == pytest.approx(best_return)


def test_the_zombie_starts_at_each_of_three_spawns():
    envs = oresund.make_vec("pacman", 900)
    envs.reset(seed=0)
    spawns, counts = np.unique(living(envs)[:, 1][["x", "z"]], return_counts=True)
    assert spawns.tolist() == [(-8.5, 0.5), (0.5, -8.5), (8.5, 0.5)]
    assert counts.min() > 250


def test_empty_has_no_zombie_and_starts_anywhere():
    envs = oresund.make_vec("pacman:empty", 3000)
    envs.reset(seed=0)
    assert set(envs.simulation.episodes.heads["world"]["living_count"]) == {1}
    assert len(np.unique(living(envs)[:, 0][["x", "z"]])) == 19**2 - 13**2
    assert set(living(envs)[:, 0].yaw) == {0, 90, 180, 270}


@pytest.mark.parametrize(("offset", "caught"), [(1.5, True), (1.51, False)])
def test_the_catching_distance_is_a_square(offset, caught):
    assert with_zombie_at(0.5 + offset, 7.5 + offset).step(RIGHT)[2] == caught


def test_a_catch_is_noticed_on_its_tick_and_a_move_at_the_zombie_is_not_withheld():
    env = with_zombie_at(0.5, 9.6)
    assert env.step(FORWARD)[4]["caught"]
    assert env.simulation.ticks == 1


def test_a_step_is_six_ticks_and_the_limit_is_500():
    env = with_zombie_at(0.5, 0.5)
    endings = [env.step(RIGHT)[2:4] for _ in range(499)]
    assert (set(endings), env.simulation.ticks) == ({(False, False)}, 499 * 6)
    assert env.step(RIGHT)[2:4] == (False, True)


def test_the_published_rewards():
    env = with_zombie_at(0.5, 0.5, "original")
    rewards = [env.step(action)[1] for action in (RIGHT, RIGHT, FORWARD, 3)]
    assert rewards == [0, 0, -10, 0]  # a wall costs only once
    assert with_zombie_at(3.5, 9.5, "original").step(RIGHT)[1] == -1
    assert with_zombie_at(3.5, 9.6, "original").step(RIGHT)[1] == 0
    view, reward, *_ = with_zombie_at(1.5, 7.5, "original").step(RIGHT)
    assert (reward, view.any()) == (-6, False)


def test_the_published_observation_faces_up():
    env = with_zombie_at(-4.5, 8.5, "original")
    diamonds, zombie, walls = env.step(RIGHT)[0]  # now facing west, with north to the right
    assert np.argwhere(zombie).tolist() == [[8 - 5, 8 - 1]]
    assert zombie.min() == -1
    assert np.flatnonzero(diamonds[:, 8 - 1]).tolist() == [2, 4, 6, 10, 12, 14]  # not those 8 away
    assert walls[8].tolist() == [0] * 5 + [-2, 0, 0, 0, -2] + [0] * 7


@pytest.mark.parametrize(("variant", "least"), [("empty", 1), ("map1", 0.5)])
def test_the_baseline_plays_well_and_chance_does_not(variant, least):
    assert (
        oresund.evaluate(f"pacman:{variant}", policy="scripted", episodes=100).success_rate >= least
    )
    assert oresund.evaluate(f"pacman:{variant}", policy="random", episodes=100).success_rate < 0.05


def test_diamonds_that_vanish_with_age_are_not_collected():
    env = oresund.make("pacman:empty", ticks_per_step=20)
    env.reset(seed=0)
    *_, last = (env.step(RIGHT) for _ in range(500))
    assert last[4]["diamonds"] <= 4
