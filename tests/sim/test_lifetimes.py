"""A reference cycle would keep a world's arrays until the next full collection, which is rare."""

import gc
import weakref

import pytest
from scenario import mission_xml

import oresund
from oresund.mission import parse_mission
from oresund.sim.live import GameInstance


def played_game():
    game = GameInstance(0, tell=lambda _: None)
    game.start(parse_mission(mission_xml())).advance()
    return game


def played_batch():
    envs = oresund.make_vec("pacman", 4)
    envs.reset(seed=0)
    envs.step(envs.action_space.sample())
    return envs.simulation


@pytest.mark.parametrize("played", [played_game, played_batch])
def test_worlds_are_freed_as_soon_as_they_are_dropped(played):
    played()  # compiling leaves cycles of its own, with frames in them
    gc.disable()
    try:
        dropped = weakref.ref(played())
        assert dropped() is None
    finally:
        gc.enable()
