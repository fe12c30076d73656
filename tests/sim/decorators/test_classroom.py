"""ClassroomDecorator."""

from collections import Counter

import numpy as np
import pytest
from decorated import Live, batch_of, cells_of, decorated, names_in, tags, worlds_of
from hypothesis import given, settings
from hypothesis import strategies as st
from scenario import Scenario

from oresund.sim.build.compiled import compile_mission

TWO_ROOMS = (-1, 53, -1), (7, 60, 15)


def specified(seed=1, palette="dungeon", size=(7, 7, 15), divisions=(1, 0, 0), way="gap", hints=0):
    walls = {name: int(name == way) for name in ("gap", "bridge", "door", "puzzle", "jump")}
    floors = {name: int(name == way) for name in ("stairs", "ladder", "jump")}
    specification = tags(
        **dict(zip(("width", "height", "length"), size, strict=True)),
        pathLength=0,
        divisions=tags(
            **dict(zip(("southNorth", "eastWest", "aboveBelow"), divisions, strict=True))
        ),
        horizontalObstacles=tags(**walls),
        verticalObstacles=tags(**floors),
        hintLikelihood=hints,
    )
    return f"""<ClassroomDecorator seed="{seed}" palette="{palette}">
      {tags(specification=specification)}</ClassroomDecorator>"""


def graded(seed, level):
    levels = dict.fromkeys(("building", "path", "division", "obstacle", "hint"), level)
    return f"""<ClassroomDecorator seed="{seed}" palette="random">
      {tags(complexity=tags(**levels))}</ClassroomDecorator>"""


def census(world):
    return Counter(names_in(world, *TWO_ROOMS).ravel().tolist())


@pytest.mark.parametrize(
    ("way", "counts"),
    [
        ("gap", {"gold_ore": 2}),
        ("bridge", {"gold_ore": 2, "lava": 5}),
        ("door", {"gold_ore": 1, "wooden_door": 2}),
        ("puzzle", {"gold_ore": 1, "iron_door": 2, "lever": 1}),
        ("jump", {"gold_ore": 2, "lava": 3}),
    ],
)
def test_each_obstacle_between_two_rooms(way, counts):
    found = census(Live(decorated(specified(way=way, hints=1))).tick(40).world)
    assert {name: found[name] for name in (*counts, "gold_block")} == {**counts, "gold_block": 1}


def test_the_lever_opens_the_iron_door():
    live = Live(decorated(specified(way="puzzle")))
    (x, _, _), (door, _) = (
        *cells_of("lever", live.world, *TWO_ROOMS),
        cells_of("iron_door", live.world, *TWO_ROOMS),
    )
    live.do(f"tp {x + 0.5} 55 5.5", "use 1", "use 0", f"tpx {door[0] + 0.5}", "move 1").tick(20)
    assert live.position[2] > 8


def test_the_ladder_leads_upstairs():
    live = Live(decorated(specified(size=(7, 10, 7), divisions=(0, 0, 1), way="ladder"), yaw=180))
    assert cells_of("gold_block", live.world, (0, 55, 0), (6, 61, 6))[0][1] == 61
    assert live.do("tp 4.5 55 5.5", "move 1").tick(70).position[1] == 61


@settings(max_examples=15)
@given(st.integers(-(2**31), 2**31 - 1), st.floats(0, 1))
def test_an_agent_stays_alive_where_it_starts(seed, level):
    live = Live(decorated(graded(seed, level), "<ObservationFromFullStats/>")).tick(30)
    assert (live.seen["Life"], live.seen["YPos"] % 6) == (20, 55 % 6)


def test_both_interfaces_leave_the_moat_still():
    live = Live(decorated(specified(way="bridge")))
    world = Scenario(quits=specified(seed="random", way="bridge"))
    assert census(world.raw_world) == census(live.world)
    assert world.world.update_count == 0


def test_each_episode_has_a_building_of_its_own():
    mission = decorated(specified("random", "random", way="door"))
    plans = [names_in(world, *TWO_ROOMS) for world in worlds_of(batch_of(mission, 6))]
    assert len({plan.tobytes() for plan in plans}) == 6
    assert (names_in(*worlds_of(batch_of(mission, 1, seed=3)), *TWO_ROOMS) == plans[3]).all()
    assert set(np.concatenate(plans).ravel()) < set(compile_mission(mission).vocabulary.blocks)
