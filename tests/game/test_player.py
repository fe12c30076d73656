import pytest
from scenario import GROUND, Scenario, block, cuboid

from oresund.game.data.block_states import block_state


def metres_a_second(game):
    x, _, z = game.position
    game.tick()
    return 20 * ((game.body.x - x) ** 2 + (game.body.z - z) ** 2) ** 0.5


def double_tap(game):
    return game.send("move 1").tick(4).send("move 0").tick(2).send("move 1").tick(5)


@pytest.mark.parametrize(
    ("commands", "speed"),
    [(["move 1"], 4.317), (["move 1", "strafe 1"], 4.405), (["move 1", "crouch 1"], 1.295)],
)
def test_speeds(commands, speed):
    assert metres_a_second(Scenario().send(*commands).tick(40)) == pytest.approx(speed, abs=1e-3)


def test_a_jump_peaks_at_1_2522_and_lasts_12_ticks():
    heights = Scenario().do("jump 1").send("jump 0").trace(11, lambda game: game.body.y - GROUND)
    assert max(heights) == pytest.approx(1.2522, abs=1e-4)
    assert heights[-2] > heights[-1] == 0


def test_two_pushes_forward_start_a_sprint_that_costs_food_and_ends_at_a_wall():
    game = double_tap(Scenario(cuboid(-2, 4, 30, 2, 5, 30, "stone"))).tick(40)
    assert metres_a_second(game) == pytest.approx(5.612, abs=1e-3)
    assert game.player.exhaustion == pytest.approx(0.1 * (game.body.z - 1.3), abs=0.1)
    assert not game.tick(100).body.sprinting


def test_a_hungry_player_cannot_sprint():
    game = Scenario()
    game.player.food = 6
    assert not double_tap(game).body.sprinting


def test_a_crouching_player_is_shorter_and_keeps_to_a_ledge():
    game = Scenario(block(0, 4, 0, "stone"), at=(0.5, 5, 0.5)).send("crouch 1", "move 1").tick(60)
    assert game.body.height == pytest.approx(1.65)
    assert game.body.y == 5
    assert 1.2 < game.body.z < 1.3


def test_walking_on_slime_is_slow():
    game = Scenario(cuboid(-1, 3, -1, 1, 3, 20, "slime")).send("move 1").tick(30)
    assert metres_a_second(game) < 2


def test_a_current_carries_a_swimmer_away_from_the_source():
    game = Scenario(at=(1.5, 4, 0.5))
    for x in range(4):
        game.put(x, 4, 0, block_state("water") | x)
    game.tick()
    assert (game.body.x, game.body.z) == pytest.approx((1.514, 0.5))
