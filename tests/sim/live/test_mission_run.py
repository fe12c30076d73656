import gc
import sys
import tracemalloc
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from live import CHAT, INVENTORY, NEARBY, STATS, Live, grid
from scenario import ABSOLUTE, CONTINUOUS, DISCRETE, block, chest, cuboid, item, mission_xml, mob

from oresund import mission as xml
from oresund.errors import NotSimulatedError
from oresund.mission.vocabulary import VERBS
from oresund.sim.live import GameInstance

UNDERFOOT = grid((0, -1, 0), (0, -1, 0))
GOLD = block(0, 3, 0, "gold_block")


# Faults that Malmo's users have reported, and the right outcomes.


def test_the_goal_pays_once_and_the_time_out_not_at_all():
    handlers = """<RewardForMissionEnd>
            <Reward description="goal" reward="1000"/><Reward description="late" reward="-1000"/>
        </RewardForMissionEnd>
        <AgentQuitFromTouchingBlockType>
            <Block type="gold_block" description="goal"/>
        </AgentQuitFromTouchingBlockType>"""
    quits = '<ServerQuitFromTimeUp timeLimitMs="1000" description="late"/>'
    game = (
        Live(block(0, 3, 1, "gold_block"), DISCRETE + handlers, quits=quits).do("move 1").tick(40)
    )
    assert (game.reward(), game.reward(), game.run.ending(0)) == (1000, 0, "goal")


def test_three_moves_into_lava_cost_103_by_the_time_the_mission_stops():
    handlers = """<RewardForSendingCommand reward="-1"/>
        <RewardForTouchingBlockType><Block type="lava" reward="-100"/></RewardForTouchingBlockType>
        <AgentQuitFromTouchingBlockType><Block type="lava"/></AgentQuitFromTouchingBlockType>"""
    game = Live(block(0, 3, 3, "lava"), DISCRETE + handlers).do(*["move 1"] * 3)
    assert (game.run.over, game.reward()) == (True, -103)


def test_a_discrete_move_is_in_the_very_next_observation():
    game = Live("", DISCRETE + STATS)
    assert [game.do(f"move {way}")["ZPos"] for way in (1, -1, 1)] == [1.5, 0.5, 1.5]


def test_off_the_centre_of_a_cell_an_agent_cannot_move_and_is_told_why_once():
    game = (
        Live("", DISCRETE + STATS, at=(4, 4, 4))
        .start("", DISCRETE + STATS, at=(4, 4, 4))
        .do("move 1")
    )
    assert (game["XPos"], game["ZPos"]) == (4, 4)
    assert ["x=4.5, z=4.5" in note for note in game.told] == [True]


def test_what_one_mission_drew_stays_unless_the_next_forces_a_reset():
    game = Live(GOLD, UNDERFOOT)
    assert game.start("", UNDERFOOT)["grid"] == ["gold_block"]
    assert game.start("", UNDERFOOT, generator='forceReset="true"')["grid"] == ["stone"]


@pytest.mark.parametrize("change", [{"generator": 'seed="2"'}, {"ground": "3;7,2*3,1;1;"}])
def test_another_seed_or_other_layers_make_a_new_world(change):
    assert Live(GOLD, UNDERFOOT, generator='seed="1"').start(
        "", UNDERFOOT, **{"generator": 'seed="1"', **change}
    )["grid"] == ["stone"]


def test_an_unknown_item_is_an_error_with_its_line_and_the_nearest_name():
    with pytest.raises(
        xml.MissionError, match=r":\d+: <InventoryItem>.*'dimond_sword'.*'diamond_sword'"
    ):
        Live(inventory={0: "dimond_sword"})


def test_a_seed_of_0_is_a_seed():
    def wanderings(seed):
        return Live(mob(9, 9, "Pig"), NEARBY, seed=seed).tick(1500)["entities"]

    assert wanderings(0) == wanderings(0) != wanderings(1)


@pytest.mark.parametrize("before", ["\n  ", "\ufeff"])
def test_white_space_or_a_byte_order_mark_may_come_first(before):
    mission = xml.parse_mission(before + '<?xml version="1.0"?>' + mission_xml(GOLD, UNDERFOOT))
    assert GameInstance(0, tell=print).start(mission).observation(0) == '{"grid":["gold_block"]}'


# World reuse.


def test_entities_statistics_and_the_clock_carry_over_but_not_damage_or_controls():
    handlers = CONTINUOUS + STATS + NEARBY
    game = (
        Live(mob(9, 9, "Witch") + item(20, 4, 20), handlers, at=(0.5, 11, 0.5))
        .do("move 1")
        .tick(20)
    )
    assert game["Life"] < 20
    seen = game.start(mob(9, 12, "Witch"), handlers).tick(10).seen()
    assert [each["name"] for each in seen["entities"]] == ["Agent", "Witch", "diamond", "Witch"]
    assert (seen["DamageTaken"], seen["TotalTime"], seen["Life"], seen["ZPos"]) == (40, 31, 20, 0.5)


def test_drawing_air_clears_what_the_last_mission_left():
    draw = (
        cuboid(-5, 4, -5, 15, 9, 15, "air")
        + mob(9, 9, "Witch")
        + mob(5, 5, "MinecartRideable")
        + item(7, 4, 7)
    )
    game = Live(draw, NEARBY)
    assert [len(game.tick(5).start(draw, NEARBY)["entities"]) for _ in range(3)] == [4, 4, 4]


def test_a_dead_agent_starts_the_next_mission_whole():
    game = Live("", STATS, at=(0.5, 90, 0.5)).tick(200)
    assert game.run.ending(0) == "MALMO_AGENT_DIED"
    seen = game.start("", STATS).tick(30).seen()
    assert (seen["Life"], seen["IsAlive"], seen["TimeAlive"], game.run.over) == (
        20,
        True,
        30,
        False,
    )


def test_an_agent_keeps_its_things_only_if_the_mission_lists_no_inventory():
    game = Live("", INVENTORY, inventory={0: "apple"})
    bare = mission_xml("", INVENTORY).replace("<Inventory></Inventory>", "")
    game.run = game.game.start(xml.parse_mission(bare))
    assert game.carried() == {0: "1 apple"}
    assert game.start("", INVENTORY).carried() == {}


def test_a_mission_that_cannot_be_drawn_leaves_the_game_usable():
    game = Live(GOLD, UNDERFOOT)
    with pytest.raises(xml.MissionError, match="only 5 slots"):
        game.start(
            '<DrawContainer x="0" y="9" z="0" type="hopper">'
            + '<Object type="apple"/>' * 6
            + "</DrawContainer>"
        )
    assert game.start(GOLD, UNDERFOOT).tick()["grid"] == ["gold_block"]


def test_missions_one_after_another_leak_nothing():
    game, text = (
        GameInstance(0, tell=print),
        mission_xml(cuboid(-3, 4, -3, 3, 6, 3, "air") + item(2, 4, 2), STATS + CHAT),
    )

    def play(missions):
        for _ in range(missions):
            run = game.start(xml.parse_mission(text))
            run.send(0, "chat /summon pig ~1 ~ ~ {CustomName:Babe}")
            run.advance()
        gc.collect()
        sys._clear_type_cache()  # it holds on to up to 4,096 names
        return tracemalloc.get_traced_memory()[0]

    tracemalloc.start()
    before, after = play(150), play(250)  # the first fills caches
    tracemalloc.stop()
    assert after - before < 20_000  # bytes


# Commands.


def test_malformed_and_unknown_commands_are_ignored_with_one_message_for_each_kind():
    game = Live("", CONTINUOUS + CHAT + STATS + "<RewardForSendingCommand/>")
    game.do(
        "fly 1",
        "fly 2",
        "move fast",
        "move nan",
        "quit",
        "hotbar.2 1",
        "",
        "chat /flee",
        "chat /flee now",
    )
    assert (game["ZPos"], game.reward(), len(game.told)) == (0.5, -2, 6)  # chat is accepted


def test_what_malmo_has_and_we_lack_is_an_error_that_names_it():
    with pytest.raises(NotSimulatedError, match="/clone"):
        Live("", CHAT).send("chat /clone 0 0 0 1 1 1 5 5 5")
    with pytest.raises(NotSimulatedError, match="inventory"):
        Live("", "<HumanLevelCommands/>").send("inventory 1")


def test_inventory_commands():
    game = Live("", INVENTORY + NEARBY, inventory={0: "60 dirt", 5: "10 dirt", 20: "iron_helmet"})
    game.do(
        "combineInventoryItems 0 5",
        "swapInventoryItems 20 39",
        "swapInventoryItems 0 41",
        "hotbar.6 1",
    )
    assert (game.carried(), game["currentItemIndex"]) == (
        {0: "64 dirt", 5: "6 dirt", 39: "1 iron_helmet"},
        5,
    )
    assert game.do("discardCurrentItem").tick(60).carried()[5] == "5 dirt"
    assert 2 < game.entities("dirt")[0]["z"] < 5


def test_a_chest_in_view_is_observed_and_traded_with():
    rewards = """<RewardForCollectingItem><Item type="apple" reward="10"/></RewardForCollectingItem>
        <RewardForDiscardingItem><Item type="dirt" reward="-1"/></RewardForDiscardingItem>"""
    game = Live(chest(0, 5, 2, "apple", 7), INVENTORY + ABSOLUTE + rewards, inventory={0: "3 dirt"})
    assert game["inventoriesAvailable"][1:] == [{"name": "chest", "size": 27}]
    game.do("swapInventoryItems 0 hopper:0", "swapInventoryItems inventory:0 chest:0")
    assert (game.carried(), game.carried("chest"), game.reward()) == (
        {0: "7 apple"},
        {0: "3 dirt"},
        67,
    )
    game.do("setYaw 180", "swapInventoryItems 0 chest:0")
    assert (game.carried(), len(game["inventoriesAvailable"])) == ({0: "7 apple"}, 1)


def test_human_keys_and_the_mouse():
    game = (
        Live("", "<HumanLevelCommands/>" + STATS)
        .do("moveMouse 600 -100", "forward 1", "sprint 1")
        .tick(30)
    )
    before = game["XPos"]
    assert (game["Yaw"], game["Pitch"]) == (90, 15)
    assert (before - game.tick()["XPos"]) * 20 == pytest.approx(5.612, abs=0.01)


def test_rewards_keep_their_dimensions_and_chat_can_earn():
    handlers = """<RewardForSendingCommand reward="-1" dimension="2"/>
        <RewardForSendingMatchingChatMessage>
            <ChatMatch description="" regex="open s.+" reward="5"/>
        </RewardForSendingMatchingChatMessage>"""
    game = Live("", CHAT + handlers)
    assert game.do("chat Open sesame").run.take_reward(0) == {0: 5, 2: -1}
    assert game.do("chat please open sesame").run.take_reward(0) == {2: -1}
    assert game.tick().run.take_reward(0) == {}


def test_lag_delays_commands_and_jitter_scatters_turning_about_its_mean():
    game = Live("", STATS)
    game.game = GameInstance(0, tell=print, lag=2, turn_jitter=True)
    game.start("", CONTINUOUS + STATS).send("turn 0.1")
    yaws = [game.tick()["Yaw"] for _ in range(202)]
    steps = [10 * (later - yaw) for yaw, later in pairwise(yaws[1:])]
    assert yaws[:2] == [0, 0]
    assert (sum(steps) / 200, 3.9 < min(steps) < 5.5, 12.5 < max(steps) < 14.1) == (
        pytest.approx(9, abs=0.03),
        True,
        True,
    )


EVERY_HANDLER = (
    f"{DISCRETE}{CONTINUOUS}{ABSOLUTE}{CHAT}{INVENTORY}{NEARBY}{STATS}"
    "<SimpleCraftCommands/><HumanLevelCommands/><ObservationFromRay/>"
)
ARGUMENTS = st.sampled_from(
    ["1", "0", "-1", "0.5", "3e7", "-3e7", "nan", "40", "chest:26", "planks", "ö", ""]
)
COMMANDS = st.builds(
    lambda verb, rest: " ".join([verb, *rest]),
    st.sampled_from(VERBS),
    st.lists(ARGUMENTS, max_size=3),
)


@settings(max_examples=30)
@given(st.lists(COMMANDS, min_size=30, max_size=60))
def test_any_commands_leave_the_observation_valid(commands):
    game = Live(block(0, 5, 2, "chest"), EVERY_HANDLER, inventory={0: "9 log", 1: "water_bucket"})
    for text in commands:
        if not text.startswith(("inventory", "pickItem")):
            assert game.do(text).seen()["Name"] == "Agent"
