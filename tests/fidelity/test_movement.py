"""Player movement against another implementation's traces and recordings of the real game."""

import json
from itertools import product

import numpy as np
import pytest
from scenario import Scenario

from oresund.game.physics.locomotion import travel
from oresund.game.physics.movement import update_liquid_state
from oresund.game.state import World
from oresund.kernels import kernel
from oresund.mission.vocabulary import BLOCK_IDS


@kernel
def obey_inputs(world: World) -> None:
    update_liquid_state(world, world.living[0])
    travel(world, world.living[0])


def replay(trace):
    """Yield each recorded tick with our body after it. The inputs are past Malmo's layer."""
    game = Scenario(ground="3;0;1;", at=trace["start"]["pos"])
    for *corners, name, metadata in trace["blocks"]:
        for cell in product(*(range(corners[n], corners[n + 3] + 1) for n in range(3))):
            game.put(*cell, BLOCK_IDS[name] << 4 | metadata)
    body = game.body
    body.vx, body.vy, body.vz = trace["start"]["vel"]
    body.on_ground = trace["start"]["on_ground"]
    for tick in trace["ticks"]:
        body.forward, body.strafe, body.yaw = tick["forward"], tick["strafe"], tick["yaw"]
        body.jumping, body.sneaking, body.sprinting = tick["jump"], tick["sneak"], tick["sprint"]
        body.air_speed = 0.02 * (1.3 if tick["sprint"] else 1)
        obey_inputs(game.raw_world)
        yield tick, body


def mismatches(path, tolerance):
    """The first tick of each trace at which we differ."""
    traces = [json.loads(line) for line in path.read_text().splitlines() if line.strip()]
    assert traces
    for trace in traces:
        for number, (tick, body) in enumerate(replay(trace)):
            ours = {"pos": (body.x, body.y, body.z), "vel": (body.vx, body.vy, body.vz)}
            ours["on_ground"] = body.on_ground
            errors = {
                key: np.abs(np.subtract(ours[key], tick[key], dtype=float)).max()
                for key in ours.keys() & tick
            }
            if not max(errors.values()) <= tolerance:
                yield trace["name"], number, errors
                break


def test_every_trace_of_another_implementation_matches(reference_dir):
    assert list(mismatches(reference_dir / "oracles/movement.jsonl", 1e-5)) == []


def test_walks_recorded_in_the_real_game_match(reference_dir):
    assert list(mismatches(reference_dir / "oracles/recorded/walks.jsonl", 1e-9)) == []


def test_move_eases_in_as_recorded(reference_dir):
    ramp = json.loads((reference_dir / "oracles/recorded/move_ramp.json").read_text())
    places = Scenario().send("move 1").trace(max(ramp["tick"]), lambda game: game.body.z)
    speeds = np.diff([0.5, *places]) * 20
    assert speeds[np.array(ramp["tick"]) - 1] == pytest.approx(ramp["speed_m_per_s"], abs=1e-5)
