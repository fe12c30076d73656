import numpy as np
import pytest

import oresund
from oresund import OresundError
from oresund.tasks import FAMILIES, find_task
from oresund.tasks.stealth.rules import PIT, WALL, WIDTH

SWITCHES = FAMILIES["stealth"].switches


def rate(variant, policy):
    return oresund.evaluate(f"stealth:{variant}", policy=policy, episodes=300).success_rate


@pytest.fixture(scope="module")
def mazes():
    envs = oresund.make_vec("stealth", 500)
    envs.reset(seed=0)
    return envs


def test_every_complex_maze_is_new_with_guards_on_several_patterns_and_lava(mazes):
    ground = mazes.simulation.task_states["ground"]
    assert len(np.unique(ground, axis=0)) == 500
    assert (ground.reshape(-1, WIDTH, WIDTH)[:, [0, 20]] == WALL).all()
    assert (ground == PIT).any(axis=1).mean() > 0.99
    patrols = mazes.simulation.episodes.arrays["ai_states"]["patrol"][:, 1:4]
    assert (patrols["count"] > 0).all()
    assert set(patrols["pattern"].flat) == {0, 1, 2}


def test_the_shortest_path_is_half_as_long_again_as_the_straight_line(mazes):
    states = mazes.simulation.task_states
    assert (states["shortest"] / states["straight"]).mean() >= 1.5


@pytest.mark.parametrize("variant", ["simple", "lava"])
def test_every_maze_can_be_solved_and_a_wall_follower_is_a_fair_baseline(variant):
    assert rate(variant, "scripted") == 1
    assert rate(variant, "follow-wall") > 0.7


@pytest.mark.parametrize("baseline", ["head-for-goal", "follow-wall", "scripted"])
def test_no_simple_baseline_wins_half_of_the_complex_mazes(baseline):
    assert rate("complex", baseline) < 0.5


def test_the_observation_does_not_depend_on_the_route():
    views = []
    for scrambled in (False, True):
        envs = oresund.make_vec("stealth", 16)
        envs.reset(seed=0)
        envs.action_space.seed(0)
        if scrambled:
            states = envs.simulation.task_states
            states["to_goal"] = states["maze"]["hops"] = states["maze"]["doors"] = 0
        views.append([envs.step(envs.action_space.sample())[0] for _ in range(10)])
    np.testing.assert_array_equal(*views)


def test_a_step_is_two_ticks_and_the_limit_1200():
    env = oresund.make("stealth:simple")
    env.reset(seed=0)
    assert [env.step([8, 0])[3] for _ in range(600)].index(True) == 599
    assert env.simulation.ticks == 1200


def test_a_published_turn_is_45_degrees():
    env = oresund.make("stealth:simple", preset="original-baseline")
    env.reset(seed=0)
    yaws = env.simulation.episodes.arrays["living"]["yaw"]
    before = yaws[0, 0]
    env.step(2)
    assert env.simulation.episodes.arrays["living"]["yaw"][0, 0] - before == 45


def differences(preset):
    task = find_task("stealth", preset)
    spec, dqn = task.spec, task.training["dqn"]
    values = (
        spec.observation_size,
        spec.actions,
        spec.settings["shaped"],
        dqn["prioritised"],
        dqn["network"],
    )
    return dict(zip(SWITCHES, values, strict=True))


@pytest.mark.parametrize("switch", SWITCHES)
def test_each_difference_between_the_published_agents_can_be_switched_alone(switch):
    baseline, enhanced = differences("original-baseline"), differences("original")
    assert baseline[switch] != enhanced[switch]
    assert differences(f"original-baseline+{switch}") == baseline | {switch: enhanced[switch]}
    assert differences(f"original-{switch}") == enhanced | {switch: baseline[switch]}


def test_an_unknown_switch_is_named():
    with pytest.raises(OresundError, match="Did you mean 'depth'"):
        find_task("stealth", "original+deep")


def test_a_baseline_can_take_over_anywhere():
    envs = oresund.make_vec("stealth:lava", 64)
    envs.reset(seed=0)
    envs.action_space.seed(0)
    for _ in range(60):
        envs.step(envs.action_space.sample())
        envs.simulation.task_states["aim"] = 0  # as on the wall follower's first call
        assert envs.scripted_actions("follow-wall") in envs.action_space
