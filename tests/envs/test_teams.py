"""Worlds with several agents: in a batch, as a view for PettingZoo, and under a Python task."""

import pickle

import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.vector import AutoresetMode
from gymnasium.wrappers.vector import DictInfoToList, RecordEpisodeStatistics
from live import NEARBY, STATS
from pettingzoo.test import parallel_api_test
from scenario import CONTINUOUS, DISCRETE, agent_xml, block, mission_xml

import oresund
from oresund.envs.sb3 import make_vec_env
from oresund.errors import OresundError

pytestmark = pytest.mark.filterwarnings("ignore::oresund.envs.making.MissionNote")

NAMES = ("Agent", "Bo")
COMMANDS = ["", "movesouth 1"]
WAIT, GO = range(2)
LIMIT = 6  # steps
TIME_UP = f'<ServerQuitFromTimeUp timeLimitMs="{50 * LIMIT}"/>'
GOAL = """<RewardForTouchingBlockType>
        <Block type="gold_block" reward="10"/>
    </RewardForTouchingBlockType>
    <AgentQuitFromTouchingBlockType><Block type="gold_block"/></AgentQuitFromTouchingBlockType>"""
HANDLERS = DISCRETE + STATS + GOAL
VIDEO = "<VideoProducer><Width>12</Width><Height>8</Height></VideoProducer>"


@pytest.fixture
def race(tmp_path):
    """Agent is two steps from its goal, and Bo three. With `code`, it is a Python task."""

    def write(first=HANDLERS, second=HANDLERS, quits=TIME_UP, code=""):
        goals = block(0, 3, 2, "gold_block") + block(3, 3, 3, "gold_block")
        others = agent_xml("Bo", second, (3.5, 4, 0.5))
        (tmp_path / "race.xml").write_text(mission_xml(goals, first, others=others, quits=quits))
        header = f"import numpy as np\nMISSION = 'race.xml'\nCOMMANDS = {COMMANDS}\n"
        (tmp_path / "race.py").write_text(header + code)
        return tmp_path / ("race.py" if code else "race.xml")

    return write


def batch(path, worlds=1, **options):
    envs = oresund.make_vec(path, worlds, commands=COMMANDS, **options)
    envs.reset(seed=0)
    return envs


def test_a_finished_agent_waits_for_its_world(race):
    envs = batch(race(), 2)
    assert (envs.num_envs, envs.observation_space.shape) == (4, (4, 10))
    envs.step([GO, WAIT, WAIT, GO])
    seen, rewards, terminated, truncated, info = envs.step([GO, WAIT, WAIT, GO])
    assert seen[:, [0, 2]].tolist() == [[0, 0], [3.5, 0.5], [0.5, 0.5], [3.5, 2.5]]
    assert (rewards.tolist(), info["active"].tolist()) == ([10, 0, 0, 0], [False, True, True, True])
    assert not (terminated | truncated).any()
    envs = pickle.loads(pickle.dumps(envs))
    for _ in range(LIMIT - 2):
        seen, rewards, terminated, truncated, info = envs.step([GO, WAIT, WAIT, WAIT])
        assert not seen[0].any()
        assert not rewards.any()
    assert terminated.tolist() == info["is_success"].tolist() == [True, False, False, False]
    assert truncated.tolist() == [False, True, True, True]


TASK = """
def observe(now):
    return np.column_stack([now.x, now.z, now.steps])
def reward(before, now):
    return now.z - before.z + now.reward + now.role + now.action[:, 0] / 4
def won(now):
    return now.reward > 0
def lost(now):
    return (now.steps == 3) & (now.z < 2)
"""


@pytest.mark.parametrize("code", ["", TASK], ids=["mission", "python"])
@pytest.mark.parametrize("mode", AutoresetMode)
def test_each_row_has_the_episodes_that_its_agent_has_in_pettingzoo(race, mode, code):
    path, worlds, random = race(code=code), 3, np.random.default_rng(0)
    envs = RecordEpisodeStatistics(batch(path, worlds, autoreset_mode=mode))
    twins = [oresund.make_parallel(path, commands=COMMANDS) for _ in range(worlds)]
    seen, info = envs.reset(seed=0)
    expected = [twin.reset(seed=world)[0] for world, twin in enumerate(twins)]
    returns, endings, episodes, waits = np.zeros(2 * worlds), {}, 0, 0
    for _ in range(60):
        actions, active = random.integers(2, size=2 * worlds), info["active"]
        for world, twin in enumerate(twins):
            rows = {name: 2 * world + NAMES.index(name) for name in twin.agents}
            assert [2 * world + role in rows.values() for role in (0, 1)] == [
                *active[2 * world : 2 * world + 2]
            ]
            if not rows:
                expected[world] = twin.reset()[0]
                continue
            assert all((seen[row] == expected[world][name]).all() for name, row in rows.items())
            expected[world], paid, *flags, infos = twin.step({n: actions[rows[n]] for n in rows})
            waits += len(rows) == 1
            for name, row in rows.items():
                returns[row] += paid[name]
                endings[row] = flags[0][name], flags[1][name], infos[name].get("is_success")
        seen, _, terminated, truncated, info = envs.step(actions)
        ended = terminated | truncated
        for row in np.flatnonzero(ended):
            success = info.get("final_info", info)["is_success"][row]
            assert (terminated[row], truncated[row], success) == endings.pop(row)
            assert info["episode"]["r"][row] == returns[row]
            returns[row], episodes = 0, episodes + 1
        assert ended[::2].tolist() == ended[1::2].tolist()
        if mode is not AutoresetMode.NEXT_STEP:
            for world in np.flatnonzero(ended[::2]):
                expected[world] = twins[world].reset()[0]
        if mode is AutoresetMode.DISABLED and ended.any():
            with pytest.raises(ResetNeeded):
                envs.step(actions)
            seen, info = envs.reset(options={"reset_mask": ended})
    assert envs.episode_count == episodes > 40
    assert waits > 10


def test_a_win_stands_if_the_body_is_killed_afterwards(race):
    envs = batch(race())
    for _ in range(2):
        envs.step([GO, WAIT])
    envs.simulation.episodes.arrays["living"]["health"][0, 0] = 0
    for _ in range(3):
        info = envs.step([WAIT, GO])[-1]
    assert info["is_success"].tolist() == [True, True]


def test_an_agent_with_no_goal_has_no_success(race):
    path = race(second=DISCRETE + STATS)
    envs = DictInfoToList(batch(path, max_steps=1))
    assert ["is_success" in each for each in envs.step([GO, GO])[-1]] == [True, False]
    envs = make_vec_env(path, 2, commands=COMMANDS, max_steps=1)
    envs.seed(0)
    envs.reset()
    assert [each["is_success"] for each in envs.step(np.ones(4))[-1]] == [False, None] * 2


def test_worlds_are_seeded_and_reset_whole(race):
    path = race(code="SCATTER = {'agent': (-9, -9, 9, -1)}")
    envs = batch(path, 3)
    seen = envs.reset(seed=5)[0]
    assert (envs.reset(seed=[5, 6, 7])[0] == seen).all()
    assert (envs.reset(seed=[5, 0, 6, 0, 7, 0])[0] == seen).all()
    assert (np.stack([*oresund.make_parallel(path).reset(seed=6)[0].values()]) == seen[2:4]).all()
    with pytest.raises(OresundError, match="all its rows or none"):
        envs.reset(options={"reset_mask": np.arange(6) < 3})


@pytest.mark.parametrize(
    ("second", "options", "message"),
    [
        (CONTINUOUS + STATS, {}, "actions"),
        (HANDLERS + NEARBY, {}, r"observations \(nothing against entities"),
        (HANDLERS + VIDEO, {"pixels": True}, "frames"),
    ],
)
def test_a_batch_names_the_spaces_that_differ(race, second, options, message):
    with pytest.raises(OresundError, match=f"Agent and Bo differ in their {message}.*_parallel"):
        oresund.make_vec(race(second=second), **options)


def test_each_agent_has_its_own_frames(race):
    envs = batch(race(), 2, pixels=(12, 8), autoreset_mode="SameStep")
    env = oresund.make_parallel(race(), commands=COMMANDS, pixels=(12, 8))
    start = np.stack([*env.reset(seed=0)[0].values()])
    assert (start[0] != start[1]).any()
    for actions in ([WAIT, GO], [GO, GO], [GO, GO]):
        frames, *_, info = envs.step([*actions, WAIT, WAIT])
        last = env.step(dict(zip(NAMES, actions, strict=True)))[0]
    assert (info["final_obs"][1] == last["Bo"]).all()
    assert (frames[:2] == start).all()
    env.reset(seed=1)
    for _ in range(3):
        idle = env.step(dict.fromkeys(NAMES, WAIT))[0]
    assert (frames[2:] == np.stack([*idle.values()])).all()


def test_a_parallel_env_has_frames_of_each_agents_size_and_a_state(race):
    path = race(second=CONTINUOUS + NEARBY + VIDEO)
    env = oresund.make_parallel(path, pixels=True)
    parallel_api_test(env, num_cycles=20)
    assert [each.shape for each in env.reset(seed=0)[0].values()] == [(64, 64, 3), (8, 12, 3)]
    numbers = oresund.make_parallel(path).reset(seed=0)[0]
    assert env.state() in env.state_space
    assert (env.state() == np.concatenate([*numbers.values()])).all()


def test_a_tasks_functions_see_each_agents_own_handlers(race):
    env = oresund.make_parallel(race(second=NEARBY + HANDLERS, code=TASK))
    parallel_api_test(env, num_cycles=20)
    env.reset(seed=0)
    seen, rewards, *_ = env.step({"Agent": GO, "Bo": WAIT})
    assert [each.tolist() for each in seen.values()] == [[0.5, 1.5, 1], [3.5, 0.5, 1]]
    assert rewards == {"Agent": 1.25, "Bo": 1}
    assert env.step({"Agent": WAIT, "Bo": GO})[2] == {"Agent": False, "Bo": False}
    _, _, terminated, _, infos = env.step({"Agent": WAIT, "Bo": GO})
    assert (terminated, infos["Agent"]) == ({"Agent": True, "Bo": False}, {"is_success": False})
    assert env.step({"Bo": GO})[-1] == {"Bo": {"is_success": True}}


@pytest.mark.parametrize("together", [False, True])
def test_a_tasks_ending_ends_the_others_if_the_mission_says_so(race, together):
    quits = TIME_UP + "<ServerQuitWhenAnyAgentFinishes/>" * together
    plain = DISCRETE + STATS
    envs = batch(race(plain, plain, quits, "def won(now): return now.z > 1"))
    _, _, terminated, _, info = envs.step([WAIT, GO])
    assert terminated.tolist() == [together] * 2
    if not together:
        info = envs.step([GO, GO])[-1]
        assert envs.simulation.episodes.arrays["living"]["z"][0, :2].tolist() == [1.5, 1.5]
    assert (info["is_success"].tolist(), info["_is_success"].all()) == ([not together, True], True)


def test_an_agent_that_a_task_ends_lets_go_of_its_keys(race):
    code = "COMMANDS = ['turn 1']\ndef lost(now): return now.role == 0"
    walking = CONTINUOUS + STATS
    envs = oresund.make_vec(race(walking, walking, code=code))
    envs.reset(seed=0)
    yaws = []
    for _ in range(4):
        envs.step([0, 0])
        yaws.append(envs.simulation.episodes.arrays["living"]["yaw"][0, :2].tolist())
    assert [len(set(each)) for each in zip(*yaws, strict=True)] == [1, 4]


def test_the_baseline_acts_for_each_agent(race):
    envs = batch(race(code="def scripted(now): return now.x > 2"), 2)
    assert envs.scripted_actions().tolist() == [WAIT, GO, WAIT, GO]


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("def observe(now): return now.numbers", r"same shape, but gave \(10,\) and"),
        *(
            (f"from oresund.kernels import kernel\n@kernel\ndef {name}(a, b, c): pass", name)
            for name in ("observe", "scripted")
        ),
    ],
)
def test_what_cannot_serve_every_agent_is_refused(race, code, message):
    with pytest.raises(OresundError, match=f"(compiled|every agent the) {message}"):
        oresund.make_parallel(race(second=HANDLERS + NEARBY, code=code))
