import numpy as np
import pytest
from scenario import GROUND, IRON, Scenario, block, cuboid, mob

from oresund.game.state import EASY, HARD, NORMAL


def health(game):
    return float(game.body.health)


def losses(game, ticks, read=health):
    """Health lost, by tick, on the ticks when any was."""
    lost = -np.diff([read(game), *game.trace(ticks, read)])
    return {tick: round(amount, 3) for tick, amount in enumerate(lost, 1) if amount}


@pytest.mark.parametrize(("drop", "cost"), [(3, 0), (4, 1), (7, 4), (10, 7), (23, 19), (24, 21)])
def test_falls(drop, cost):
    game = Scenario(at=(0.5, GROUND + drop, 0.5), healing=False).tick(40)
    assert game.player.damage_taken == cost


@pytest.mark.parametrize(
    ("landing", "cost"),
    [
        (cuboid(0, 1, 0, 0, 3, 0, "water"), 0),
        (block(0, 3, 0, "slime"), 0),
        (block(0, 3, 0, "hay_block"), 2),
    ],
)
def test_soft_landings(landing, cost):
    assert Scenario(landing, at=(0.5, GROUND + 10, 0.5)).tick(40).player.damage_taken == cost


def test_a_ladder_clears_a_fall():
    game = Scenario(cuboid(0, 4, 0, 0, 6, 0, "ladder"), at=(0.5, 14, 0.5)).tick(60)
    assert (game.body.y, game.player.damage_taken) == (GROUND, 0)


def test_lava_kills_the_agent_in_five_ticks_and_the_mission_ends_twenty_later():
    game = Scenario(block(0, 3, 0, "lava"), at=(0.5, 3, 0.5))
    assert losses(game, 5) == dict.fromkeys(range(1, 6), 4)
    assert game.ticks_until(lambda game: game.over) == 19
    assert game.outcome["terminated"]


def test_a_mob_in_lava_is_hurt_only_every_ten_ticks():
    game = Scenario(cuboid(8, 1, 8, 12, 3, 12, "lava") + mob(10, 10, "Villager", y=1))
    assert losses(game, 25, lambda game: float(game.mobs[0].health)) == {1: 4, 11: 4, 21: 4}


def test_fire_hurts_every_tick_and_ignites_after_twenty():
    game = Scenario(block(0, 4, 0, "fire"), healing=False)
    game.body.health = 100
    assert losses(game, 19) == dict.fromkeys(range(1, 20), 1)
    assert game.body.fire < 0
    assert game.tick().body.fire == 160


def test_burning_costs_one_every_twenty_ticks_whatever_the_armour():
    game = Scenario(inventory=IRON, healing=False)
    game.body.fire = 160
    assert losses(game, 200) == dict.fromkeys(range(1, 160, 20), 1)


def test_lava_burns_on_for_300_ticks():
    game = Scenario(block(0, 3, 0, "lava"), at=(0.5, 3, 0.5)).tick()
    assert game.body.fire in (300, 301)


@pytest.mark.parametrize(
    "wet", [{"weather": "rain"}, {"draw": block(0, 3, 0, "water"), "at": (0.5, 3, 0.5)}]
)
def test_rain_and_water_put_a_fire_out(wet):
    game = Scenario(**wet)
    game.body.fire = 159
    assert game.tick().body.fire < 0


def test_a_head_in_a_block_costs_one_a_tick_but_not_in_glass():
    assert losses(Scenario(block(0, 5, 0, "stone")), 3) == {1: 1, 2: 1, 3: 1}
    assert losses(Scenario(block(0, 5, 0, "glass")), 3) == {}


def test_the_void_costs_four_a_tick_and_stops_a_moving_agent():
    game = Scenario(at=(0.5, -70, 0.5))
    game.body.vx = 1
    assert losses(game, 2) == {1: 4, 2: 4}
    assert game.body.vx == 0


def test_drowning_starts_when_the_air_is_spent():
    game = Scenario(cuboid(0, 1, 0, 0, 3, 0, "water"), at=(0.5, 1, 0.5), healing=False)
    assert losses(game, 345) == {320: 2, 340: 2}


@pytest.mark.parametrize("harm", [block(0, 3, 0, "magma"), block(0, 4, 0, "cactus")])
def test_magma_and_cactus_hurt(harm):
    assert losses(Scenario(harm), 2) == {1: 1, 2: 1}


def test_a_creative_agent_is_unharmed():
    assert losses(Scenario(block(0, 3, 0, "lava"), mode="Creative"), 30) == {}


def test_a_sated_agent_heals_one_every_ten_ticks():
    game = Scenario()
    game.body.health = 10
    assert losses(game, 30) == {10: -1, 20: -1, 30: -1}
    assert (game.player.saturation, game.player.exhaustion) == (18, 10)


def test_low_saturation_heals_less_and_none_heals_slowly():
    game = Scenario()
    game.body.health, game.player.saturation = 10, 3
    assert losses(game, 10) == {10: -0.5}
    game.player.saturation, game.player.exhaustion = 0, 0
    assert losses(game, 81) == {80: -1}
    assert game.player.food == 19


def test_there_is_no_healing_below_18_food():
    game = Scenario()
    game.body.health, game.player.food = 10, 17
    assert losses(game, 200) == {}


@pytest.mark.parametrize(("difficulty", "left"), [(EASY, 10), (NORMAL, 1), (HARD, 0)])
def test_starving(difficulty, left):
    game = Scenario()
    game.player.food, game.world.difficulty = 0, difficulty
    assert losses(game, 160) == {80: 1, 160: 1}
    assert game.tick(1600).body.health == left


def test_a_jump_adds_exhaustion_and_a_walk_does_not():
    assert Scenario().do("jump 1", "jump 0").player.exhaustion == pytest.approx(0.05)
    assert Scenario().send("move 1").tick(50).player.exhaustion == 0
