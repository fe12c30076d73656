"""What a mission pays for can be done with the actions that it is given."""

import numpy as np
import pytest
from scenario import CONTINUOUS, DISCRETE, block, chest, item, mission_xml, mob

import oresund
from oresund import mission as xml
from oresund.tasks.mission_file import mission_task

pytestmark = pytest.mark.filterwarnings("ignore::oresund.envs.making.MissionNote")

CRAFT, SLOTS = "<SimpleCraftCommands/>", "<InventoryCommands/>"
COUNTED = '<RewardForSendingCommand reward="0"/>'  # which makes the actions discrete
LOG = block(0, 5, 1, "log")


def fetching(name):
    return f"""<RewardForCollectingItem><Item type="{name}" reward="1"/></RewardForCollectingItem>
      <AgentQuitFromCollectingItem><Item type="{name}"/></AgentQuitFromCollectingItem>"""


def env_of(draw, handlers, **options):
    text = mission_xml(draw, handlers, **options)
    return oresund.make(mission_task(xml.parse_mission(text), "mine.xml"), ticks_per_step=20)


def wins_by(env, *commands):
    (table,) = env.metadata["commands"]
    env.reset(seed=0)
    return any(env.step(table.index(each))[-1].get("is_success") for each in commands)


def test_a_log_that_is_paid_for_can_be_punched():
    env = env_of(LOG, CONTINUOUS + fetching("log"))
    verbs = env.metadata["commands"]
    env.reset(seed=0)
    for pressed in ["attack"] * 5 + ["move"] * 3:
        amount = 1 if pressed == "attack" else 0.3
        if info := env.step(np.float32([amount * (verb == pressed) for verb in verbs]))[-1]:
            break
    assert info == {"is_success": True}


def test_sticks_that_are_paid_for_can_be_made_from_a_tree():
    env = env_of(LOG, DISCRETE + CRAFT + fetching("stick"))
    assert [each for each in env.metadata["commands"][0] if "craft" in each] == [
        "craft planks",
        "craft stick",
    ]
    assert wins_by(env, "attack 1", "move 1", "turn 1", "craft planks", "craft stick")


def test_a_tool_that_is_not_in_hand_can_be_taken():
    ore, inventory = block(0, 5, 1, "diamond_ore"), {2: "wooden_pickaxe", 7: "iron_pickaxe"}
    env = env_of(ore, CONTINUOUS + SLOTS + fetching("diamond"), inventory=inventory)
    assert [each for each in env.metadata["commands"][0] if "hotbar" in each] == ["hotbar.8 1"]
    assert wins_by(env, "hotbar.8 1", "attack 1", "attack 1", "attack 0", "move 1", "move -1")


ORE = block(0, 5, 1, "diamond_ore")


@pytest.mark.parametrize(
    ("draw", "inventory", "wanted", "commands"),
    [
        (LOG + item(9, 4, 9, "log"), {}, "log", [*["attack 1"] * 4, "move 1"]),
        (
            ORE,
            {12: "iron_pickaxe"},
            "diamond",
            ["swapInventoryItems 0 12", *["attack 1"] * 2, "move 1"],
        ),
        (
            ORE + item(0, 4, 0, "iron_pickaxe"),
            {0: "bone"},
            "diamond",
            ["move 0", "hotbar.2 1", "attack 1", "attack 1", "move 1"],
        ),
        (chest(0, 5, 1, "diamond", 1), {0: "bone"}, "diamond", ["swapInventoryItems 1 chest:0"]),
        (mob(0.5, 1.5, "Cow", y=5), {3: "bucket"}, "milk_bucket", None),
        (mob(0.5, 1.5, "Sheep"), {3: "shears"}, "wool", None),
    ],
    ids=["one lies about", "in the pack", "picked up", "in a chest", "milk", "wool"],
)
def test_other_ways_to_a_paid_item_are_open(draw, inventory, wanted, commands):
    env = env_of(draw, CONTINUOUS + SLOTS + fetching(wanted) + COUNTED, inventory=inventory)
    if commands:
        assert wins_by(env, *commands, "move -1", "move 0")
    else:
        assert {"hotbar.4 1", "use 1"} <= set(env.metadata["commands"][0])


def test_a_diamond_from_scratch_has_every_recipe_on_the_way():
    draw = LOG + block(3, 4, 0, "iron_ore") + block(4, 4, 0, "diamond_ore")
    (table,) = env_of(draw, CONTINUOUS + CRAFT + SLOTS + fetching("diamond")).metadata["commands"]
    chain = "planks stick wooden_pickaxe stone_pickaxe iron_ingot iron_pickaxe".split()
    assert {each.split()[1] for each in table if "craft" in each} == set(chain)
    assert {"attack 1", "hotbar.9 1"} <= set(table)


def test_an_item_that_is_paid_for_being_dropped_can_be():
    pay = '<RewardForDiscardingItem><Item type="bone" reward="2"/></RewardForDiscardingItem>'
    env = env_of("", DISCRETE + SLOTS + pay, inventory={3: "bone"})
    (table,) = env.metadata["commands"]
    env.reset(seed=0)
    assert [env.step(table.index(each))[1] for each in ("hotbar.4 1", "discardCurrentItem")] == [
        0,
        2,
    ]


@pytest.mark.parametrize(
    ("draw", "handlers"),
    [
        (block(0, 5, 1, "wool"), fetching("wool").replace('"wool"', '"wool" colour="RED"')),
        (LOG, fetching("log").replace('reward="1"', 'reward="-1"').partition("<AgentQuit")[0]),
        (LOG, fetching("diamond") + CRAFT),
        (block(0, 5, 1, "diamond_ore"), fetching("diamond")),
    ],
    ids=["another colour", "it costs", "nothing yields it", "there is no tool"],
)
def test_nothing_is_added_that_could_not_help(draw, handlers):
    assert (
        env_of(draw, CONTINUOUS + handlers).metadata["commands"]
        == (env_of("", CONTINUOUS).metadata["commands"])
    )
