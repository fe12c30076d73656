import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from scenario import GROUND, Scenario, block, cuboid, mob

from oresund.game.geometry import Box
from oresund.game.physics.collision import is_free

HALF = 0.30000001192092896


def box(body):
    half = float(body.half_width)
    top = body.y + float(body.height)
    return Box(body.x - half, body.y, body.z - half, body.x + half, top, body.z + half)


def test_a_player_rests_against_a_wall_as_in_the_game():
    game = Scenario(cuboid(-2, 4, 3, 2, 5, 3, "stone")).send("move 1").tick(40)
    assert game.body.z == 3 - HALF


@pytest.mark.parametrize(
    ("name", "height"),
    [
        ("stone_slab", 0.5),
        ("soul_sand", 0.875),
        ("chest", 0.875),
        ("carpet", 0.0625),
        ("unpowered_repeater", 0.125),
        ("fence", 1.5),
        ("rail", 0),
        ("torch", 0),
    ],
)
def test_block_heights(name, height):
    game = Scenario(block(0, GROUND, 0, name), at=(0.5, 6, 0.5)).tick(20)
    assert game.body.y == GROUND + height


@pytest.mark.parametrize(
    ("neighbour_x", "heights"),
    [(9, [0.5, 0.5, 1, 1]), (1, [0.5, 0.5, 0.5, 1]), (-1, [0.5, 1, 1, 1])],
    ids=["straight", "outer", "inner"],
)
def test_stairs_turn_a_corner_with_those_behind_or_in_front(neighbour_x, heights):
    stairs = block(0, 4, 0, "oak_stairs", 'face="EAST"')
    game = Scenario(stairs + block(neighbour_x, 4, 0, "stone_stairs", 'face="SOUTH"'), at=(5, 4, 5))
    quarters = [Box(x, 4.6, z, x + 0.4, 4.9, z + 0.4) for x in (0.05, 0.55) for z in (0.05, 0.55)]
    assert [0.5 if game.call(is_free, each) else 1 for each in quarters] == heights


def test_a_door_blocks_with_both_halves_on_the_lower_ones_side():
    lower = block(0, 4, 2, "iron_door", 'face="SOUTH" variant="lower"')
    game = Scenario(lower + block(0, 5, 2, "iron_door", 'variant="upper"'))
    assert game.send("move 1", "jump 1").tick(60).body.z == 2 - HALF


def test_the_world_is_the_same_thirty_million_blocks_out():
    far = 29_999_990
    near = Scenario(block(0, 4, 3, "stone")).send("move 1").tick(30)
    remote = Scenario(block(-far, 4, far + 3, "stone"), at=(0.5 - far, 4, far + 0.5))
    assert remote.send("move 1").tick(30).body.z - far == pytest.approx(near.body.z, abs=1e-7)


CLUTTER = ("stone", "stone_slab", "oak_stairs", "fence", "glass_pane", "chest", "slime", "ladder")
cells = st.tuples(st.integers(-3, 3), st.integers(4, 6), st.integers(-3, 3))
controls = st.tuples(
    st.sampled_from(["move", "strafe", "turn", "jump", "crouch"]),
    st.sampled_from([1, 1, 0, -1, 0.4]),
)


@given(
    st.dictionaries(cells, st.sampled_from(CLUTTER), min_size=10), st.lists(controls, min_size=10)
)
def test_nobody_ever_walks_into_a_block(clutter, commands):
    game = Scenario(
        "".join(block(*cell, name) for cell, name in clutter.items() if cell[::2] != (0, 0))
    )
    world = game.raw_world
    for verb, value in commands:
        game.send(f"{verb} {value}")
        assert all(game.trace(5, lambda game: is_free(world, box(game.body))))


@example(  # a jump starts beside an overhang
    dict.fromkeys([(0, 4, 2), (1, 4, 0), (1, 4, 1), (-1, 6, 0)], "stone"),
    [*[("move", 1)] * 3, ("turn", 1), ("move", 0), ("jump", 1), *[("move", 1)] * 4],
)
@given(st.dictionaries(cells, st.just("stone"), min_size=10), st.lists(controls, min_size=10))
def test_the_fast_path_for_worlds_of_cubes_changes_nothing(clutter, commands):
    cubes = "".join(block(*cell, name) for cell, name in clutter.items() if cell[::2] != (0, 0))
    games = Scenario(cubes), Scenario(cubes + block(900, 4, 900, "fence"))
    for verb, value in commands:
        plain, shaped = (game.send(f"{verb} {value}").tick(5).position for game in games)
        assert plain == pytest.approx(shaped, abs=1e-12)


@given(st.lists(controls, min_size=10))
def test_skipping_what_is_at_rest_changes_nothing(commands):
    draw = block(1, 4, 1, "stone_slab") + block(-1, 4, 0, "ladder") + mob(3, 3, "Pig")
    lazy, eager = Scenario(draw), Scenario(draw)
    for verb, value in commands:
        for game in (lazy, eager):
            game.send(f"{verb} {value}").tick(2).send(f"{verb} 0")
        for _ in range(15):
            eager.rows("living").resting = False
            assert lazy.tick().position == eager.tick().position


def test_a_resting_player_falls_when_its_block_goes():
    game = Scenario().tick(5)
    assert game.body.resting
    game.put(0, GROUND - 1, 0, 0)
    assert game.tick(20).body.y == GROUND - 1


def test_overlapping_bodies_push_apart():
    game = Scenario(mob(10.0, 10, "Pig") + mob(10.25, 10, "Pig")).tick()
    one_turn = 0.05 * 0.25 / 0.25**0.5
    assert game.mobs.vx.tolist() == pytest.approx([-2 * one_turn, 2 * one_turn])
    assert abs(game.tick(60).mobs[1].x - game.mobs[0].x) >= 0.9
