"""Replays of real mission records: the same commands, and the same damage, healing and turning."""

import json
from itertools import groupby

import numpy as np
import pytest
from live import STATS, Live
from scenario import block, cuboid

TICK_MS = 50
LAG_MS = 2 * TICK_MS  # by which the game's statistics trail a command, more than ours do


@pytest.fixture(scope="module")
def records(reference_dir):
    lines = (reference_dir / "oracles/recorded/missions.jsonl").read_text().splitlines()
    return {each["name"]: each for each in map(json.loads, lines)}


def column(record, name):
    return np.array(record["observations"])[:, record["columns"].index(name)]


def replay(record, ticks, handlers="", **options):
    """Our observation after each tick, with each command sent in the tick of its time."""
    speed = f'<ContinuousMovementCommands turnSpeedDegs="{record["turn_speed_degs"] or 180}"/>'
    game, waiting, seen = (
        Live(handlers=speed + STATS + handlers, **options),
        list(record["commands"] or ()),
        [],
    )
    for tick in range(ticks):
        while waiting and waiting[0][0] < (tick + 0.5) * TICK_MS:
            game.send(waiting.pop(0)[1])
        seen.append(game.tick().seen())
    return game, seen


def changes(values):
    return [value for value, _ in groupby(values)]


@pytest.mark.parametrize(
    ("name", "degrees"),
    [
        ("move_turn", 1.5),
        ("move_turn_dungeon", 9),
        ("command_rewards", 1),
        ("suffocation_regen_void", 1.5),
    ],
)
def test_turning_keeps_within_two_ticks_of_the_real_yaw(records, name, degrees):
    record = records[name]
    times, real = column(record, "ms"), np.unwrap(column(record, "Yaw"), period=360)
    alive = column(record, "Life") > 0
    _, seen = replay(record, int(times[-1] / TICK_MS))
    ours = np.unwrap([0, *(each["Yaw"] for each in seen)], period=360)
    errors = np.interp(times - LAG_MS, np.arange(len(ours)) * TICK_MS, ours) - real
    assert abs(errors[alive]).max() < 2 * degrees
    assert abs(real).max() > 20 * degrees


def test_suffocating_healing_and_the_void_take_the_recorded_course(records):
    record = records["suffocation_regen_void"]
    _, seen = replay(record, 100, at=(0, 0, 0), ground="3;7,220*1;1;")
    taken = column(record, "DamageTaken")
    assert changes([0, *(each["DamageTaken"] for each in seen)]) == changes(taken - taken[0])
    # The game's server lags its client by a tick, which shifts the last healing among the blows.
    ours, real = [20, *(each["Life"] for each in seen)], column(record, "Life")
    assert changes(ours)[:14] == changes(real)[:14]
    assert abs(ours.index(0) * TICK_MS - column(record, "ms")[real == 0][0]) < 1.5 * TICK_MS


def test_lava_burns_1_a_tick_at_its_surface_and_then_4(records):
    name = "lava_1"
    _, seen = replay(records[name], 30, draw=block(0, 3, 0, "lava"))
    assert changes([20, *(each["Life"] for each in seen)]) == changes(column(records[name], "Life"))
    assert seen[-1]["DamageTaken"] == np.ptp(column(records[name], "DamageTaken"))


def test_fire_takes_1_on_every_tick(records):
    real = column(records["one_damage_per_tick"], "Life")[-6:].tolist()
    _, seen = replay(records["one_damage_per_tick"], 6, draw=block(0, 4, 0, "fire"))
    assert [each["Life"] for each in seen] == real


def test_falls_of_4_and_7_hurt_and_heal_as_recorded(records):
    record, ours = records["falls_and_regen"], [20]
    for drop in (4, 7):
        _, seen = replay(record, 80, at=(0.5, 4 + drop, 0.5))
        lives = [each["Life"] for each in seen]
        assert set(np.diff(np.flatnonzero(np.diff(lives)))[1:].tolist()) <= {10}  # ticks
        ours += lives
    assert changes(ours) == changes(column(record, "Life"))


def test_two_commands_in_a_tick_cost_2(records):
    record = records["command_rewards"]
    game, _ = replay(
        record, 70, "<RewardForSendingCommand/>", draw=cuboid(0, 3, 0, 0, 3, 0, "sandstone")
    )
    assert {text for _, text in record["rewards"]} == {"0:-2.0"}
    assert game.reward() == -len(record["commands"])
