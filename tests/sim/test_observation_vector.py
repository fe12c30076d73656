import pytest
from scenario import DISCRETE, Scenario, block, item, mob

GRID = """<ObservationFromGrid><Grid name="near" {}>
  <min x="-1" y="-1" z="0"/><max x="1" y="0" z="1"/></Grid></ObservationFromGrid>"""
RANGE = """<ObservationFromNearbyEntities>
  <Range name="e" xrange="6" yrange="2" zrange="6"/></ObservationFromNearbyEntities>"""


def nonzero(game):
    return [name for name, value in game.observation.items() if value]


def test_stats_are_the_default():
    stats = Scenario(at=(1.5, 4, -2.5), yaw=270, pitch=10).observation
    expected = {
        "XPos": 1.5,
        "YPos": 4,
        "ZPos": -2.5,
        "Yaw": -90,
        "Pitch": 10,
        "YawSin": -1,
        "YawCos": 0,
    }
    assert stats == pytest.approx({**expected, "Life": 20, "Food": 20, "Air": 300}, abs=1e-3)


def test_a_grid_runs_x_then_z_then_y_whatever_the_yaw():
    cells = nonzero(Scenario(block(1, 4, 1, "wool"), GRID.format(""), yaw=90))
    assert cells[:4] == [
        f"near[{cell}].stone" for cell in ("-1,-1,0", "0,-1,0", "1,-1,0", "-1,-1,1")
    ]
    assert (len(cells), cells[-1]) == (12, "near[1,0,1].wool")


def test_an_absolute_grid_stays_put():
    assert (
        nonzero(Scenario(handlers=GRID.format('absoluteCoords="true"')))[-1]
        == "near[1,0,1].bedrock"
    )


def test_entities_come_nearest_first_and_strictly_within_range():
    seen = Scenario(mob(0.5, 4.5) + item(2, 4, 0) + mob(6.5, 0.5, "Pig"), RANGE).observation
    assert [seen[f"e[{rank}].present"] for rank in range(3)] == [1, 1, 0]
    assert (seen["e[0].diamond"], seen["e[0].dx"], seen["e[0].amount"]) == (1, 2, 1)
    assert (seen["e[1].Zombie"], seen["e[1].dz"], seen["e[1].amount"]) == (1, 4, 20)


def test_only_the_nearest_eight_are_kept():
    seen = Scenario(
        "".join(item(x, 4, z) for x in (4, 2, 3) for z in (5, 0, 1, 2)), RANGE
    ).observation
    distances = [seen[f"e[{rank}].distance"] for rank in range(8)]
    assert distances == sorted(distances)
    assert distances[-1] == pytest.approx((16 + 1 + 0.25) ** 0.5)


@pytest.mark.parametrize(
    ("draw", "name", "distance"),
    [(block(0, 5, 7, "wool"), "wool", 6.5), (mob(0.5, 4.5), "Zombie", 3.7)],
)
def test_the_ray_names_what_it_hits(draw, name, distance):
    game = Scenario(draw, "<ObservationFromRay/>")
    assert nonzero(game) == ["LineOfSight.distance", f"LineOfSight.{name}"]
    assert game.observation["LineOfSight.distance"] == pytest.approx(distance)


def test_inventories_count_items():
    handlers = "<ObservationFromHotBar/><ObservationFromFullInventory/>"
    seen = Scenario(handlers=handlers, inventory={0: "apple", 20: "apple"}).observation
    assert seen == {"Hotbar.apple": 1, "Inventory.apple": 2}


def test_the_ray_sees_items_and_carts():
    for draw, name in (
        (item(0, 5, 3), "item.diamond"),
        (mob(0.5, 3.5, "MinecartRideable", y=5), "MinecartRideable"),
    ):
        assert nonzero(Scenario(draw, "<ObservationFromRay/>"))[-1] == f"LineOfSight.{name}"


def test_a_block_that_switches_is_seen_in_its_new_state():
    draw = block(1, 4, 1, "unpowered_repeater", 'face="SOUTH"') + block(1, 4, 2, "redstone_block")
    assert nonzero(Scenario(draw, GRID.format("")).tick(4))[-1] == "near[1,0,1].powered_repeater"


def test_handlers_with_nothing_to_report_leave_the_stats():
    assert "XPos" in Scenario(handlers="<ObservationFromHotBar/>").observation


def test_a_subgoal_at_the_start_is_passed_even_by_an_agent_that_steps_off_at_once():
    goals = "".join(f'<Point x="0.5" y="4" z="{z}" tolerance="0.5"/>' for z in (0.5, 9.5))
    handlers = f"<ObservationFromSubgoalPositionList>{goals}</ObservationFromSubgoalPositionList>"
    game = Scenario(handlers=handlers + DISCRETE)
    assert game.send("move 1").tick().observation["yawDelta"] == 0
