"""Other people's missions that have decorators."""

import re

import numpy as np
from decorated import batch_of

from oresund import mission as xml
from oresund.sim.commands.actions import DiscreteActions

WORLDS, STEPS = 2, 2000


def random_actions(spec, rng):
    parts = [
        rng.integers([len(menu) for menu in each.choices], size=(STEPS, WORLDS, each.size))
        if isinstance(each, DiscreteActions)
        else rng.uniform(each.low, each.high, (STEPS, WORLDS, each.size))
        for each in (spec.actions, *spec.others)
    ]
    return np.concatenate(parts, axis=2).astype(np.float32)


def test_each_plays_as_an_env(reference_dir):
    paths = sorted(reference_dir.glob("missions/*/*.xml"))
    pattern = re.compile(rb"<(Maze|Classroom|BuildBattle)Decorator")
    chosen = [path for path in paths if pattern.search(path.read_bytes())]
    assert len(chosen) >= 18
    for path in chosen:
        simulation = batch_of(xml.read_mission(path), WORLDS)
        for actions in random_actions(simulation.spec, np.random.default_rng(0)):
            observations, _ = simulation.step(actions)
        assert np.isfinite(observations).all(), path.name
        assert simulation.ticks > STEPS, path.name
