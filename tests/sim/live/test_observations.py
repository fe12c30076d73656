import json

import pytest
from live import CHAT, INVENTORY, NEARBY, STATS, Live, grid
from scenario import ABSOLUTE, CONTINUOUS, DISCRETE, GROUND, block, item, mob

from oresund.game.data.block_properties import report_state
from oresund.game.data.block_states import block_state

RAY = "<ObservationFromRay/>"


def form(value):
    """Keys in their order, and types."""
    if isinstance(value, dict):
        return [(key, form(each)) for key, each in value.items()]
    return {repr(form(each)) for each in value} if isinstance(value, list) else type(value)


@pytest.fixture(scope="module")
def recorded(reference_dir):
    lines = (reference_dir / "oracles/recorded/observations.jsonl").read_text().splitlines()
    return {each["name"]: each["observation"] for each in map(json.loads, lines)}


def ranged(name):
    return NEARBY.replace('"entities"', f'"{name}"')


SCENES = {
    "inventory_and_ray": {
        "handlers": INVENTORY + RAY + STATS,
        "ground": "3;7,3*24;1;",
        "pitch": 30,
        "inventory": {0: "64 emerald"},
    },
    "grid": {"handlers": STATS + grid((0, -1, 0), (0, -1, 0)).replace('"grid"', '"floor3x3"')},
    "entities_and_ray": {
        "draw": mob(3.5, 5.5, "Chicken"),
        "handlers": NEARBY + RAY + STATS,
        "ground": "3;7,2*3,2;1;",
        "pitch": 30,
    },
    "zombie": {"draw": mob(0.5, 50.5), "handlers": ranged("Mobs")},
    "stats_lag_entities": {"draw": mob(9, 9, "Creeper"), "handlers": STATS + NEARBY},
    "items_and_death": {
        "draw": mob(9, 9, "Creeper") + item(5, 4, 5, "gunpowder"),
        "handlers": STATS + NEARBY,
    },
}


@pytest.mark.parametrize("name", SCENES)
def test_keys_order_and_types_are_those_of_real_observations(recorded, name):
    assert form(Live(**SCENES[name]).tick().seen()) == form(recorded[name])


def test_a_line_of_sight_has_the_recorded_figures(recorded):
    real = recorded["entities_and_ray"]["LineOfSight"]
    ours = Live(handlers=RAY, ground="3;7,2*3,2;1;", yaw=270, pitch=30)["LineOfSight"]
    assert ours == {key: pytest.approx(value, abs=1e-3) for key, value in real.items()}


def test_each_entity_has_exactly_malmos_keys():
    wool = '<DrawItem x="3" y="4" z="3" type="wool" colour="RED"/>'
    planks = '<DrawItem x="5" y="4" z="3" type="planks" variant="birch"/>'
    common = ["yaw", "x", "y", "z", "pitch", "id", "motionX", "motionY", "motionZ"]
    found = Live(wool + planks + mob(8, 8, "MinecartRideable") + mob(9, 2, "Pig"), NEARBY)[
        "entities"
    ]
    assert [(each["name"], list(each)[len(common) : -1]) for each in found] == [
        ("Agent", ["life"]),
        ("wool", ["colour", "quantity"]),
        ("planks", ["variation", "quantity"]),
        ("MinecartRideable", []),
        ("Pig", ["life"]),
    ]
    assert all(list(each)[: len(common)] == common for each in found)
    assert len({each["id"] for each in found}) == 5


def test_a_crowd_is_reported_whole_and_a_range_only_as_often_as_asked():
    crowd = "".join(item(x, 4, z) for x in range(3, 33, 2) for z in range(3, 33, 2))
    game = Live(crowd, NEARBY.replace("/>", ' update_frequency="3"/>'))
    assert [len(game.tick().seen().get("entities", ())) for _ in range(6)] == [0, 226, 0, 0, 226, 0]


def test_a_grid_runs_along_x_then_z_then_y():
    draw = (
        block(1, 3, 0, "gold_block")
        + block(0, 3, 1, "wool", 'colour="RED"')
        + block(1, 4, 1, "glass")
    )
    cells = Live(draw, grid((0, -1, 0), (1, 0, 1)), yaw=90)["grid"]
    assert cells == ["stone", "gold_block", "wool", "stone", "air", "air", "air", "glass"]


def test_the_ray_meets_entities_items_and_flowers_or_is_absent():
    assert Live("", RAY).seen() == {}
    cow = Live(mob(0.5, 6.5, "Cow"), RAY, pitch=8)["LineOfSight"]
    assert list(cow) == ["x", "y", "z", "yaw", "pitch", "type", "hitType", "inRange", "distance"]
    assert (cow["type"], cow["hitType"], cow["inRange"], cow["z"]) == ("Cow", "entity", False, 6.5)
    gem = Live(item(0, 5, 2), RAY)["LineOfSight"]
    assert (gem["type"], gem["hitType"], gem["stackSize"], gem["inRange"]) == (
        "diamond",
        "item",
        1,
        True,
    )
    assert Live(block(0, 4, 1, "red_flower"), RAY, pitch=52)["LineOfSight"]["variant"] == "poppy"


@pytest.mark.parametrize(
    ("state", "report"),
    [
        (block_state("wool", "LIME"), {"colour": "LIME"}),
        (block_state("log", variant="birch") | 4, {"variant": "birch", "prop_axis": "x"}),
        (block_state("lever", face="EAST") | 8, {"facing": "EAST", "prop_powered": True}),
        (
            block_state("wooden_slab", variant="acacia"),
            {"variant": "bottom", "prop_variant": "acacia"},
        ),
        (
            block_state("powered_repeater") | 12,
            {"facing": "NORTH", "prop_delay": 4, "prop_locked": False},
        ),
    ],
)
def test_a_blocks_properties(state, report):
    assert list(report_state(state).items())[1:] == list(report.items())


def test_a_sign_can_be_read():
    sign = '<DrawSign x="0" y="5" z="2" type="standing_sign"'
    sign += ' line1="Go &quot;left&quot;" rotation="8"/>'
    seen = Live(sign, '<ObservationFromRay includeNBT="true"/>')["LineOfSight"]
    assert json.loads(seen["NBTTagCompound"]["Text1"]) == {"text": 'Go "left"'}
    assert seen["prop_rotation"] == 8


def test_flat_inventories_list_every_slot():
    seen = Live(
        "", "<ObservationFromHotBar/><ObservationFromFullInventory/>", inventory={1: "3 wool"}
    ).seen()
    assert list(seen.items())[:5] == [
        *(("Hotbar_0_size", 0), ("Hotbar_0_item", "air")),
        *(("Hotbar_1_size", 3), ("Hotbar_1_colour", "WHITE"), ("Hotbar_1_item", "wool")),
    ]
    assert (seen["InventorySlot_40_item"], seen["currentItemIndex"]) == ("air", 0)
    assert "Hotbar_9_item" not in seen


def test_statistics():
    game = Live(
        mob(0.5, 2.5, "Chicken"),
        STATS + CONTINUOUS + ABSOLUTE,
        pitch=35,
        inventory={0: "iron_sword"},
    )
    game.do("attack 1", "tp 0.5 11 0.5").tick(20).do("turn 1").tick(44)
    seen = game.seen()
    assert (seen["MobsKilled"], seen["DamageDealt"], seen["DamageTaken"]) == (1, 40, 40)
    assert 600 < seen["DistanceTravelled"] < 700  # the fall
    assert (seen["Yaw"], seen["TimeAlive"], seen["TotalTime"]) == (45, 67, 67)


def test_distances_cells_and_subgoals():
    handlers = """<ObservationFromDiscreteCell/>
        <ObservationFromDistance>
            <Marker name="Home" x="3.5" y="8" z="0.5"/>
        </ObservationFromDistance>
        <ObservationFromSubgoalPositionList>
            <Point x="0.5" y="4" z="1.5" description="first"/><Point x="5.5" y="4" z="1.5"/>
        </ObservationFromSubgoalPositionList>"""
    game = Live("", DISCRETE + ABSOLUTE + handlers)
    assert game.seen() == {
        "cell": "(1,1)",
        "distanceFromHome": 5.0,
        "yawDelta": 0.0,
        "nextSubgoal": {"XPos": 0.5, "YPos": 4.0, "ZPos": 1.5, "description": "first"},
    }
    assert game.do("move 1")["yawDelta"] == -0.5
    assert game.do("move -1")["nextSubgoal"]["XPos"] == 5.5
    assert "yawDelta" not in game.do(f"tp 5.5 {GROUND} 1.5").seen()


def test_a_subgoal_at_the_start_stays_passed_when_the_first_tick_leaves_it():
    points = "".join(f'<Point x="0.5" y="4" z="{z}" tolerance="0.1"/>' for z in (0.5, 1.5, 2.5))
    tag = "ObservationFromSubgoalPositionList"
    game = Live("", f"{DISCRETE}<{tag}>{points}</{tag}>")
    assert game["nextSubgoal"]["ZPos"] == 1.5
    assert game.do("move 1")["nextSubgoal"]["ZPos"] == 2.5


def test_chat_and_recent_commands_are_reported_once():
    game = Live("", CHAT + DISCRETE + "<ObservationFromChat/><ObservationFromRecentCommands/>")
    assert game.send('chat a "b"', "Move 1", "fly 1").tick().seen() == {
        "Chat": ['<Agent> a "b"'],
        "CommandsSinceLastObservation": ['chat a "b"', "move 1"],
    }
    assert game.tick().run.observation(0) == "{}"


def test_a_command_does_not_hide_the_last_from_an_observation_that_is_yet_to_be_read():
    game = Live("", DISCRETE + "<ObservationFromRecentCommands/>").do("move 1").send("turn 1")
    assert game["CommandsSinceLastObservation"] == ["move 1"]
    assert game.tick()["CommandsSinceLastObservation"] == ["turn 1"]


def test_an_agent_with_no_handlers_gets_nothing_and_the_last_tick_is_not_observed():
    assert Live("", DISCRETE).run.observation(0) == ""
    game = Live(
        "", STATS, quits='<ServerQuitFromTimeUp timeLimitMs="500" description="late"/>'
    ).tick(99)
    assert (game.run.ticks, game["TotalTime"], game.run.ending(0)) == (10, 9, "late")
