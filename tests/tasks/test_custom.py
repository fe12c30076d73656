"""Tasks in a user's Python file, and the tutorial about them."""

import pickle
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from experiments.support import CORRIDOR, ISLAND, train_tiny
from gymnasium.utils.env_checker import check_env

import oresund
from oresund import OresundError
from oresund.envs import check_mission, export_episode
from oresund.experiments import Run, TaskChanged

TUTORIAL = (ISLAND.parents[1] / "docs" / "own-task.md").read_text(encoding="utf-8")
GAME, *ADDITIONS = re.findall(r"```python\n(.*?)```", TUTORIAL, re.DOTALL)
NORTH, SOUTH = range(2)  # in the corridor, whose gold is two blocks to the south


@pytest.fixture(autouse=True)
def _in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(CORRIDOR, ".")


def write(code, start='import numpy as np\nMISSION = "corridor.xml"\n'):
    Path("game.py").write_text(start + code)
    return "game.py"


def rollout(envs, steps=60):
    envs.action_space.seed(0)
    return [envs.step(envs.action_space.sample())[:4] for _ in range(steps)]


def same(first, second):
    return all(
        np.array_equal(a, b)
        for x, y in zip(first, second, strict=True)
        for a, b in zip(x, y, strict=True)
    )


def test_the_tutorials_game_is_the_example_and_is_short():
    assert ISLAND.read_text() == GAME
    assert len(GAME.splitlines()) < 60


def test_the_tutorials_game_is_learned():
    run = oresund.train(ISLAND, steps=400_000, report=False)
    assert oresund.evaluate(ISLAND, policy="random").success_rate < 0.1
    assert run.evaluation().success_rate > 0.4


def test_the_tutorials_baseline_beats_chance():
    (baseline,) = (each for each in ADDITIONS if "def scripted" in each)
    assert oresund.evaluate(write(baseline, GAME), policy="scripted").success_rate > 0.3


def test_the_tutorials_kernels_play_the_same_game():
    (kernels,) = (each for each in ADDITIONS if "@kernel" in each)
    plain = oresund.make_vec(ISLAND, 32)
    compiled = oresund.make_vec(write(kernels, GAME[: GAME.index("def observe")]), 32)
    plain.reset(seed=0), compiled.reset(seed=0)
    for ours, theirs in zip(rollout(plain, 150), rollout(compiled, 150), strict=True):
        for seen in (ours[0], theirs[0]):  # either of two diamonds that are as near will do
            seen[:, 2:4] = np.hypot(seen[:, 2:3], seen[:, 3:4])
        for a, b in zip(ours, theirs, strict=True):
            assert a == pytest.approx(b, abs=1e-5)


@pytest.mark.filterwarnings("ignore:.*(Box observation|render mode)")
def test_it_keeps_gymnasiums_contract():
    check_env(oresund.make(ISLAND), skip_render_check=True)


def test_rewards_and_endings_are_the_files_and_a_reset_pays_nothing():
    task = write("""
def won(now): return now.z < -1
def lost(now): return now.z > 1
def reward(before, now): return 10 * (before.z - now.z) + now.reward + now.action[:, 0] / 2
""")
    envs = oresund.make_vec(task, 2)
    envs.reset(seed=0)
    _, rewards, terminated, _, info = envs.step(np.array([NORTH, SOUTH]))
    assert (rewards.tolist(), terminated.tolist()) == ([9, -10.5], [False, True])
    assert not info["is_success"].any()
    seen, rewards, terminated, _, info = envs.step(np.array([NORTH, SOUTH]))
    assert (rewards.tolist(), info["is_success"].tolist()) == ([9, 0], [True, False])
    assert seen[:, 2].tolist() == [-1.5, 0.5]


def test_a_late_observation_does_not_delay_the_reward():
    task = write("def observe(now): return now.z[:, None]\ndef reward(_, now): return now.z")
    env = oresund.make(task, observation_lag=1)
    env.reset(seed=0)
    seen, reward, *_ = env.step(NORTH)
    assert (seen.tolist(), reward) == ([0.5], -0.5)


def test_scatter_keeps_to_its_areas_and_to_each_worlds_seed():
    seen, _ = oresund.make_vec(ISLAND, 500).reset(seed=0)
    assert set(seen[:, 0]) == {x + 0.5 for x in range(-6, 7)}
    assert set(seen[:, 1]) == {z + 0.5 for z in range(-6, -2)}
    assert set(seen[:, 1] + seen[:, 5]) == {z + 0.5 for z in range(3, 7)}
    assert oresund.make(ISLAND).reset(seed=7)[0].tolist() == seen[7].tolist()
    assert export_episode(ISLAND, seed=7).agents[0].start.placement.x == seen[7, 0]


def test_scatter_puts_nothing_in_lava():
    seen, _ = oresund.make_vec(write('SCATTER = {"agent": (-9, 0, 9, 0)}', GAME), 300).reset(seed=0)
    assert (seen[:, 0].min(), seen[:, 0].max()) == (-6.5, 7.5)


def test_snapshots_and_copies_are_exact():
    envs = oresund.make_vec(ISLAND, 16)
    envs.reset(seed=0)
    rollout(envs, 20)
    state, copy = envs.snapshot(), pickle.loads(pickle.dumps(envs))
    ahead = rollout(envs)
    envs.restore(state)
    assert same(rollout(envs), ahead)
    assert same(rollout(copy), ahead)


def test_a_parameter_can_be_changed_and_is_checked():
    task = write('PARAMETERS = {"pay": 1}\ndef reward(_, now): return now.parameters["pay"]')
    env = oresund.make(task, parameters={"pay": 2.5})
    env.reset()
    assert env.step(NORTH)[1] == 2.5
    with pytest.raises(OresundError, match="Did you mean 'pay'"):
        oresund.make(task, parameters={"pai": 2})


def test_a_report_names_the_parameters_that_were_changed():
    run = train_tiny(write('PARAMETERS = {"pay": 1}'), env={"parameters": {"pay": 2}}, report=True)
    assert "parameters.pay=2" in (run.folder / "report.html").read_text()


def test_a_run_outlives_its_files():
    run = train_tiny(write("def reward(before, now): return now.z"))
    Path("game.py").unlink(), Path("corridor.xml").unlink()
    assert oresund.evaluate(run.folder.rename("moved")) == Run("moved").evaluation()


def test_a_strangers_code_is_not_run_until_the_user_names_it(tmp_path):
    run = train_tiny(write(""))
    with (run.folder / "task.py").open("a") as file:
        file.write(f"open({str(tmp_path / 'ran')!r}, 'w')  # {np.random.default_rng().random()}")
    with pytest.raises(OresundError, match=r"oresund check runs/game-ppo-1/task\.py"):
        oresund.evaluate(run)
    with pytest.warns(TaskChanged, match="not run here before"):
        oresund.load(run)
    oresund.experiments.write_report(run)
    assert not Path("ran").exists()
    check_mission(run.folder / "task.py")
    assert oresund.evaluate(run) == run.evaluation()


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("def reward(:", r"game\.py:3: SyntaxError"),
        ("def won(now):\n  return now['Lfie']", r"game\.py:4: unknown .* Did you mean 'Life'"),
        ("def won(now):\n  if now.z > 1: return 1", r"game\.py:4: .*every world at once"),
        ("def won(now): return now.nearest('Zombie')", "ObservationFromNearbyEntities"),
        ("def won(now): now.x[:] = 0", "read-only"),
        ("def reward(now): return 0", r"reward must take \(before, now\)"),
        ("def reward(before, now): pass", "must return numbers, not NoneType"),
        ("def reward(before, now): return now.numbers", "one number for each"),
        ("def reward(before, now): return now.x * np.nan", "NaN"),
        ("def observe(now): return [now.x, now.z]", "np.column_stack"),
        ("def rewards(before, now): return 0", "Did you mean reward"),
        ("TICKS_PER_STEPS = 2", "Did you mean TICKS_PER_STEP"),
        ("TICKS_PER_STEP = 0", "from 1 to 1,200"),
        ("COMMANDS = ['fly 1']", "fly"),
        ("SCATTER = {'Agent': (0, 0, 1, 1)}", "Did you mean 'agent'"),
        ("SCATTER = {'agent': (0, 0, 1)}", "two corners"),
        ("PARAMETERS = {'pay': 'much'}", "pay must be a number"),
        ("TRAINING = {'pop': {}}", "Did you mean 'ppo'"),
        ("def reset(): pass", "needs @kernel"),
        ("MISSION = None", "must set MISSION"),
        ("MISSION = 'lost.xml'", "cannot read the mission"),
        ("raise SystemExit", r"game\.py:3: SystemExit"),
    ],
)
def test_an_error_in_the_file_is_named_at_once(code, message):
    with pytest.raises(OresundError, match=message):
        oresund.make(write(code))


def test_an_error_in_the_inline_mission_has_the_files_line():
    line = GAME[: GAME.index("sandstone")].count("\n") + 1
    with pytest.raises(OresundError, match=rf"game\.py:{line}: .*sandstone"):
        oresund.make(write("", GAME.replace("sandstone", "sandstoen")))


def test_a_compiled_state_takes_parameters_and_reports_metrics():
    task = write("""
from oresund.kernels import kernel, record
from oresund.sim.state import Episode
PARAMETERS, METRICS = {"pay": 2}, ["paid"]
@record
class State:
    pay: float
    paid: float
@kernel
def score(episode: Episode, state: State) -> None:
    state.paid += state.pay
""")
    result = oresund.evaluate(task, policy="random", episodes=20, env={"parameters": {"pay": 0.5}})
    assert result.metrics["paid"] == pytest.approx(result.mean_steps / 2)
