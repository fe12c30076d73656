import pytest
from scenario import ABSOLUTE, CONTINUOUS, DISCRETE, Scenario, block, cuboid, item

COSTS = '<RewardForSendingCommand reward="-1"/>'
ENDINGS = """<RewardForMissionEnd rewardForDeath="-7">
  <Reward description="Goal" reward="1000"/><Reward description="late" reward="-1000"/>
</RewardForMissionEnd>"""
LATE = '<ServerQuitFromTimeUp timeLimitMs="1000" description="late"/>'


def touching(name, reward=1, more=""):
    return f"""<RewardForTouchingBlockType>
      <Block type="{name}" reward="{reward}" {more}/></RewardForTouchingBlockType>"""


def quit_on(name):
    return f"""<AgentQuitFromTouchingBlockType>
      <Block type="{name}" description="goal"/></AgentQuitFromTouchingBlockType>"""


def test_the_goal_pays_its_own_ending_once():
    game = Scenario(
        cuboid(-1, 3, 2, 1, 3, 2, "gold_block"),
        CONTINUOUS + ENDINGS + quit_on("gold_block"),
        at=(0, 4, 0.5),
        quits=LATE,
    )
    assert game.send("move 1").tick(100).reward == 1000
    assert (game.outcome["terminated"], game.outcome["truncated"]) == (True, False)


def test_a_time_limit_truncates_after_50_ms_a_tick():
    game = Scenario(handlers=ENDINGS, quits=LATE)
    assert game.ticks_until(lambda game: game.over) == 20
    assert (game.reward, game.outcome["terminated"], game.outcome["truncated"]) == (
        -1000,
        False,
        True,
    )


def test_death_pays_when_the_body_is_removed():
    assert Scenario(handlers=ENDINGS, at=(0.5, -99, 0.5)).tick(100).reward == -7


@pytest.mark.parametrize("at_once", [False, True])
def test_three_moves_into_lava_cost_103(at_once):
    game = Scenario(
        block(0, 3, 3, "lava"), DISCRETE + COSTS + touching("lava", -100) + quit_on("lava")
    )
    if at_once:
        game.send(*["move 1"] * 5).tick()
    else:
        game.do(*["move 1"] * 5)
    assert (game.reward, game.over) == (-103, True)


@pytest.mark.parametrize(
    ("behaviour", "paid"),
    [("onceOnly", 1), ("oncePerBlock", 4), ("constant", 4 * 45), ("oncePerTimeSpan", 3)],
)
def test_touch_behaviours(behaviour, paid):
    handlers = touching("stone", more=f'behaviour="{behaviour}"')
    assert Scenario(handlers=handlers, at=(0, 4, 0)).tick(45).reward == paid


def test_a_blocked_move_touches_the_wall_and_counts():
    game = Scenario(block(0, 4, 1, "cobblestone"), DISCRETE + COSTS + touching("cobblestone", -10))
    assert game.do("move 1", "move 1").reward == -12


def test_touch_tells_colours_apart():
    draw = block(0, 3, 1, "wool", 'colour="RED"') + block(0, 3, 2, "wool", 'colour="BLUE"')
    game = Scenario(draw, DISCRETE + touching("wool", more='colour="BLUE"'))
    assert [game.do("move 1").reward for _ in range(2)] == [0, 1]


def test_no_touched_block_is_forgotten_however_many_there_are():
    game = Scenario(handlers=DISCRETE + touching("stone"))
    assert game.do(*["move 1"] * 300, *["move -1"] * 300).reward == 301


def test_collecting_pays_for_each_item_of_a_stack_and_can_quit():
    handlers = """<RewardForCollectingItem>
      <Item type="diamond apple" reward="2"/></RewardForCollectingItem>
    <AgentQuitFromCollectingItem><Item type="apple"/></AgentQuitFromCollectingItem>"""
    draw = item(0, 4, 3) * 3 + item(0, 4, 4, "coal") + item(0, 4, 6, "apple")
    game = Scenario(draw, DISCRETE + handlers).tick(10).do(*["move 1"] * 4)
    assert (game.reward, game.over) == (6, False)
    assert (game.do("move 1").reward, game.over) == (8, True)


@pytest.mark.parametrize(("oneshot", "paid"), [("true", 5), ("false", 15)])
def test_reaching_a_position(oneshot, paid):
    handlers = f"""<RewardForReachingPosition>
      <Marker x="0.5" y="4" z="3.5" tolerance="1" reward="5" oneshot="{oneshot}"/>
    </RewardForReachingPosition>
    <AgentQuitFromReachingPosition>
      <Marker x="0.5" y="4" z="6.5"/></AgentQuitFromReachingPosition>"""
    game = Scenario(handlers=DISCRETE + handlers).do(*["move 1"] * 9)
    assert (game.reward, game.body.z) == (paid, 6.5)


@pytest.mark.parametrize(
    ("density", "paid"),
    [("PER_TICK", -20), ("PER_TICK_ACCUMULATED", 2000 - 210), ("MISSION_END", 80)],
)
def test_time_taken(density, paid):
    handlers = f'<RewardForTimeTaken initialReward="100" delta="-1" density="{density}"/>'
    assert Scenario(handlers=handlers, quits=LATE).tick(99).reward == paid


def test_quotas_count_their_own_verbs_and_the_total():
    handlers = """<AgentQuitFromReachingCommandQuota total="4">
      <Quota commands="turn look" quota="2"/>
    </AgentQuitFromReachingCommandQuota>"""
    game = Scenario(handlers=DISCRETE + ABSOLUTE + handlers)
    assert not game.do("turn 1", "move 1").over
    assert game.do("look 1").outcome["truncated"]
    assert not game.restart(0).do("move 1", "tpx 0.5", "turn 1").over
    assert game.do("move 1").over


def test_quit_ends_the_mission_with_its_description():
    game = Scenario(handlers='<MissionQuitCommands quitDescription="late"/>' + ENDINGS).do("quit")
    assert (game.over, game.reward) == (True, -1000)
