import math
from dataclasses import replace

import pytest
from scenario import ABSOLUTE, mission_xml

import oresund
from oresund import OresundError
from oresund.envs.controls import DEGREES_PER_PIXEL, REPEAT_TICKS, Controls
from oresund.tasks import find_task

STILL = (0, 0)


def after(task, ticks):
    """The agent's body before and after some ticks, each given as (keys, mouse movement)."""
    controls = Controls(find_task(task))
    env = oresund.make(controls.task)
    env.reset(seed=0)
    before = env.simulation.episodes.arrays["living"][0, 0].copy()
    for keys, motion in ticks:
        env.step(controls.action(keys, motion).reshape(env.action_space.shape))
    return before, env.simulation.episodes.arrays["living"][0, 0]


def test_the_mouse_turns_right_and_down_and_then_stops():
    before, body = after("stealth", [((), (60, 30)), ((), STILL), ((), STILL)])
    assert body["yaw"] - before["yaw"] == pytest.approx(60 * DEGREES_PER_PIXEL, abs=0.3)
    assert body["pitch"] - before["pitch"] == pytest.approx(30 * DEGREES_PER_PIXEL, abs=0.3)


def test_a_held_key_repeats_a_discrete_command_at_a_walking_pace():
    before, body = after("pacman", [({"w"}, STILL)] * (REPEAT_TICKS + 1))
    assert body["z"] - before["z"] == 2


def test_letting_go_stops_a_continuous_command():
    before, body = after("stealth:simple", [({"w"}, STILL)] * 2 + [((), STILL)] * 30)
    assert 0.1 < math.hypot(body["x"] - before["x"], body["z"] - before["z"]) < 1


@pytest.mark.parametrize("key", "wasd")
def test_walking_in_the_dark_maze_does_not_turn_a_person(key):
    before, body = after("stealth:dark", [({key}, STILL)] * 4)
    assert body["yaw"] == before["yaw"]
    assert (body["x"], body["z"]) != (before["x"], before["z"])


def test_crouching_leaves_a_cart():
    before, body = after("carts:1", [((), STILL), ({"left shift"}, STILL)])
    assert before["riding"]
    assert not body["riding"]


def test_a_tasks_own_keys_replace_the_missions_and_send_once_for_each_press():
    controls = Controls(replace(find_task("pacman"), keys={"n": "move 1", "m": "turn 1"}))
    assert list(controls.describe()) == [("n", "move 1"), ("m", "turn 1")]
    ticks = [{"w"}, {"m"}, {"m", "n"}, (), {"m"}]
    actions = [controls.action(keys, STILL).tolist() for keys in ticks]
    assert actions == [[0, 0], [0, 1], [1, 0], [0, 0], [0, 1]]


def test_a_mission_that_no_key_moves_is_refused(tmp_path):
    (tmp_path / "m.xml").write_text(mission_xml(handlers=ABSOLUTE))
    with pytest.raises(OresundError, match="Add ContinuousMovementCommands"):
        Controls(find_task(tmp_path / "m.xml"))
