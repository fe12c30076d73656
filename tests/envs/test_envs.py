import copy
import multiprocessing
import pickle
import subprocess
import sys
import warnings
from concurrent.futures import ThreadPoolExecutor

import gymnasium
import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import check_env
from gymnasium.vector import AutoresetMode, SyncVectorEnv

import oresund
from oresund import OresundError
from oresund.tasks import FAMILIES

EVERY_TASK = [(name, preset) for name, family in FAMILIES.items() for preset in family.presets]


def random_actions(envs, steps, seed=0):
    envs.action_space.seed(seed)
    return [envs.action_space.sample() for _ in range(steps)]


def play(envs, actions):
    """Each step's observations, rewards and endings, side by side in a row for each world."""
    steps = [envs.step(each)[:4] for each in actions]
    return np.array(
        [np.column_stack([part.reshape(len(part), -1) for part in step]) for step in steps]
    )


def started(task="pacman", count=8, seed=0, **options):
    envs = oresund.make_vec(task, count, **options)
    envs.reset(seed=seed)
    return envs


@pytest.mark.parametrize(("task", "preset"), EVERY_TASK)
def test_gymnasiums_checker_passes_without_a_warning(task, preset):
    with warnings.catch_warnings(action="error"):
        check_env(oresund.make(task, preset=preset))


@pytest.mark.parametrize(("task", "preset"), EVERY_TASK)
def test_observations_stay_in_their_space(task, preset):
    envs = started(task, 32, preset=preset)
    for actions in random_actions(envs, 150):
        assert envs.step(actions)[0] in envs.observation_space


@pytest.mark.parametrize("task", FAMILIES)
def test_a_seed_gives_the_same_episodes_at_any_batch_size_and_thread_count(task):
    wide = started(task, 1024, seed=5, threads=2)
    actions = random_actions(wide, 120)
    expected = play(wide, actions)
    assert expected[:, :, -2:].any(), "no episode ended"
    assert len(np.unique(expected.swapaxes(0, 1).reshape(1024, -1), axis=0)) > 500
    np.testing.assert_array_equal(play(started(task, 1024, seed=5, threads=1), actions), expected)
    for world in (0, 700):
        alone = play(
            started(task, 1, seed=5 + world), [each[world : world + 1] for each in actions]
        )
        np.testing.assert_array_equal(alone[:, 0], expected[:, world])


@pytest.mark.parametrize("mode", [AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP])
def test_a_batch_behaves_as_gymnasiums_own_batch_of_single_envs(mode):
    ours = oresund.make_vec("pacman", 4, autoreset_mode=mode, max_steps=30)
    theirs = SyncVectorEnv([lambda: oresund.make("pacman", max_steps=30)] * 4, autoreset_mode=mode)
    np.testing.assert_equal(ours.reset(seed=3), theirs.reset(seed=3))
    for actions in random_actions(ours, 100):
        mine, expected = ours.step(actions), theirs.step(actions)
        for info in (mine[4], expected[4]):
            info["final_obs"] = list(info.get("final_obs", []))
        np.testing.assert_equal(mine, expected)


def test_without_autoreset_the_caller_resets_the_worlds_that_ended():
    envs = started(count=2, autoreset_mode="Disabled", max_steps=1)
    after, *_ = envs.step([1, 1])
    with pytest.raises(ResetNeeded):
        envs.step([1, 1])
    observations, _ = envs.reset(options={"reset_mask": np.array([True, False])})
    assert (observations == after).all(axis=1).tolist() == [False, True]


@pytest.mark.parametrize("task", FAMILIES)
def test_a_snapshot_restores_exactly_here_elsewhere_and_twice(task):
    envs = started(task)
    actions = random_actions(envs, 150)
    play(envs, actions[:20])
    snapshot = envs.snapshot()
    expected = play(envs, actions)
    for target in (envs, envs, oresund.make_vec(task, 8)):
        target.restore(pickle.loads(pickle.dumps(snapshot)))
        np.testing.assert_array_equal(play(target, actions), expected)


@pytest.mark.parametrize("other", [{"task": "pacman:map2"}, {"count": 9}, {"preset": "original"}])
def test_a_snapshot_of_something_else_is_refused(other):
    with pytest.raises(OresundError, match="not a snapshot of this task"):
        started().restore(started(**other).snapshot())


@pytest.mark.parametrize(
    "duplicate", [copy.deepcopy, lambda envs: pickle.loads(pickle.dumps(envs))]
)
def test_a_copy_is_independent(duplicate):
    envs = started()
    actions, twin = random_actions(envs, 60), duplicate(envs)
    expected = play(envs, actions)
    del envs
    np.testing.assert_array_equal(play(twin, actions), expected)


@pytest.mark.parametrize(
    "bad",
    [
        [0] * 7,
        [[0]] * 8,
        [0] * 7 + [3],
        [-1] * 8,
        [0.5] * 8,
        [np.nan] * 8,
        ["0"] * 8,
        None,
        [0, [0]],
        [2**70] * 8,
    ],
)
def test_a_bad_action_raises_and_moves_nothing(bad):
    envs, twin = started(), started()
    with pytest.raises(OresundError, match="action"):
        envs.step(bad)
    actions = random_actions(envs, 10)
    np.testing.assert_array_equal(play(envs, actions), play(twin, actions))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: oresund.make("pacmen"), "Did you mean 'pacman'"),
        (lambda: oresund.make("pacman:3"), "map1, map2, empty"),
        (lambda: oresund.make("pacman", preset="orig"), "default, original"),
        (lambda: oresund.make("pacman", presets="original"), "Did you mean 'preset'"),
        (lambda: oresund.make(None), "a task is a name"),
        (lambda: oresund.make("arena", difficulty="peaceful"), "easy, normal, hard"),
        (
            lambda: oresund.make_vec("pacman", 2**20, preset="original", observation_lag=200),
            "fewer envs",
        ),
        (lambda: oresund.make("nowhere.xml"), "nowhere.xml: cannot read"),
        (lambda: oresund.make_vec("pacman", 0), "num_envs must be"),
        (lambda: oresund.make_vec("pacman", 10**9), "num_envs must be"),
        (lambda: oresund.make_vec("pacman", threads=0), "threads must be"),
        (lambda: oresund.make_vec("pacman", autoreset_mode="never"), "NextStep"),
        (lambda: oresund.make("pacman").reset(seed=-1), "seed must be"),
        (lambda: started(seed=[1, 2]), "one for each"),
        (lambda: started().scripted_actions("clever"), "scripted"),
    ],
)
def test_bad_input_names_the_remedy(call, message):
    with pytest.raises(OresundError, match=message):
        call()


def test_stepping_needs_a_reset_first_and_after_the_end():
    env = oresund.make("pacman", max_steps=1)
    with pytest.raises(ResetNeeded):
        env.step(0)
    env.reset()
    assert env.step(0)[3:] == (True, {"is_success": False, "diamonds": 0, "caught": False})
    with pytest.raises(ResetNeeded):
        env.step(0)


def test_unseeded_envs_differ():
    one, other = (oresund.make_vec("pacman:empty", 16).reset()[0] for _ in range(2))
    assert (one != other).any()


def test_gymnasium_knows_the_ids():
    env = gymnasium.make("oresund/Pacman-v0", variant="map2")
    envs = gymnasium.make_vec("oresund/Pacman-v0", 3)
    assert (env.unwrapped.task.name, envs.task.name, envs.num_envs) == (
        "pacman:map2",
        "pacman:map1",
        3,
    )


def total_return(seed):
    envs = started(count=256, seed=seed, threads=2)
    return play(envs, random_actions(envs, 30))[:, :, -3].sum()


@pytest.mark.filterwarnings("ignore:.*fork")
def test_envs_survive_threads_and_forks():
    expected = [total_return(seed) for seed in range(2)]
    with ThreadPoolExecutor(2) as threads:
        assert list(threads.map(total_return, range(2))) == expected
    results = multiprocessing.get_context("fork").SimpleQueue()
    child = multiprocessing.get_context("fork").Process(target=lambda: results.put(total_return(1)))
    child.start()
    child.join(60)
    assert child.exitcode == 0
    assert results.get() == expected[1]


def test_an_env_loads_neither_pytorch_nor_matplotlib():
    program = "import oresund, sys; oresund.make('pacman').reset(); print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", program], capture_output=True, text=True, check=True
    )
    assert not {"torch", "matplotlib"} & set(loaded.stdout.split())
