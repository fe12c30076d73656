"""A learner serialises calls from several threads. A policy needs no lock."""

import copy
import multiprocessing
import pickle
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from threading import Event, Lock, Thread
from typing import Any

import numpy as np
import pytest
from learn.kinds import everything, new, observations, trained
from learn.toys import same

from oresund.errors import OresundError
from oresund.kernels.locks import FairLock

CALLS = 4
MOMENT, PATIENCE = 0.1, 20  # seconds
SOME_KINDS = ["ppo", "own ppo", "extended dqn", "q", "sarsa", "score"]


@pytest.fixture(autouse=True)
def _frequent_switches() -> Iterator[None]:
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    yield
    sys.setswitchinterval(interval)


@pytest.mark.parametrize("kind", SOME_KINDS)
def test_threads_train_a_learner_as_one_would_and_see_only_whole_iterations(kind: str) -> None:
    alone, shared = new(kind), new(kind)
    moments = {0: everything(alone)}
    for _ in range(CALLS):
        alone.advance()
        moments[alone.steps] = everything(alone)
    with ThreadPoolExecutor(4) as pool:
        work = shared.advance, lambda: copy.deepcopy(shared), shared.state
        calls = [pool.submit(each) for each in (*work, lambda: pickle.dumps(shared)) * CALLS]
        results = [call.result() for call in calls]
    assert same(everything(shared), everything(alone))
    for clone in *results[1::4], *map(pickle.loads, results[3::4]):
        assert same(everything(clone), moments[clone.steps])
    for state in results[2::4]:
        assert same(state, {key: moments[int(state["stream.steps"])][key] for key in state})


@pytest.mark.parametrize("kind", ["q", "sarsa"])
def test_one_thread_can_empty_a_table_that_another_fills(kind: str) -> None:
    learner = new(kind)
    empty = learner.weights()
    with ThreadPoolExecutor(2) as pool:
        calls = [
            pool.submit(each) for each in (learner.advance, lambda: learner.restore(empty)) * 4
        ]
    assert [call.exception() for call in calls] == [None] * len(calls)


@pytest.mark.parametrize("kind", SOME_KINDS)
def test_threads_that_share_a_policy_get_their_own_answers(kind: str) -> None:
    learner = trained(kind)
    policy, batches = learner.policy(), [observations(learner).clip(-9, 9) for _ in range(50)]
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(policy.scores, batches))
    np.testing.assert_allclose(found, [policy.scores(batch) for batch in batches], atol=1e-5)


def test_an_env_can_read_its_learner_but_not_restore_it() -> None:
    learner, read = new("q"), []
    step = learner._stream.envs.step

    def meddle(actions: Any) -> Any:
        read.append(learner.weights())
        if len(read) == 3:
            learner.restore(read[0])
        return step(actions)

    learner._stream.envs.step = meddle
    with pytest.raises(OresundError, match="cannot be restored while it runs"):
        learner.advance()
    assert len(read) == 3


def test_the_lock_goes_to_the_thread_that_waits() -> None:
    lock, served = FairLock(), Event()

    def wait_for_a_turn() -> None:
        with lock:
            served.set()

    with lock:
        Thread(target=wait_for_a_turn).start()
        while not lock._queue.locked():
            assert not served.wait(0.001)
    with lock:
        assert served.is_set()


def test_a_fork_while_threads_train_gets_a_learner_that_works() -> None:
    learner, stop = new("q"), Event()

    def train() -> None:
        while not stop.is_set():
            learner.advance()

    learner.advance()
    with ThreadPoolExecutor(2) as pool:
        calls = [pool.submit(train) for _ in range(2)]  # so that one waits in the queue
        child = multiprocessing.get_context("fork").Process(target=learner.advance, daemon=True)
        stop.wait(MOMENT)
        child.start()
        stop.set()
    child.join(PATIENCE)
    assert (child.exitcode, [call.exception() for call in calls]) == (0, [None, None])


def test_no_thread_trains_while_the_envs_are_pickled() -> None:
    learner, seen = trained("q"), []
    trainer, steps = Thread(target=learner.advance), learner.steps

    class Slow:
        def __reduce__(self) -> Any:
            trainer.start()
            trainer.join(5 * MOMENT)
            seen.append(learner.steps)
            return tuple, ()

    learner._stream.envs.slow = Slow()
    pickle.dumps(learner)
    trainer.join(PATIENCE)
    assert seen == [steps] != [learner.steps]


def test_a_pickle_that_fails_leaves_the_learner_free() -> None:
    learner = new("q")
    learner._stream.envs.unpicklable = Lock()
    with pytest.raises(TypeError, match="pickle"):
        pickle.dumps(learner)
    assert not learner._lock.is_held_by_this_thread()
