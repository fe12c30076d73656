"""What only a real process shows: signals, contention and start-up."""

import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import pytest
from experiments.support import CORRIDOR

from oresund.experiments import Run, evaluate

TIMEOUT = 300  # seconds: enough for a first compile on a busy machine


@contextmanager
def training(*options):
    command = [sys.executable, "-m", "oresund", "train", CORRIDOR, "--out", "run", *options]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield process
        finally:
            process.kill()


def wait_for_episodes(process):
    deadline, table = time.monotonic() + TIMEOUT, Path("run/episodes.csv")
    while not (table.exists() and table.stat().st_size):
        assert process.poll() is None, process.stderr.read()
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.mark.parametrize(("stop", "status"), [(signal.SIGINT, 130), (signal.SIGTERM, 143)])
def test_a_signal_leaves_a_usable_checkpoint_and_says_where(stop, status):
    with training("--steps", "1e12") as process:
        wait_for_episodes(process)
        process.send_signal(stop)
        _, err = process.communicate(timeout=TIMEOUT)
    run = Run("run")
    assert process.returncode == status
    assert f"saved in run, at step {run.checkpoint().steps:,}." in err
    assert "Traceback" not in err
    assert len(run.episodes()["step"]) == Path("run/episodes.csv").read_text().count("\n") - 1 > 0
    assert evaluate(run, episodes=2).episodes == 2


def test_a_killed_run_still_opens():
    with training("--steps", "1e12") as process:
        wait_for_episodes(process)
    assert evaluate("run", episodes=2).episodes == 2


def test_of_two_processes_with_one_folder_one_trains_and_one_is_refused():
    quick = ("--steps", "256", "--set", "num_envs=8", "--no-report")
    with training(*quick, "--seed", "0") as first, training(*quick, "--seed", "1") as second:
        errors = [process.communicate(timeout=TIMEOUT)[1] for process in (first, second)]
    winner = Run("run").record.seed
    assert [first.returncode, second.returncode] == [winner, 1 - winner]
    assert "never overwrites" in errors[1 - winner]


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "oresund", "--help"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "typer" in imported
    # Gymnasium does load: `import oresund` registers the tasks' ids with it.
    assert not imported & {"torch", "numba", "scipy", "lxml", "rich"}
