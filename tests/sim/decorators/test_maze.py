"""MazeDecorator, live and in a batch."""

import numpy as np
import pytest
from decorated import Live, batch_of, cells_of, decorated, maze, names_in
from hypothesis import given
from hypothesis import strategies as st
from scenario import CONTINUOUS, Scenario, block, cuboid, mission_xml, mob
from scipy.ndimage import label

from oresund import mission as xml
from oresund.game.data.block_states import block_state
from oresund.game.world.storage import block_at
from oresund.sim.build.compiled import compile_mission
from oresund.sim.build.export import as_mission
from oresund.tasks.mission_file import mission_task

PATH_LEVEL = (0, 4, 0), (9, 4, 9)
GUIDED = '<AddQuitProducer description="found"/><AddNavigationObservations/>'
COOKIES = '<Waypoints quantity="3"><WaypointItem type="cookie"/></Waypoints>'


def plans_of(simulation):
    return [names_in(each["world"], *PATH_LEVEL).tobytes() for each in simulation.episodes.heads]


@given(
    st.integers(0, 2**63 - 1),
    st.sampled_from([0, 0.1, 0.5, 0.8, 1]),
    st.integers(1, 9),
    st.integers(2, 9),
    st.booleans(),
    st.booleans(),
)
def test_there_is_always_a_way_through(seed, gaps, width, length, edges, diagonal):
    size = f'width="{width}" length="{length}"'
    live = Live(decorated(maze(seed, gaps, size, "", str(edges).lower(), str(diagonal).lower())))
    plan = names_in(live.world, (0, 4, 0), (width - 1, 4, length - 1))[:, 0]
    regions, _ = label(plan != "wool", np.ones((3, 3)) if diagonal else None)
    x, y, z = live.position
    assert regions[int(x), int(z)] == regions[plan == "redstone_block"] != 0
    assert y == 5
    asked = int(np.float32(width * length) * np.float32(gaps))
    assert (plan == "wool").sum() in (asked, width * length - length)


def test_following_the_subgoals_ends_the_mission():
    live, passed = Live(decorated(maze(7, more=GUIDED))), set()
    while not live.run.over:
        assert live.run.ticks < 1000
        seen = live.seen
        passed.add(seen["nextSubgoal"]["description"])
        live.run.send(0, f"turn {5 * seen['yawDelta']}")
        live.do(f"move {float(abs(seen['yawDelta']) < 0.1) / 2}")
    corners = len(cells_of("glowstone", live.world, *PATH_LEVEL))
    assert passed == {f"MazeSubpoint_{number}" for number in range(2, corners + 3)}
    assert live.run.ending(0) == "found"


def test_the_goal_is_as_wide_as_a_cell():
    live = Live(decorated(maze(7, 0, 'width="2" length="2" scale="3"', "<AddQuitProducer/>")))
    x, _, z = np.mean(cells_of("redstone_block", live.world, (0, 4, 0), (5, 4, 5)), 0) + 0.5
    assert not live.do(f"tp {x} 5 {z - 2.01}").run.over
    assert live.do(f"tp {x} 5 {z - 1.99}").run.over


def test_waypoints_lie_on_the_path():
    world = Scenario(quits=maze(3, more=COOKIES)).tick(20)
    assert world.items["y"].tolist() == [5] * (3 - world.carried("cookie"))
    blocks = '<Waypoints quantity="4"><WaypointBlock type="sponge"/></Waypoints>'
    live = Live(decorated(maze(3, 0, more=blocks, edges="false")))
    assert len(cells_of("sponge", live.world, *PATH_LEVEL)) == 4


def test_both_interfaces_build_the_same_maze():
    live, world = Live(decorated(maze(11))), Scenario(quits=maze(11))
    assert (names_in(live.world, *PATH_LEVEL) == names_in(world.raw_world, *PATH_LEVEL)).all()
    assert live.position == world.position


def test_a_random_maze_comes_from_each_world_s_own_stream():
    mission = decorated(maze("random", more=GUIDED + COOKIES), CONTINUOUS)
    many, one = batch_of(mission, 6), batch_of(mission, 1, seed=4)
    first, snapshot = plans_of(many), many.snapshot()
    assert len(set(first)) == 6
    assert plans_of(one) == [first[4]]
    many.restart(np.ones(6, bool))
    second = plans_of(many)
    assert not set(first) & set(second)
    for head, body in zip(many.episodes.heads, many.episodes.arrays["living"][:, 0], strict=True):
        for place, name in ((body, "emerald_block"), (head["goal"], "redstone_block")):
            assert block_at(head["world"], int(place["x"]), 4, int(place["z"])) == block_state(name)
    many.restore(snapshot)
    many.restart(np.ones(6, bool))
    assert plans_of(many) == second


def test_the_vocabulary_covers_a_random_maze():
    compiled = compile_mission(decorated(maze("random", more=GUIDED + COOKIES)))
    assert {"wool", "glowstone", "redstone_block"} < set(compiled.vocabulary.blocks)
    assert compiled.vocabulary.items == ["cookie"]
    assert compiled.observation_spec.names == ("yawDelta",)


def test_later_drawings_go_over_a_random_maze():
    wired = block(1, 5, 0, "redstone_block") + block(2, 5, 0, "redstone_wire")
    later = cuboid(0, 4, 0, 9, 4, 0, "sponge") + wired + mob(5.5, 0.5, y=7)
    world = Scenario(quits=f"{maze('random')}<DrawingDecorator>{later}</DrawingDecorator>")
    assert len(cells_of("sponge", world.raw_world, *PATH_LEVEL)) == 10
    assert world.state_at(2, 5, 0) == block_state("redstone_wire") | 15
    assert len(world.mobs) == 1


def test_an_exported_episode_has_the_seed_that_it_was_built_from():
    mission = decorated(maze("random"), CONTINUOUS)
    task = mission_task(mission, "maze")
    exported = xml.parse_mission(xml.write_mission(as_mission(task.compiled, task.spec, 5)))
    assert [names_in(Live(exported).world, *PATH_LEVEL).tobytes()] == plans_of(
        batch_of(mission, 1, 5)
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (maze(size='width="1000" length="1000"'), "1,000,000 cells, and the limit is 40,000"),
        (maze(size='scale="100000"'), "blocks, and the limit is 100,000,000"),
        (maze(size='width="0"'), "width: 0 is not between 1 and"),
        (maze(seed="-1"), "-1 is not between 0 and"),
        (maze(seed="lucky"), "expected a whole number or 'random', not 'lucky'"),
        (maze(gaps="many"), "<GapProbability>: expected a number"),
    ],
)
def test_a_maze_that_cannot_be_built_is_refused(text, message):
    with pytest.raises(xml.MissionError, match=message):
        compile_mission(xml.parse_mission(mission_xml(quits=text)))
