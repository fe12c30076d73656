from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scenario import GROUND, MIDNIGHT, NOON, Scenario, block, cuboid, mob

from oresund.game.state import NOBODY
from oresund.game.world.light import light_at, search_light

CAVE = cuboid(-9, 3, -9, 9, 9, 9, "stone") + cuboid(-8, 4, -8, 8, 8, 8, "air")


def light(draw, cell=(0, GROUND, 0), **options):
    return Scenario(draw, **options).call(light_at, cell)


@pytest.mark.parametrize(
    ("source", "level"),
    [
        ("glowstone", 15),
        ("fire", 15),
        ("sea_lantern", 15),
        ("lit_pumpkin", 15),
        ("torch", 14),
        ("lit_furnace", 13),
        ("redstone_torch", 7),
    ],
)
def test_a_source_loses_one_for_each_step_along_an_axis(source, level):
    assert light(CAVE + block(2, 4, 1, source)) == level - 3


def test_lava_glows():
    assert light(CAVE + block(2, 3, 0, "lava")) == 12


@pytest.mark.parametrize(("wall", "level"), [("glass", 13), ("ice", 11), ("stone", 0)])
def test_what_a_wall_lets_through(wall, level):
    assert light(CAVE + cuboid(1, 4, -8, 1, 8, 8, wall) + block(2, 4, 0, "glowstone")) == level


def test_light_goes_round_corners():
    assert light(block(1, 4, 0, "stone") + block(2, 4, 0, "glowstone")) == 11


def test_light_takes_the_clear_way_round_a_block_that_dims_it():
    game = Scenario(block(-3, 4, 0, "ice") + block(-4, 4, 0, "torch"))
    assert game.call(search_light, (0, 4, -2)) == 14 - 6


def test_the_sky_gives_15_by_day_and_4_by_night_and_less_under_a_roof():
    roof = cuboid(-2, 6, -2, 2, 6, 2, "stone")
    assert [light("", time=time) for time in (NOON, MIDNIGHT)] == [15, 4]
    assert (light(roof, time=NOON), light(CAVE, time=NOON)) == (12, 0)


@pytest.mark.parametrize(
    ("time", "day"), [(12540, True), (12541, False), (23459, False), (23460, True)]
)
def test_daytime(time, day):
    assert (Scenario(time=time).world.darkness < 4) == day


cells = st.tuples(st.integers(-4, 4), st.integers(4, 6), st.integers(-4, 4))
names = st.sampled_from(["stone", "stone", "glass", "ice", "torch", "glowstone", "redstone_torch"])


@given(st.dictionaries(cells, names, min_size=8), st.lists(cells, min_size=10))
def test_the_fast_path_agrees_with_the_search(blocks, probes):
    game = Scenario("".join(block(*cell, name) for cell, name in blocks.items()))
    assert all(game.call(light_at, cell) == game.call(search_light, cell) for cell in probes)


def patrol(pattern, *stops, pause=0):
    waypoints = "".join(f'<oresund:Waypoint x="{x}" y="{GROUND}" z="{z}"/>' for x, z in stops)
    return f'<oresund:Patrol pattern="{pattern}" pauseTicks="{pause}">{waypoints}</oresund:Patrol>'


def visits(pattern, ticks=700):
    """The waypoints that a guard stops at, in order."""
    stops = [(50, 50), (55, 50), (55, 55)]
    game = Scenario(mob(50.5, 50.5, inside=patrol(pattern, *stops, pause=10)))
    found = []
    for cell, waiting in game.trace(
        ticks,
        lambda game: (
            (game.mobs[0].x // 1, game.mobs[0].z // 1),
            game.rows("ai_states")[1].patrol.wait,
        ),
    ):
        if waiting == 10:
            found.append(stops.index(cell))
    return found


def test_patrol_patterns():
    assert visits("loop")[:7] == [0, 1, 2, 0, 1, 2, 0]
    assert visits("back-and-forth")[:7] == [0, 1, 2, 1, 0, 1, 2]
    order = visits("random", 3000)
    assert len(set(pairwise(order))) == 6


@pytest.mark.parametrize(
    ("distance", "yaw", "draw", "noticed"),
    [
        (5.9, 180, "", True),
        (6.1, 180, "", False),
        (13, 180, block(0, 3, 0, "glowstone"), True),
        (14, 180, block(0, 3, 0, "glowstone"), False),
        (3, 180 + 59, "", True),
        (3, 180 + 61, "", False),
        (3, 180, block(0, 5, 2, "glass"), False),
    ],
)
def test_a_guard_notices_by_light_facing_and_line_of_sight(distance, yaw, draw, noticed):
    post = patrol("loop", (0, int(0.5 + distance)))
    game = Scenario(draw + mob(0.5, 0.5 + distance, yaw=yaw, inside=post)).tick(10)
    assert (game.rows("ai_states")[1].target != NOBODY) == noticed


def test_a_guard_gives_chase_and_returns_to_its_post():
    game = Scenario(mob(0.5, 5.5, yaw=180, inside=patrol("loop", (0, 5))))
    game.ticks_until(lambda game: game.player.damage_taken > 0, 60)
    guard = game.do("tp 500 4 500").tick(100).mobs[0]
    assert (guard.x // 1, guard.z // 1) == (0, 5)
