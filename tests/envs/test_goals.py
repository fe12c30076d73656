"""What counts as a win in a mission file."""

import pickle
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scenario import DISCRETE, agent_xml, block, item, mission_xml

import oresund
from oresund import OresundError
from oresund.envs.sb3 import Batch
from oresund.tasks import find_task
from oresund.tasks.mission_file import what_wins

pytestmark = pytest.mark.filterwarnings("ignore::oresund.envs.making.MissionNote")

DRAWN = block(0, 3, 1, "water") + block(0, 3, -1, "lapis_block") + block(1, 3, 0, "wool")
MOVES = {"water": "movesouth 1", "lapis_block": "movenorth 1", "wool": "moveeast 1", "time": ""}
TIME = '<ServerQuitFromTimeUp timeLimitMs="500" description="late"/>'


def quits(*types):
    blocks = "".join(f'<Block type="{each}" description="on_{each[:4]}"/>' for each in types)
    return f"<AgentQuitFromTouchingBlockType>{blocks}</AgentQuitFromTouchingBlockType>"


def pays(**rewards):
    blocks = "".join(f'<Block type="{name}" reward="{r}"/>' for name, r in rewards.items())
    return f"<RewardForTouchingBlockType>{blocks}</RewardForTouchingBlockType>"


def pays_at_end(**rewards):
    cases = "".join(f'<Reward description="{name}" reward="{r}"/>' for name, r in rewards.items())
    return f"<RewardForMissionEnd>{cases}</RewardForMissionEnd>"


def task_with(handlers, draw=DRAWN, **options):
    text = mission_xml(draw, DISCRETE + handlers, quits=TIME, **options)
    return task_in(text)


def task_in(text):
    with TemporaryDirectory() as folder:
        Path(folder, "mine.xml").write_text(text)
        return find_task(Path(folder, "mine.xml"))


def verdicts(task, **options):
    """`is_success` for each way of ending the episode."""
    env = pickle.loads(pickle.dumps(oresund.make(task, commands=[*MOVES.values()], **options)))
    results = {}
    for action, way in enumerate(MOVES):
        env.reset(seed=0)
        info = env.step(action)[-1]
        while not info:
            info = env.step(len(MOVES) - 1)[-1]
        results[way] = info["is_success"]
    return results


def wins(task, **options):
    results = verdicts(task, **options)
    return None if set(results.values()) == {None} else {way for way in results if results[way]}


BOTH = quits("water", "lapis_block")
AT_LAPIS = 'x="0.5" y="4" z="-0.5" tolerance="0.2"'
MARKER = f"<AgentQuitFromReachingPosition><Marker {AT_LAPIS}/></AgentQuitFromReachingPosition>"
MARKER_PAYS = f"""<RewardForReachingPosition><Marker {AT_LAPIS} reward="1" oneshot="true"/>
  </RewardForReachingPosition>"""
WIDE_PAY = MARKER_PAYS.replace(AT_LAPIS, 'x="0.5" y="4" z="0.5" tolerance="5"')


@pytest.mark.parametrize(
    ("handlers", "expected"),
    [
        (BOTH + pays(lapis_block=100), {"lapis_block"}),
        (quits("water lapis_block") + pays(lapis_block=100), {"lapis_block"}),
        (BOTH + pays(water=1), {"water"}),
        (BOTH + pays_at_end(on_lapi=5, late=-1), {"lapis_block"}),
        (BOTH + pays(lapis_block=1, water=1) + pays_at_end(on_wate=-2), {"lapis_block"}),
        (BOTH + pays_at_end(late=1), {"wool", "time"}),
        (quits("water") + MARKER + MARKER_PAYS, {"lapis_block"}),
        (BOTH + MARKER + WIDE_PAY + pays(water=1), {"water"}),
        (quits("lapis_block"), {"lapis_block"}),
        (BOTH + pays(water=-1), {"lapis_block"}),
        (MARKER, {"lapis_block"}),
        (BOTH, None),
        (quits("water"), None),
        (quits("wool"), None),
        (quits("lapis_block") + pays(lapis_block=-1), None),
        (quits("lapis_block") + pays(wool=1), None),
        ('<MissionQuitCommands quitDescription="done"/>' + pays_at_end(done=1), None),
        ("", None),
    ],
)
def test_a_win_is_a_paid_ending_or_else_a_lone_prize_or_else_unknown(handlers, expected):
    assert wins(task_with(handlers)) == expected


@settings(max_examples=20)
@given(st.fixed_dictionaries(dict.fromkeys(("water", "lapis_block", "wool"), st.integers(-2, 2))))
def test_where_any_ending_is_paid_exactly_the_paid_ones_win(rewards):
    paid = {name for name, reward in rewards.items() if reward > 0}
    found = wins(task_with(quits(" ".join(rewards)) + pays(**rewards)))
    assert found == paid if paid else found in (None, {"lapis_block"})


def test_a_paid_colour_wins_and_another_of_the_same_block_does_not():
    red = block(1, 3, 0, "wool", 'colour="RED"') + block(0, 3, 1, "wool", 'colour="BLUE"')
    reward = pays(wool=1).replace("reward=", 'colour="RED" reward=')
    assert wins(task_with(quits("wool") + reward, red)) == {"wool"}


def test_a_paid_item_wins_and_an_unpaid_one_does_not():
    handlers = """<RewardForCollectingItem><Item type="apple" reward="1"/></RewardForCollectingItem>
      <AgentQuitFromCollectingItem><Item type="apple cake"/></AgentQuitFromCollectingItem>"""
    for name, expected in (("apple", True), ("cake", False)):
        env = oresund.make(task_with(handlers, item(0, 4, 0, name)), ticks_per_step=20)
        env.reset(seed=0)
        assert env.step(0)[2:] == (True, False, {"is_success": expected})


@pytest.mark.parametrize(
    ("goal", "expected"),
    [
        ("water", {"water"}),
        ("on_wate", {"water", "lapis_block"}),
        (["water", "time"], {"water", "wool", "time"}),
        ("late", {"wool", "time"}),
    ],
)
def test_a_named_goal_wins_whatever_is_paid(goal, expected):
    task = task_with(quits("water lapis_block") + pays(lapis_block=1, water=-1))
    assert wins(task, goal=goal) == expected


@pytest.mark.parametrize(
    ("goal", "message"),
    [
        ("lapis_blok", "Did you mean 'lapis_block'"),
        ([], "must name an ending"),
        (0.5, "must name"),
        (3, "unknown goal '3'"),
    ],
)
def test_a_bad_goal_is_refused(goal, message):
    with pytest.raises(OresundError, match=message):
        oresund.make(task_with(BOTH), goal=goal)


def test_a_task_that_judges_itself_takes_no_goal():
    with pytest.raises(OresundError, match="says itself what wins"):
        oresund.make("arrows", goal="time")


def test_with_no_goal_a_batch_masks_success_out_and_sb3_is_given_none():
    envs = oresund.make_vec(task_with(BOTH), 2, commands=["movesouth 1"])
    envs.reset(seed=0)
    _, _, terminated, _, info = envs.step(np.zeros(2, int))
    assert terminated.all()
    assert not info["_is_success"].any()
    batch = Batch(oresund.make_vec(envs.task, 1, autoreset_mode="SameStep"))
    batch.reset()
    assert batch.step(np.zeros(1, int))[-1][0]["is_success"] is None


def test_each_agent_has_its_own_wins_and_may_be_paid_for_anothers_ending():
    others = agent_xml("Fan", DISCRETE + pays_at_end(on_lapi=1), (5.5, 4, 5.5))
    others += agent_xml("Idler", DISCRETE, (9.5, 4, 5.5))
    text = mission_xml(
        DRAWN,
        DISCRETE + BOTH + pays(lapis_block=1),
        others=others,
        quits="<ServerQuitWhenAnyAgentFinishes/>",
    )
    env = oresund.make_parallel(task_in(text), commands=[*MOVES.values()])
    for action, won in enumerate((False, True)):
        env.reset(seed=0)
        infos = env.step({"Agent": action, "Fan": 3, "Idler": 3})[-1]
        assert [each["is_success"] for each in infos.values()] == [won, won, None]
    named = oresund.make_parallel(env.task, goal="on_lapi")
    named.reset(seed=0)
    infos = named.step({"Agent": 1, "Fan": 3, "Idler": 3})[-1]
    assert [each["is_success"] for each in infos.values()] == [True, None, None]


def test_what_wins_is_put_into_words():
    (known,) = what_wins(task_with(BOTH + pays(lapis_block=1)))
    assert known == "a win is touching lapis_block (on_lapi), alive."
    (unknown,) = what_wins(task_with(BOTH))
    assert unknown.endswith("goal=NAME. Names: on_wate, water, on_lapi, lapis_block, late, time.")


def test_an_agent_that_another_stops_gets_its_share_of_the_last_reward():
    shared = pays(lapis_block=10).replace("reward=", 'distribution="me:1 Rival:-1" reward=')
    others = agent_xml("Rival", DISCRETE + pays_at_end(on_lapi=-2), (5.5, 4, 5.5))
    together = "<ServerQuitWhenAnyAgentFinishes/>"
    task = task_in(mission_xml(DRAWN, DISCRETE + BOTH + shared, others=others, quits=together))
    env = oresund.make_parallel(task, commands=[*MOVES.values()])
    env.reset(seed=0)
    rewards = env.step({"Agent": 1, "Rival": 3})[1]
    assert rewards["Agent"] > 0
    assert rewards["Rival"] == -rewards["Agent"] - 2
