"""Arrows against those that the real game left in a saved world."""

import json

import numpy as np
import pytest
from scenario import Scenario

import oresund
from oresund.game.data.block_states import block_state
from oresund.game.data.mobs import ARROW
from oresund.game.entities.pool import launch
from oresund.game.geometry import Point


@pytest.fixture
def recorded(reference_dir):
    lines = (reference_dir / "oracles/recorded/dispenser_arrows.jsonl").read_text().splitlines()
    return [arrow for arrow in map(json.loads, lines) if arrow.get("fit")]


def launch_velocities():
    """Of the arrows in a batch of corridors that have flown for one tick."""
    envs = oresund.make_vec("arrows:4", 4000)
    envs.reset(seed=0)
    found = []
    for _ in range(8):
        envs.step(np.ones(4000, int))
        projectiles, worlds = (
            envs.simulation.episodes.arrays["projectiles"],
            envs.simulation.episodes.heads["world"],
        )
        new = projectiles[
            (projectiles["born"] == worlds["tick"][:, None] - 1) & ~projectiles["on_ground"]
        ]
        found.append(np.stack([new["vx"], new["vy"] + 0.05, new["vz"]], axis=1) / 0.99)
    return np.concatenate(found)


def test_launches_have_the_recorded_speed_and_spread(recorded):
    real, ours = np.array([arrow["fit"]["launch_vel"] for arrow in recorded]), launch_velocities()
    assert len(ours) > 3000
    standard_error = real.std(axis=0) / len(real) ** 0.5
    assert (np.abs(ours.mean(axis=0) - real.mean(axis=0)) < 3 * standard_error).all()
    assert ours.std(axis=0) == pytest.approx(real.std(axis=0), abs=0.003)


def test_each_flight_ends_where_the_real_one_did(recorded):
    game = Scenario(ground="3;0;1;", mode="Creative")
    for real in recorded:
        (x, y, z), fit = real["fit"]["dispenser"], real["fit"]
        game.restart(0)
        if real["in_ground"]:
            kerb = real["hit_block"][0] in (450, 452)
            game.put(*real["hit_block"], block_state("stone_slab" if kerb else "stone"))
        game.call(launch, ARROW, Point(x - 0.2, y + 0.5, z + 0.5), Point(*fit["launch_vel"]))
        ours = game.tick(fit["full_ticks"] + real["in_ground"]).projectiles[0]
        found = [ours.x, ours.y, ours.z, ours.vx, ours.vy, ours.vz]
        assert found == pytest.approx(real["pos"] + real["motion"], abs=1e-7)
