"""Build battles, and navigation by compass."""

import math

import pytest
from decorated import Live, batch_of, bounds, cells_of, decorated, names_in
from scenario import ABSOLUTE, CONTINUOUS, DISCRETE, Scenario, block

from oresund import mission as xml
from oresund.sim.build.compiled import compile_mission

GOAL, COPY = ((0, 4, 1), (1, 4, 1)), ((4, 4, 1), (5, 4, 1))
MARKS = """<BlockTypeOnCorrectPlacement type="gold_block"/>
  <BlockTypeOnIncorrectPlacement type="redstone_block"/>"""
COMPASS = "<ObservationFromCompass/>" + CONTINUOUS + ABSOLUTE


def battle(density="PER_BLOCK", copy=COPY):
    areas = bounds("GoalStructureBounds", *GOAL) + bounds("PlayerStructureBounds", *copy)
    return {
        "draw": block(0, 4, 1, "dirt") + block(1, 4, 1, "dirt"),
        "quits": f"<BuildBattleDecorator>{areas}{MARKS}</BuildBattleDecorator>",
        "handlers": f"""{DISCRETE}{ABSOLUTE}<InventoryCommands/><RewardForStructureCopying>
          <RewardDensity>{density}</RewardDensity><AddQuitProducer description="built"/>
          </RewardForStructureCopying>""",
        "inventory": {0: "sponge", 1: "dirt", 2: "dirt"},
        "pitch": 55,
    }


def build(world, x, slot):
    return world.do(f"tpx {x + 0.5}", f"hotbar.{slot + 1} 1", "use 1")


def row(world):
    return names_in(world.raw_world, (0, 4, 1), (5, 4, 1)).ravel()[[0, 1, 4, 5]].tolist()


def test_blocks_are_scored_and_marked_as_they_come_and_go():
    world = Scenario(**battle())
    assert build(world, 4, 0).reward == -5
    assert row(world) == ["dirt", "dirt", "redstone_block", "air"]
    assert world.do("attack 1").reward == 0
    assert build(world, 4, 1).reward == 5
    assert row(world) == ["gold_block", "dirt", "gold_block", "air"]
    assert not world.over
    assert build(world, 5, 2).reward == 210
    assert world.outcome["terminated"]
    assert row(world.restart(0)) == ["dirt", "dirt", "air", "air"]
    assert build(world, 4, 1).reward == 5


def test_the_reward_can_wait_for_the_end():
    world = Scenario(**battle("MISSION_END"))
    assert build(world, 4, 1).reward == 0
    assert build(world, 5, 2).reward == 210


def test_the_goal_is_protected_until_the_next_mission():
    options = battle()
    live = Live(decorated(options.pop("quits"), **options)).do("attack 1")
    assert len(cells_of("dirt", live.world, *GOAL)) == 2
    live = Live(decorated("", **options), game=live.game).do("attack 1")
    assert len(cells_of("dirt", live.world, *GOAL)) == 1


def test_structures_of_two_sizes_are_refused():
    with pytest.raises(xml.MissionError, match="they are 2x1x1 and 3x1x1 blocks"):
        Scenario(**battle(copy=((4, 4, 1), (6, 4, 1))))


def navigation(placement="surface", vague="false"):
    return f"""<NavigationDecorator><randomPlacementProperties><origin x="0" y="20" z="0"/>
      <minRadius>6</minRadius><maxRadius>6</maxRadius><block>diamond_block</block>
      <placement>{placement}</placement></randomPlacementProperties>
      <randomizeCompassLocation>{vague}</randomizeCompassLocation></NavigationDecorator>"""


def target_of(live):
    (cell,) = cells_of("diamond_block", live.world, (-7, 3, -7), (7, 27, 7))
    return cell


def needle(live):
    return tuple(live.seen[f"compass-{axis}"] for axis in "xyz")


@pytest.mark.parametrize(
    ("placement", "height"), [("surface", 3), ("circle", 20), ("sphere", None)]
)
def test_a_compass_points_to_the_block(placement, height):
    live = Live(decorated(navigation(placement), COMPASS, inventory={9: "compass"}))
    x, y, z = target_of(live)
    assert needle(live) == (x, y, z)
    assert y == (height or y)
    assert math.hypot(x + 0.5, 0 if height else y - 19.5, z + 0.5) == pytest.approx(6, abs=0.9)


def test_a_vague_compass_is_out_by_more_than_the_distance_given():
    live = Live(decorated(navigation(vague="true"), COMPASS, inventory={9: "compass"}))
    assert 8 - 1.5 < math.dist(needle(live), target_of(live)) < 8 * math.sqrt(2) + 1.5


def test_a_compass_reads_as_malmo_s_does():
    live = Live(decorated("", COMPASS, inventory={0: "compass"}, at=(2.5, 4, -0.5), yaw=30))
    assert live.seen == {
        "set": True,
        **{"compass-x": 0, "compass-y": 4, "compass-z": 0},
        **{"relative-x": -3, "relative-y": 0, "relative-z": 0},
        **{"offset": 150, "normalized-offset": -30, "distance": 3},
    }
    assert Live(decorated("", COMPASS)).seen == {"set": False}


def test_each_world_has_a_target_of_its_own():
    mission = decorated(navigation(), COMPASS, inventory={0: "compass"})
    simulation = batch_of(mission, 8)
    assert len({(each["x"], each["z"]) for each in simulation.episodes.heads["compass"]}) > 4
    assert "diamond_block" in compile_mission(mission).vocabulary.blocks
    world = Scenario(handlers=COMPASS, inventory={0: "compass"}, quits=navigation())
    assert world.observation["compass.distance"] == pytest.approx(6, abs=2.5)
