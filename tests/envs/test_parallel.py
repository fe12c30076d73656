import warnings

import numpy as np
import pytest
from live import NEARBY, STATS
from pettingzoo.test import parallel_api_test, parallel_seed_test
from scenario import CONTINUOUS, DISCRETE, agent_xml, block, mission_xml, mob

import oresund
from oresund.errors import OresundError

pytestmark = pytest.mark.filterwarnings("ignore::oresund.envs.making.MissionNote")

GOAL = """<RewardForTouchingBlockType>
        <Block type="gold_block" reward="10" distribution="me:1 Bo:0.5"/>
    </RewardForTouchingBlockType>
    <AgentQuitFromTouchingBlockType><Block type="gold_block"/></AgentQuitFromTouchingBlockType>"""


@pytest.fixture
def mission(tmp_path):
    path = tmp_path / "pair.xml"
    path.write_text(
        mission_xml(
            block(0, 3, 2, "gold_block") + mob(5, 5, "Pig"),
            DISCRETE + STATS + GOAL,
            others=agent_xml("Bo", CONTINUOUS + NEARBY, (3.5, 4, 0.5)),
            quits='<ServerQuitFromTimeUp timeLimitMs="500"/>',
        )
    )
    return path


def test_pettingzoos_own_checks_pass(mission):
    with warnings.catch_warnings():
        warnings.filterwarnings("error", module="pettingzoo")
        parallel_api_test(oresund.make_parallel(mission), num_cycles=100)
        parallel_seed_test(lambda: oresund.make_parallel(mission))


def test_each_agent_has_its_own_spaces_rewards_and_ending(mission):
    env = oresund.make_parallel(mission)
    seen, _ = env.reset(seed=0)
    named = dict(zip(env.metadata["observation_names"]["Bo"], seen["Bo"], strict=True))
    assert (named["entities[0].Player"], named["entities[0].dx"], named["entities[1].Pig"]) == (
        1,
        -3,
        1,
    )
    south, idle = (
        env.metadata["commands"]["Agent"][0].index("movesouth 1"),
        np.zeros(env.action_space("Bo").shape),
    )
    env.step({"Agent": south, "Bo": idle})
    before = env.snapshot()
    for _ in range(2):
        env.restore(before)
        seen, rewards, terminated, _, infos = env.step({"Agent": south, "Bo": idle})
        assert (seen["Agent"][2], rewards, terminated) == (
            2.5,
            {"Agent": 10, "Bo": 5},
            {"Agent": True, "Bo": False},
        )
        assert (infos, env.agents) == ({"Agent": {"is_success": True}, "Bo": {}}, ["Bo"])
    assert [env.step({"Bo": idle})[3]["Bo"] for _ in range(8)] == [False] * 7 + [True]


def test_agents_that_take_turns_each_take_one_in_their_order(tmp_path):
    turns = (
        '<TurnBasedCommands requestedPosition="{}"><DiscreteMovementCommands/></TurnBasedCommands>'
    )
    hotbar, path = "<ObservationFromHotBar/>", tmp_path / "race.xml"
    second = agent_xml(
        "Bo", turns.format(0) + hotbar, (0.5, 4, 4.5), yaw=180, inventory={8: "iron_axe"}
    )
    path.write_text(
        mission_xml(block(0, 5, 2, "gold_block"), turns.format(1) + hotbar, others=second)
    )
    env = oresund.make_parallel(path, commands=["attack 1"])
    env.reset()
    seen, place = (
        env.step({"Agent": 0, "Bo": 0})[0],
        env.metadata["observation_names"]["Bo"].index("Hotbar.gold_block"),
    )
    assert (seen["Agent"][place], seen["Bo"][place]) == (0, 1)


def test_one_agents_time_limit_is_no_limit_on_another(tmp_path):
    path, limit = tmp_path / "pair.xml", '<AgentQuitFromTimeUp timeLimitMs="500"/>'
    path.write_text(
        mission_xml("", DISCRETE + limit, others=agent_xml("Bo", DISCRETE, (3.5, 4, 0.5)))
    )
    with pytest.warns(UserWarning, match="cut off after 6,000 steps"):
        oresund.make_parallel(path)


def test_mistakes_are_named(mission):
    with pytest.raises(OresundError, match=r"2 agents.*make_parallel"):
        oresund.make(mission)
    env = oresund.make_parallel(mission)
    env.reset()
    with pytest.raises(OresundError, match="must be a dict"):
        env.step([0, 0])
    with pytest.raises(OresundError, match="no action for Bo"):
        env.step({"Agent": 0})
    with pytest.raises(OresundError, match="Did you mean 'Agent'"):
        env.step({"agent": 0})
