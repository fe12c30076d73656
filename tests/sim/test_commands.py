import pytest
from scenario import ABSOLUTE, CONTINUOUS, DISCRETE, GROUND, Scenario, block, cuboid, mob

from oresund import OresundError


def discrete(draw="", handlers=DISCRETE, **options):
    return Scenario(draw, handlers, **options)


def forward_inputs(game, ticks):
    return game.trace(ticks, lambda game: float(game.body.forward))


def test_move_is_eased_and_strafe_is_not():
    game = Scenario().send("move 1", "strafe 1")
    assert forward_inputs(game, 6) == pytest.approx(
        [0.1667, 0.4444, 0.7222, 0.9074, 0.9846, 1], abs=1e-4
    )
    assert Scenario().do("strafe 1").body.x == pytest.approx(0.5 - 0.098)


def test_only_a_new_target_restarts_the_easing():
    assert forward_inputs(Scenario().do("move 1").send("move 1"), 1) == pytest.approx(
        [0.4444], abs=1e-4
    )
    again = Scenario().do("move 1").send("move 0", "move 1")
    assert forward_inputs(again, 1) == pytest.approx([0.3056], abs=1e-4)


def test_turning_is_nine_degrees_a_tick_and_pitch_stops_at_90():
    game = Scenario().send("turn 7", "pitch 0.5").tick(50)
    assert (game.body.yaw, game.body.pitch) == (450, 90)


def test_a_crouching_strafe_decays_and_does_not_come_back():
    game = Scenario().send("crouch 1", "strafe 1").tick(20).send("crouch 0").tick(20)
    assert 0.4 < game.body.x < 0.5


def test_jump_is_on_only_for_the_exact_text():
    assert Scenario().do("jump 1.0").body.y == GROUND < Scenario().do("jump 1").body.y


def test_discrete_moves_show_at_once():
    game = discrete()
    assert [game.do(f"move {n}").observation["ZPos"] for n in (1, -1, 1.5)] == [1.5, 0.5, 1.5]


@pytest.mark.parametrize(
    ("yaw", "command", "end"),
    [
        (0, "strafe 1", (-0.5, 0.5)),
        (90, "move 1", (-0.5, 0.5)),
        (270, "move 1", (1.5, 0.5)),
        (-90, "move 1", (0.5, 1.5)),  # Malmo rounds this heading to 0
        (90, "movenorth 1", (0.5, -0.5)),
        (0, "moveeast -1", (1.5, 0.5)),
    ],
)
def test_discrete_directions(yaw, command, end):
    assert discrete(yaw=yaw).do(command).position[::2] == end


def test_discrete_turns_snap_and_looks_do_not_stop():
    game = discrete(yaw=50).do("turn -1", "turn -1", "look 1", "look 1", "look 1")
    assert (game.body.yaw, game.body.pitch) == (270, 135)


def test_a_blocked_move_is_undone():
    assert discrete(block(0, 4, 1, "stone")).do("move 1").position == pytest.approx((0.5, 4, 0.5))


def test_an_agent_off_centre_cannot_move_and_is_told_why():
    game = discrete(at=(4, GROUND, 4))
    assert game.do("move 1").position == (4, GROUND, 4)
    (note,) = game.compiled.notes
    assert "x=4.5, z=4.5" in note


def test_jumpmove_and_auto_jump_climb_a_block():
    step = block(0, 4, 1, "stone")
    assert discrete(step).do("jumpmove 1").position == (0.5, 5, 1.5)
    assert discrete(step, '<DiscreteMovementCommands autoJump="true"/>').do("move 1").position == (
        0.5,
        5,
        1.5,
    )


def test_auto_fall_lands_at_once():
    pit = cuboid(0, 2, 1, 0, 3, 1, "air")
    assert discrete(pit).do("move 1").body.y > 3
    assert discrete(pit, '<DiscreteMovementCommands autoFall="true"/>').do("move 1").body.y == 2


def test_the_first_handler_that_accepts_a_verb_wins():
    assert discrete(handlers=DISCRETE + CONTINUOUS).do("move 1").body.z == 1.5
    assert discrete(handlers=CONTINUOUS + DISCRETE).do("move 1").body.z < 0.6
    assert discrete(handlers=DISCRETE + CONTINUOUS).do("move 0").position == (0.5, 4, 0.5)


def test_absolute_commands_use_32_bit_floats_and_ignore_walls():
    game = Scenario(block(3, 4, 3, "glass"), ABSOLUTE).do(
        "tp 3.1 4 3.5", "setYaw 33", "setPitch -20"
    )
    assert game.position == (3.0999999046325684, 4, 3.5)
    assert (game.body.yaw, game.body.pitch) == (33, -20)
    assert game.do("tpz 9.5", "tpx 1.5").position == (1.5, 4, 9.5)
    assert game.do("tpy 20").body.y == 20


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("mvoe 1", "Did you mean 'move'"),
        ("move nan", "needs a number"),
        ("tp 1 2", "3 numbers"),
        ("tpx 1e30", "within"),
    ],
)
def test_a_bad_command_is_named(text, message):
    with pytest.raises(OresundError, match=message):
        Scenario().send(text)


def test_knock_back_comes_after_the_discrete_move_that_follows_a_hit():
    world = Scenario(mob(3.5, 0.5), DISCRETE)
    world.ticks_until(lambda now: now.body.health < 20)
    push = world.body.vx
    assert world.do("move 1").position == pytest.approx((0.5 + push, 4.3608, 1.5), abs=0.03)
    assert push == pytest.approx(-0.4, abs=0.03)
