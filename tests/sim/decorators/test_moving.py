"""The decorators that move: animations, moving targets and the snake."""

import math
from itertools import pairwise

import pytest
from decorated import Live, batch_of, bounds, cells_of, decorated, idle, worlds_of
from hypothesis import given
from hypothesis import strategies as st
from scenario import DISCRETE, Scenario, block, cuboid, item

from oresund import mission as xml
from oresund.errors import OresundError
from oresund.sim.build.compiled import compile_mission
from oresund.sim.decorators.animation import compile_expression

SPONGE = block(0, 0, 0, "sponge")
SKY = (-10, 10, 0), (10, 10, 0)
ARENA = (2, 3, 2), (5, 3, 5)


def animation(motion, picture=SPONGE, ticks=1):
    return f"""<AnimationDecorator ticksPerUpdate="{ticks}">
      {motion}<DrawingDecorator>{picture}</DrawingDecorator></AnimationDecorator>"""


def linear(speed):
    return f"""<Linear>{bounds("CanvasBounds", (-3, 0, -9), (3, 20, 9))}
      <InitialPos x="0" y="10" z="0"/><InitialVelocity x="{speed}" y="0" z="0"/></Linear>"""


def parametric(x, seed="random"):
    return f'<Parametric seed="{seed}"><x>{x}</x><y>10</y><z>0</z></Parametric>'


def sponge_xs(world):
    return [x for x, _, _ in cells_of("sponge", world, *SKY)]


def track(live, ticks):
    return [x for _ in range(ticks) for x in sponge_xs(live.tick().world)]


def test_a_linear_animation_bounces_as_if_blocks_were_centred_on_their_corners():
    live = Live(decorated(animation(linear(1))))
    assert sponge_xs(live.world) == [0]
    assert track(live, 10) == [1, 2, 3, 2, 1, 0, -1, -2, -1, 0]


@pytest.mark.parametrize(("asked", "period"), [(1, 1), (2, 2), (3, 2), (10, 6)])
def test_idle_ticks_count_twice(asked, period):
    live = Live(decorated(animation(parametric("t"), ticks=asked)))
    assert track(live, 2 * period) == [0] * (period - 1) + [1] * period + [2]


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("1+2*t", 7),
        ("-t^2", 9),  # the sign binds tighter
        ("2^t^0", 2),
        ("-1--t", 2),
        ("2*7%t", 2),  # and so does the remainder
        ("(-7.6)%t", -2),
        ("9/t/2", 1),
        ("5*sin(t/2.0)", math.floor(5 * math.sin(1.5))),
        ("abs -t + acos(-1)", 6),
        ("t+1/(t-3)", 1),  # it stays where it last was
    ],
)
def test_expressions(expression, value):
    assert sponge_xs(Live(decorated(animation(parametric(expression)))).tick(3).world) == [value]


@pytest.mark.parametrize("text", ["", "2t", "t+", "(t", "t)", "exp(t)", "1..2", "1+(" * 99 + "1"])
def test_a_malformed_expression_is_refused_with_the_grammar(text):
    with pytest.raises(xml.MissionError, match=r"<Parametric>: the expression .* Use numbers"):
        compile_mission(decorated(animation(parametric(text))))


@given(st.lists(st.sampled_from("t 2 .5 rand sin ( ) + - * % ^".split()), max_size=9))
def test_any_expression_is_refused_or_leaves_one_value(words):
    try:
        steps = compile_expression(" ".join(words))
    except OresundError:
        return
    values = sum(word in ("t", "2", ".5", "rand") for word in words)
    assert sum(operation > 10 for operation, _ in steps) == values - 1


def test_rand_is_java_s():
    """Seed 42 gives the floats 0.7276, 0.0547 and 0.6832."""
    live = Live(decorated(animation(parametric("10*rand", seed=42))))
    assert sponge_xs(live.world) + track(live, 2) == [7, 0, 6]


def test_a_large_animation_goes_on_after_the_world_has_grown():
    picture = cuboid(0, 0, 0, 1, 20, 30, "sponge") + item(0, 30, 0)
    world = Scenario(quits=animation(parametric("9*t-9"), picture)).tick(2)
    assert sponge_xs(world.raw_world) == [9, 10]
    assert world.world.tick == 2
    assert world.items["x"].tolist() == [-8.5, 0.5, 9.5]


def target(speed, seed=3):
    return f"""<MovingTargetDecorator>{bounds("ArenaBounds", *ARENA)}
      <StartPos x="-20" y="3" z="3"/><Seed>{seed}</Seed><UpdateSpeed>{speed}</UpdateSpeed>
      <PermeableBlocks type="stone"/><BlockType type="glowstone"/></MovingTargetDecorator>"""


def worm(world):
    return set(cells_of("glowstone", world, (0, 3, 0), (7, 3, 7)))


def test_a_target_crawls_within_its_arena_and_puts_back_what_it_covered():
    walls = block(4, 3, 4, "dirt") + block(3, 4, 5, "dirt")
    live = Live(decorated(target(3), draw=walls))
    assert worm(live.world) == {(2, 3, 3)}
    trail = [worm(live.tick().world) for _ in range(300)]
    moves = [tick for tick, pair in enumerate(pairwise(trail), 2) if pair[0] != pair[1]]
    assert moves == list(range(3, 301, 3))
    assert {math.dist(*cells) for cells in trail[2:]} == {1}
    open_cells = {(x, 3, z) for x in range(2, 6) for z in range(2, 6)} - {(4, 3, 4), (3, 3, 5)}
    assert set().union(*trail) == open_cells
    assert len(cells_of("stone", live.world, *ARENA)) == 16 - 3


def test_a_target_cannot_move_from_under_a_player():
    assert worm(Live(decorated(target(1), at=(2.5, 4, 3.5))).tick(10).world) == {(2, 3, 3)}


@pytest.mark.parametrize(("place", "moves_first"), [(0, False), (1, True)])
def test_a_turn_based_target_moves_once_a_round(place, moves_first):
    handlers = f'<TurnBasedCommands requestedPosition="{place}">{DISCRETE}</TurnBasedCommands>'
    live = Live(decorated(target("turnbased"), handlers)).tick(10)
    before = worm(live.world)
    assert len(before) == 1 + moves_first
    after = worm(live.do(f"{live.seen['turn_key']} turn 1").world)
    assert after != before
    assert worm(live.tick(10).world) == after


def test_each_world_has_its_own_random_target():
    mission = decorated(target(1, "random"))
    many, one = idle(batch_of(mission, 8), 20), idle(batch_of(mission, 1, seed=5), 20)
    worms = [frozenset(worm(world)) for world in worlds_of(many)]
    assert len(set(worms)) > 4
    assert worm(*worlds_of(one)) == worms[5]
    assert "glowstone" in many.compiled.vocabulary.blocks


def snake(gaps=0, stairs=0):
    return f"""<SnakeDecorator><Seed>1</Seed><SizeAndPosition yOrigin="10" yMin="8" yMax="12"/>
      <FreshBlock type="sponge"/><StaleBlock type="glass"/><GapProbability>{gaps}</GapProbability>
      <StairsProbability>{stairs}</StairsProbability><TurnProbability>0</TurnProbability>
      <SpeedInTicks>2</SpeedInTicks><MaxLength>3</MaxLength><MaxStairLength>4</MaxStairLength>
    </SnakeDecorator>"""


def test_a_snake_grows_westwards_and_goes_stale():
    live = Live(decorated(snake(), draw=block(-1, 13, 0, "dirt")))
    assert live.position == (0, 10, 0)
    assert sponge_xs(live.tick(14).world) == [-4, -3, -2]
    assert sponge_xs(live.tick().world) == [-5, -4, -3]
    assert cells_of("glass", live.world, *SKY) == [(-2, 10, 0), (-1, 10, 0)]
    assert not cells_of("dirt", live.world, (-1, 13, 0), (-1, 13, 0))


def test_a_snake_never_has_two_gaps_running_or_leaves_its_heights():
    assert sponge_xs(Live(decorated(snake(gaps=1))).tick(12).world) == [-4, -2]
    world = Scenario(quits=snake(stairs=0.5)).tick(180)
    stale = cells_of("glass", world.raw_world, (-60, 4, 0), (0, 20, 0))
    assert {y for _, y, _ in stale} == {*range(8, 13)}
