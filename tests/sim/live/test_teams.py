import pytest
from live import CHAT, NEARBY, STATS, Live
from scenario import CONTINUOUS, DISCRETE, agent_xml, block, cuboid, mob

ANY = '<ServerQuitWhenAnyAgentFinishes description="stopped"/>'
QUIT = '<MissionQuitCommands quitDescription="gave_up"/>'
TURNS = '<TurnBasedCommands requestedPosition="{}"><DiscreteMovementCommands/></TurnBasedCommands>'


def pair(first, second=None, draw="", at=(0.5, 4, 2.5), **options):
    return Live(
        draw,
        first,
        others=agent_xml("Bo", first if second is None else second, at, yaw=180),
        **options,
    )


def test_agents_see_hear_and_hit_each_other():
    game = pair(
        CONTINUOUS + STATS + NEARBY + CHAT + "<ObservationFromChat/><ObservationFromRay/>",
        inventory={0: "iron_sword"},
    )
    assert [each["name"] for each in game["entities"]] == ["Agent", "Bo"]
    assert game.seen(1)["LineOfSight"]["type"] == "Agent"
    assert game.do("chat hello", role=1)["Chat"] == ["<Bo> hello"]
    assert game.do("attack 1").seen(1)["Life"] == 14
    assert game.tick(9).seen(1)["ZPos"] > 4


def test_a_kill_is_counted_and_agents_push_each_other():
    game = pair(CONTINUOUS + STATS, at=(0.5, 4, 0.9)).tick(20)
    assert game.seen(1)["ZPos"] - game["ZPos"] > 0.6
    game = pair(CONTINUOUS + CHAT + STATS, inventory={0: "diamond_axe"}).slash(
        "effect @p strength 9 9"
    )
    assert game.do("attack 1").tick(25)["PlayersKilled"] == 1
    assert (game.run.ending(1), game.run.over) == ("MALMO_AGENT_DIED", False)


def test_one_agent_plays_on_after_another_has_finished():
    game = pair(
        CONTINUOUS
        + STATS
        + NEARBY
        + QUIT
        + '<RewardForTimeTaken initialReward="0" delta="1" density="PER_TICK"/>'
    )
    game.send("move -1", role=1).tick(5).do("quit", role=1).tick(30)
    assert (game.run.ending(0), game.run.ending(1), game.reward(0), game.reward(1)) == (
        None,
        "gave_up",
        36,
        6,
    )
    assert game.entities("Bo")[0]["motionZ"] == 0
    assert game.do("quit").run.over


def test_or_the_first_to_finish_stops_all_and_the_others_learn_why():
    ends = """<RewardForMissionEnd>
        <Reward description="gave_up" reward="5"/><Reward description="stopped" reward="1"/>
    </RewardForMissionEnd>"""
    game = pair(QUIT + ends, quits=ANY).do("quit", role=1)
    assert [game.run.ending(role) for role in (0, 1)] == ["stopped;gave_up", "gave_up"]
    assert (game.run.over, game.reward(0), game.reward(1)) == (True, 6, 5)


def test_an_agent_can_be_stopped_from_outside():
    game = pair(STATS, quits=ANY)
    game.run.quit(1, "gone")
    assert (game.run.ending(1), game.tick().run.ending(0)) == ("gone", "stopped")


@pytest.mark.parametrize(
    ("shares", "paid"),
    [("me:0.25 Bo:0.75", (2, 6)), ("Bo:1", (0, 8)), ("Agent:1 Bo:-1 Nobody:1", (8, -8))],
)
def test_a_reward_is_shared_as_its_distribution_says(shares, paid):
    game = pair(
        DISCRETE + f'<RewardForSendingCommand reward="8" distribution="{shares}"/>', STATS
    ).do("turn 1")
    assert (game.reward(0), game.reward(1)) == paid


def test_turns_go_round_in_the_requested_order_and_need_the_key():
    game = pair(STATS + TURNS.format(1), STATS + TURNS.format(0), at=(5.5, 4, 0.5))
    key = game.seen(1)["turn_key"]
    assert ("turn_key" not in game.seen(0), game.seen(1)["turn_number"]) == (True, 1)
    game.send("moveeast 1", "wrong moveeast 1", role=1).send(f"{key} moveeast 1", role=0).tick()
    assert (game["XPos"], game.seen(1)["XPos"], game.seen(1)["turn_key"]) == (0.5, 5.5, key)
    game.run.send(1, "moveeast 1", key)
    game.do(f"{key} moveeast 1", role=1)  # a key is good for one command
    assert (game.seen(1)["XPos"], "turn_key" in game.seen(1), game["turn_number"]) == (
        6.5,
        False,
        1,
    )
    assert game.do(f"{game['turn_key']} moveeast 1").seen(1)["turn_number"] == 2


def test_two_agents_catch_a_pig_between_them():
    lane = (
        cuboid(1, 4, 0, 3, 5, 6, "glass") + cuboid(2, 4, 1, 2, 5, 5, "air") + mob(2.5, 3.5, "Pig")
    )
    catch = """<RewardForCatchingMob>
            <Mob type="Pig" reward="25" distribution="me:1 Bo:1"/>
        </RewardForCatchingMob>
        <AgentQuitFromCatchingMob>
            <Mob type="Pig" description="caught"/>
        </AgentQuitFromCatchingMob>"""
    game = Live(
        lane,
        DISCRETE + catch,
        at=(2.5, 4, 2.5),
        others=agent_xml("Bo", DISCRETE, (2.5, 4, 5.5)),
        quits=ANY,
    )
    assert not game.tick(2).run.over
    game.do("movenorth 1", role=1)
    assert (game.run.ending(0), game.reward(0), game.reward(1)) == ("caught", 25, 25)


def test_a_reused_world_keeps_its_mobs_as_agents_come_and_go():
    game = Live(mob(9, 9, "Witch") + block(5, 4, 5, "chest"), NEARBY)
    for others in (agent_xml("Bo", STATS, (3, 4, 3)) + agent_xml("Cy", STATS, (6, 4, 6)), ""):
        names = [each["name"] for each in game.start("", NEARBY, others=others).tick(3)["entities"]]
        assert names == ["Agent", *(["Bo", "Cy"] if others else []), "Witch"]
