import numpy as np
import pytest
from tasks.stealth_search import WORLDS, has_unseen_win

import oresund
from oresund.tasks import find_task
from oresund.tasks.stealth import sight
from oresund.tasks.stealth.maze import PITCH
from oresund.tasks.stealth.rules import OPEN, UNSEEN_BONUS, WALL, WIDTH

DARK, WAIT = "stealth:dark", 8
STEPS = ((0, 1), (-1, 0), (0, -1), (1, 0))  # (dx, dz) through each of a room's doors


def started(count, seed=0, **options):
    envs = oresund.make_vec(DARK, count, **options)
    return envs, envs.reset(seed=seed)[0]


def bodies(envs):
    return envs.simulation.episodes.arrays["living"]


def places(envs):
    """(worlds, the agent and each guard, x and z)."""
    return np.stack([bodies(envs)["x"][:, :4], bodies(envs)["z"][:, :4]], -1)


def grounds(envs):
    return envs.simulation.task_states["ground"].reshape(-1, WIDTH, WIDTH)


def is_open_between(ground, start, end):
    cells = np.linspace(start, end, 400).astype(int)
    return (ground[cells[:, 0], cells[:, 1]] != WALL).all()


def has_unpatrolled_route(maze):
    reached, barred = [int(maze["start"])], set(maze["beats"][:9].tolist())
    for room in reached:
        doors = [each for way, each in enumerate(STEPS) if maze["doors"][room] >> way & 1]
        reached += {room + 5 * dx + dz for dx, dz in doors} - barred - set(reached)
    return maze["goal"] in reached


def test_most_mazes_have_no_unpatrolled_route_whereas_every_complex_one_has():
    shares = {}
    for name in (DARK, "stealth:complex"):
        envs = oresund.make_vec(name, 200)
        envs.reset(seed=0)
        shares[name] = np.mean(
            list(map(has_unpatrolled_route, envs.simulation.task_states["maze"]))
        )
    assert shares["stealth:complex"] == 1
    assert shares[DARK] < 0.5


def test_good_timing_wins_unseen_where_every_route_is_patrolled():
    envs, _ = started(WORLDS)
    mazes = envs.simulation.task_states["maze"].copy()
    seeds = [seed for seed, maze in enumerate(mazes) if not has_unpatrolled_route(maze)][:5]
    assert sum(has_unseen_win(envs, seed) for seed in seeds) >= 3


@pytest.mark.parametrize("script", find_task(DARK).baselines)
def test_no_script_wins_a_third(script):
    assert oresund.evaluate(DARK, policy=script).success_rate < 1 / 3


def test_a_guard_is_observed_in_plain_view_and_never_through_a_wall():
    envs, _ = started(400)
    for _ in range(3):  # guards walk, and clients see them a little late
        observations = envs.step(np.full(400, WAIT))[0]
    sees_one = observations[:, sight.GUARDS : sight.WALLS].any(1)
    shifts = [np.array([dx, dz]) for dx in (-0.6, 0, 0.6) for dz in (-0.6, 0, 0.6)]
    views = np.array(
        [
            [[is_open_between(ground, agent, each + by) for by in shifts] for each in guards]
            for ground, (agent, *guards) in zip(grounds(envs), places(envs), strict=True)
        ]
    )
    plain, hidden = views.all(2).any(1), ~views.any((1, 2))
    assert min(plain.sum(), hidden.sum()) > 10
    assert sees_one[plain].all()
    assert not sees_one[hidden].any()


def test_the_observation_has_no_trail_no_route_and_nothing_that_is_out_of_sight():
    (envs, _), (twin, _) = started(32), started(32)
    states, changed = twin.simulation.task_states, 0
    states["to_goal"] = states["maze"]["hops"] = states["maze"]["doors"] = 0
    states["trodden"] = 1
    for ground, (agent, *_) in zip(grounds(twin), places(twin), strict=True):
        inside = np.indices((WIDTH - 2, WIDTH - 2)).reshape(2, -1).T + 1
        corners = np.array([[0, 0], [0, 1], [1, 0], [1, 1], [0.5, 0.5]])
        rays = np.linspace(agent, inside[:, None] + corners, 100).astype(int)
        before = np.abs(rays - inside[:, None]).max(-1) > 1  # and so not the cell's own wall
        hidden = inside[((ground[rays[..., 0], rays[..., 1]] == WALL) & before).any(0).all(1)].T
        ground[*hidden] = np.where(ground[*hidden] == WALL, OPEN, WALL)
        changed += hidden.shape[1]
    assert changed > 32 * 150
    np.testing.assert_array_equal(*(each.step(np.full(32, WAIT))[0] for each in (envs, twin)))


def test_the_doorways_of_the_agents_room_are_ahead_behind_and_to_the_sides():
    envs, observations = started(64)
    listed = sight.DOORWAYS_LISTED.tolist()
    for maze, yaw, seen in zip(
        envs.simulation.task_states["maze"], bodies(envs)["yaw"][:, 0], observations, strict=True
    ):
        for turns, way in enumerate(([1, 0], [0, 1], [-1, 0], [0, -1])):
            is_open = maze["doors"][maze["start"]] >> (int(yaw) // 90 + turns) % 4 & 1
            index = listed.index([each * PITCH // 2 for each in way])
            assert seen[sight.DOORWAYS + index] == (1 if is_open else -1)


@pytest.mark.parametrize("lag", [0, 2])
def test_the_agent_walks_the_chosen_way_and_faces_the_nearest_axis(lag):
    envs, _ = started(8, lag=lag)
    before, yaws = places(envs)[:, 0], bodies(envs)["yaw"][:, 0].copy()
    envs.step(np.arange(8))
    dx, dz = (places(envs)[:, 0] - before).T
    walked = np.rint(np.degrees(np.arctan2(-dx, dz)) - yaws) % 360
    assert walked[::2].tolist() == [0, 90, 180, 270]
    assert (walked[1::2] // 90).tolist() == [0, 1, 2, 3]  # `move` builds up slower than `strafe`
    assert (walked[1::2] % 90).all()
    assert ((bodies(envs)["yaw"][:, 0] - yaws) % 360).tolist() == [0, 0, 90, 90, 180, 270, 270, 0]


def test_a_win_counts_as_unseen_and_earns_more_only_with_no_detection():
    (envs, _), wins = started(256), []
    for _ in range(100):
        _, rewards, terminated, _, info = envs.step(envs.scripted_actions())
        if terminated.any():
            won = terminated & info["is_success"]
            assert np.isnan(info["unseen"][terminated & ~won]).all()
            wins += zip(info["unseen"][won], info["detections"][won], rewards[won], strict=True)
    unseen, detections, rewards = np.array(wins).T
    assert 0 < unseen.mean() < 1
    assert (unseen == (detections == 0)).all()
    np.testing.assert_allclose(rewards, 1 + UNSEEN_BONUS * unseen, atol=0.4)
