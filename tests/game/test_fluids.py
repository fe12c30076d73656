from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scenario import GROUND, Scenario, block, cuboid

from oresund.game.data.blocks import AIR
from oresund.game.data.mobs import FALLING_BLOCK
from oresund.game.world.scheduler import change_block

AWAY = {"at": (40.5, GROUND, 40.5)}
SQUARE = list(product(range(-10, 11), repeat=2))


def levels(game, name, y=GROUND):
    """Fluid levels, by (x, z)."""
    return {
        (x, z): game.state_at(x, y, z) & 15
        for x, z in SQUARE
        if game.name_at(x, y, z).endswith(name)
    }


@pytest.mark.parametrize(("name", "thinning", "ticks"), [("water", 1, 5), ("lava", 2, 30)])
def test_a_source_spreads_over_flat_ground(name, thinning, ticks):
    game = Scenario(block(0, GROUND, 0, f"flowing_{name}"), **AWAY)
    game.ticks_until(lambda g: g.name_at(1, GROUND, 0) != "air")
    assert game.ticks_until(lambda g: g.name_at(2, GROUND, 0) != "air") == ticks
    pool = {(x, z): thinning * (abs(x) + abs(z)) for x, z in SQUARE}
    assert levels(game.tick(10 * ticks), name) == {at: n for at, n in pool.items() if n < 8}
    assert game.world.update_count == 0


def test_a_still_source_waits_until_a_neighbour_changes():
    game = Scenario(block(0, GROUND, 0, "water"), **AWAY).tick(50)
    assert len(levels(game, "water")) == 1
    drawn_beside = Scenario(block(0, GROUND, 0, "water") + block(1, GROUND, 0, "stone"), **AWAY)
    assert len(levels(drawn_beside.tick(50), "water")) > 50


def test_water_heads_for_the_nearest_drop_and_falls():
    game = Scenario(block(3, 3, 0, "air") + block(0, GROUND, 0, "flowing_water"), **AWAY).tick(60)
    assert levels(game, "water") == {(x, 0): x for x in range(4)}
    assert levels(game, "water", y=3) == {(3, 0): 8 + 3}


@pytest.mark.parametrize("name", ["water", "lava"])
def test_it_drains_once_the_source_has_gone(name):
    game = Scenario(block(0, GROUND, 0, f"flowing_{name}"), **AWAY).tick(200)
    game.call(change_block, (0, GROUND, 0), AIR)
    assert levels(game.tick(1500), name) == {}


def test_two_sources_of_water_make_a_third_but_lava_does_not():
    for name, level in (("water", 0), ("lava", 2)):
        trough = cuboid(0, 3, 0, 2, 3, 0, f"flowing_{name}") + block(1, 3, 0, "air")
        assert levels(Scenario(trough, **AWAY).tick(80), name, y=3)[1, 0] == level


def test_where_water_and_lava_meet():
    def outcome(draw, cell):
        return Scenario(draw, **AWAY).tick(200).name_at(*cell)

    assert (
        outcome(block(2, 3, 0, "lava") + block(0, 4, 0, "flowing_water"), (2, 3, 0)) == "obsidian"
    )
    assert outcome(block(0, 3, 0, "water") + block(0, 6, 0, "flowing_lava"), (0, 3, 0)) == "stone"
    assert (
        outcome(
            cuboid(0, 3, 0, 8, 3, 0, "air")
            + block(0, 3, 0, "flowing_lava")
            + block(9, 3, 0, "flowing_water"),
            (1, 3, 0),
        )
        == "cobblestone"
    )


def test_water_washes_a_torch_away_and_carries_the_agent():
    game = Scenario(block(0, GROUND, -2, "flowing_water") + block(3, GROUND, -2, "torch")).tick(60)
    assert game.dropped == {"torch": 1}
    assert game.body.z > 2


def test_breaking_a_dam_lets_the_sea_in():
    shaft = cuboid(-1, 4, -1, 1, 8, 1, "dirt") + cuboid(0, 4, 0, 0, 8, 0, "air")
    game = Scenario(shaft, ground="3;7,3*1,4*9;1;")
    assert game.tick(20).name_at(0, 5, 0) == "air"
    assert game.do("attack 1").tick(40).name_at(0, 4, 0).endswith("water")


def test_buckets():
    game = Scenario(block(0, 3, 2, "water"), pitch=40, inventory={0: "bucket"}).do("use 1", "use 0")
    assert (game.name_at(0, 3, 2), game.carried("water_bucket")) == ("air", 1)
    game.do("setYaw 180", "use 1", "use 0").tick(60)
    assert (game.name_at(0, 4, -2), game.name_at(0, 4, -1), game.carried("bucket")) == (
        "water",
        "water",
        1,
    )


def test_sand_falls_as_an_entity_and_lands_as_a_block():
    game = Scenario(cuboid(0, 14, 0, 0, 16, 0, "sand"), **AWAY).tick(3)
    assert game.projectiles.kind.tolist() == [FALLING_BLOCK]
    assert game.ticks_until(lambda g: g.name_at(0, GROUND, 0) == "sand") == pytest.approx(24, abs=1)
    column = [game.tick(10).name_at(0, y, 0) for y in range(GROUND, 17)]
    assert column == ["sand"] * 3 + ["air"] * 10


def test_sand_that_lands_on_a_torch_breaks_and_on_the_agent_suffocates():
    game = Scenario(
        block(3, GROUND, 0, "torch") + block(3, 8, 0, "sand") + cuboid(0, 8, 0, 0, 9, 0, "gravel")
    )
    assert game.tick(25).dropped == {"sand": 1}
    assert game.body.health < 20


CELLS = st.tuples(st.integers(-3, 3), st.integers(2, 8), st.integers(-3, 3))
STUFF = st.sampled_from(["flowing_water", "flowing_lava", "water", "sand", "air", "stone", "torch"])


@settings(max_examples=15)
@given(st.lists(st.tuples(CELLS, STUFF), max_size=12))
def test_any_spill_comes_to_rest_and_capacity_never_changes_how(spill):
    draw = "".join(block(*cell, name) for cell, name in spill)
    small, large = Scenario(draw, **AWAY), Scenario(draw, **AWAY)
    episodes = large.simulation.episodes
    episodes.resize(
        episodes.capacities._replace(bricks=200, updates=20_000, items=500, projectiles=50)
    )
    for game in (small, large):
        game.tick(2).ticks_until(
            lambda g: g.world.update_count + g.world.projectile_count == 0, 5000
        )
    assert (small.world.tick, small.world.random) == (large.world.tick, large.world.random)
    for y in (3, 4, 5):
        assert levels(small, "", y) == levels(large, "", y)
