import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from pathlib import Path
from types import SimpleNamespace

import psutil
from experiments.support import CORRIDOR

from oresund.experiments import Run
from oresund.experiments.config import RunConfig
from oresund.experiments.jobs.job import STOPPED, Job
from oresund.experiments.jobs.local import SAFE_PATH, Processes

TIMEOUT = 300  # seconds: enough for a first compile on a busy machine


def test_a_process_that_grows_is_kept_so_that_an_interrupt_reaches_it(tmp_path):
    def grow(_):
        vars(sys).setdefault("ballast", b"x" * 400_000_000)
        time.sleep(1.1)  # loky looks at its memory once a second
        return os.getpid()

    with closing(Processes(1)) as processes:
        used = {processes.perform(SimpleNamespace(perform=grow), tmp_path) for _ in range(2)}
    assert len(used) == 1


def wait_until(condition):
    deadline = time.monotonic() + TIMEOUT
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_an_interrupted_run_saves_a_checkpoint_with_no_signal_from_outside(monkeypatch):
    kill = os.kill
    monkeypatch.setattr(
        os, "kill", lambda process, _: kill(process, signal.SIGKILL)
    )  # as on Windows
    job = Job(RunConfig.of(CORRIDOR, {"steps": 10**12, "num_envs": 8}, learner="q"))
    table = Path("run/episodes.csv")
    with closing(Processes(1)) as processes, ThreadPoolExecutor(1) as threads:
        outcome = threads.submit(processes.perform, job, Path("run"))
        wait_until(lambda: outcome.done() or (table.exists() and table.read_text().count("\n") > 1))
        processes.interrupt()
        assert outcome.result() == STOPPED
    assert Run("run").checkpoint().steps > 0


PARENT = """
import os, pathlib, time, types
from oresund.experiments.jobs.local import Processes

def ask(job):
    return processes.perform(types.SimpleNamespace(perform=job), pathlib.Path())

processes = Processes(1)
worker = ask(lambda _: os.getpid())
if not (fork := os.fork()):
    time.sleep(600)
print(worker, fork, flush=True)
ask(lambda _: time.sleep(600))
"""


def test_an_orphan_ends_though_its_parents_id_stays_and_a_fork_lives_on():
    Path("site").mkdir()
    Path("site/sitecustomize.py").write_text(  # as on Windows
        "import os; parent = os.getppid(); os.getppid = lambda: parent"
    )
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(["site", *sys.path])}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([sys.executable, "-c", PARENT], env=environment, **pipes) as parent:
        worker, fork = (psutil.Process(int(each)) for each in parent.stdout.readline().split())
        parent.kill()
    try:
        wait_until(lambda: has_ended(worker))
    finally:
        for each in (worker, fork):
            with suppress(psutil.NoSuchProcess):
                each.kill()


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def plant(*modules):
    for name in modules:
        Path(f"{name}.py").write_text(f"open('ran-{name}', 'w').close()")


SCRIPT = """
import os, oresund
ranking = oresund.sweep(
    "task.py", {}, learner="ppo", steps=64, seeds=1, workers=1, episodes=2, out="sweep",
    settings={"num_envs": 8, "rollout_steps": 8, "batch_size": 64},
)
print(len(ranking[0].runs), ranking[0].errors, os.environ.get("PYTHONSAFEPATH"))
"""


def test_a_scripts_sweep_finds_its_helpers_and_runs_nothing_from_the_working_folder():
    Path("project").mkdir()
    Path("project/script.py").write_text(SCRIPT)
    Path("project/helper.py").write_text("def reward(before, now): return now.reward")
    Path("task.py").write_text(f"from helper import reward\nMISSION = {str(CORRIDOR)!r}")
    plant("random", "signal", "loky", "multiprocessing", "msvcrt", "helper")
    result = subprocess.run([sys.executable, "project/script.py"], capture_output=True, text=True)
    assert list(Path().glob("ran-*")) == []
    assert result.stdout == "1 [] None\n", result.stderr


def test_a_program_that_a_job_starts_has_its_usual_path(tmp_path):
    job = SimpleNamespace(perform=lambda _: os.environ.get(SAFE_PATH))
    with closing(Processes(1)) as processes:
        assert processes.perform(job, tmp_path) is None


def test_python_dash_m_takes_no_library_from_the_working_folder():
    plant("random", "typer", "lxml", "numba")
    subprocess.run([sys.executable, "-m", "oresund", "check", CORRIDOR], check=True)
    assert list(Path().glob("ran-*")) == []
