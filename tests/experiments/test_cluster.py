"""Sweeps on a real Ray cluster. They need the `ray` extra, and about a minute."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from experiments.support import ISLAND, read_csv
from saving import saved_xml, write_save

from oresund.experiments import Run, evaluate

pytestmark = pytest.mark.skipif(
    not find_spec("ray") or sys.platform != "linux", reason='needs Linux, and pip install ".[ray]"'
)

HEAD, SECOND = "127.0.0.2", "127.0.0.3"  # Ray swaps 127.0.0.1 for an outside address
TIMEOUT = 600  # seconds
MAY_JOIN = {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "1"}  # Linux's default
SWEEP = "sweep island.py --vary gamma=0.9,0.99 --seeds 3 --steps 3e5 --no-report --out sweep"


def wait_until(condition):
    deadline = time.monotonic() + TIMEOUT
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)


def free_port():
    with socket.create_server((HEAD, 0)) as server:
        return server.getsockname()[1]


def kill(node):
    """The node and every process that it has started, with no warning."""
    import psutil  # Ray brings it

    with suppress(psutil.NoSuchProcess):
        for process in [psutil.Process(node.pid), *psutil.Process(node.pid).children(True)]:
            with suppress(psutil.NoSuchProcess):
                process.send_signal(signal.SIGKILL)


@contextmanager
def node(name, env, *options):
    """It works in a folder of its own, which is also where it keeps its runs as they train."""
    folder = Path(name).resolve()
    folder.mkdir()
    start = [sys.executable, "-m", "ray.scripts.scripts", "start", "--block", "--num-cpus=1"]
    command = [*start, "--object-store-memory=200000000", *options]
    env = env | {"TMPDIR": str(folder), "PYTHONUNBUFFERED": "1"}
    with (folder / "log").open("w") as log:
        process = subprocess.Popen(command, cwd=folder, env=env, stdout=log, stderr=log)
    try:
        wait_until(lambda: process.poll() or "started" in (folder / "log").read_text())
        assert process.poll() is None, (folder / "log").read_text()
        yield process
    finally:
        kill(process)
        process.wait()


def training_on(name):
    return {path.parent.name for path in Path(name).glob("oresund-*/*/run.json")}


def test_a_node_killed_in_the_middle_of_a_job_loses_nothing(offline_ray):
    import ray  # noqa: F401 (it makes psutil importable)

    shutil.copy(ISLAND, ".")
    port, env = free_port(), offline_ray
    address = f"{HEAD}:{port}"
    with ExitStack() as stack:
        sockets = stack.enter_context(TemporaryDirectory())  # their paths must be short
        head = "--head", f"--port={port}", "--include-dashboard=false", f"--temp-dir={sockets}"
        stack.enter_context(node("head", env, *head, f"--node-ip-address={HEAD}"))
        joining = f"--address={address}", f"--node-ip-address={SECOND}"
        second = stack.enter_context(node("second", env | MAY_JOIN, *joining))
        command = [sys.executable, "-m", "oresund", *SWEEP.split(), "--ray", address]
        driver = subprocess.Popen(command, env=env, stderr=subprocess.PIPE, text=True)
        stack.callback(driver.kill)
        wait_until(lambda: driver.poll() is not None or training_on("second"))
        kill(second)
        victims = training_on("second")
        os.remove("island.py")  # no node may need it
        _, log = driver.communicate(timeout=TIMEOUT)
    print(log)
    assert driver.returncode == 0
    runs = [Run(folder) for folder in Path("sweep/runs").iterdir()]
    done = sorted((run.record.settings["gamma"], run.record.seed) for run in runs)
    assert done == [(gamma, seed) for gamma in (0.9, 0.99) for seed in range(3)]
    assert len(victims) == 1
    assert victims < {run.folder.name for run in runs if run.evaluation() and run.policy()}
    assert all(log.count(f"{run.folder.name}: success") == 1 for run in runs)
    assert [row["finished"] for row in read_csv(Path("sweep/ranking.csv").read_bytes())] == [
        "3"
    ] * 2


def test_a_job_comes_back_with_its_save_and_imports_nothing_from_the_working_folder(offline_ray):
    write_save(Path("yard"), {(0, 3, 0): "gold_block"})
    handlers = """<DiscreteMovementCommands/><AgentQuitFromTimeUp timeLimitMs="500"/>
      <AgentQuitFromTouchingBlockType><Block type="gold_block"/></AgentQuitFromTouchingBlockType>"""
    Path("mine.xml").write_text(saved_xml("yard", handlers))
    Path("safetensors.py").write_text("raise SystemExit('the working folder was imported from')")
    port = free_port()
    with TemporaryDirectory() as sockets:
        head = "--head", f"--port={port}", "--include-dashboard=false", f"--temp-dir={sockets}"
        with node("head", offline_ray, *head):
            sweep = "sweep mine.xml --learner q --seeds 1 --steps 2000 --no-report --out sweep"
            command = [
                sys.executable,
                "-m",
                "oresund",
                *sweep.split(),
                "--ray",
                f"127.0.0.1:{port}",
            ]
            subprocess.run(command, env=offline_ray, check=True, timeout=TIMEOUT)
    shutil.rmtree("yard")
    (run,) = Path("sweep/runs").iterdir()
    assert evaluate(run) == Run(run).evaluation()
    assert evaluate(run, policy="random").success_rate > 0
