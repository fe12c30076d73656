import threading

import pytest

from oresund.kernels.threads import run_parallel


def test_a_failure_on_another_thread_is_raised_here_and_the_thread_lives_on():
    def work(fails, begun):
        if not fails:
            assert begun.wait(60)
            return
        begun.set()
        raise KeyError

    for _ in range(2):
        with pytest.raises(KeyError):
            run_parallel(work, [False, True], threading.Event())


def test_nobody_is_still_working_when_it_returns_even_after_a_failure_here():
    begun, leaving, finished = threading.Event(), threading.Event(), []

    def work(ours):
        if ours:
            assert begun.wait(60)
            leaving.set()
            raise KeyboardInterrupt
        begun.set()
        leaving.wait(60)
        finished.append(sum(range(2_000_000)))

    with pytest.raises(KeyboardInterrupt):
        run_parallel(work, [True, False])
    assert finished
