import os
import subprocess
import sys
from pathlib import Path

import pytest
from experiments.support import CORRIDOR, copy_stored

from oresund.experiments import Run, report

TRAIN = ("train", CORRIDOR, "--steps", "256", "--set", "num_envs=8", "--out", "run")


def test_train_writes_a_report_and_report_says_that_it_replaces_it(oresund):
    status, out, _ = oresund(*TRAIN)
    assert (status, f"Its report is {Path('run/report.html')}\n" in out) == (0, True)
    assert oresund("report", "run").out.startswith(f"Replaced {Path('run/report.html')}\n")


def test_the_report_can_be_left_out(oresund):
    assert oresund(*TRAIN, "--no-report").status == 0
    assert not list(Path("run").glob("report*"))


def test_several_runs_go_in_one_page_that_is_never_overwritten_unasked(oresund):
    command = ("report", copy_stored("a"), copy_stored("b", seed=2), "--out", "pages/both.html")
    assert oresund(*command).out.startswith(f"Wrote {Path('pages/both.html')}\n")
    assert "ppo (2 seeds)" in Path("pages/both.html").read_text(encoding="utf-8")
    status, _, err = oresund(*command)
    assert (status, "--overwrite" in err) == (1, True)
    assert oresund(*command, "--overwrite").out.startswith("Replaced")


@pytest.mark.parametrize(("fault", "status"), [(MemoryError, 0), (KeyboardInterrupt, 130)])
def test_a_report_that_stops_leaves_the_run_and_its_score(oresund, monkeypatch, fault, status):
    def fail(*_, **__):
        raise fault

    monkeypatch.setattr(report, "write_report", fail)
    result = oresund(*TRAIN)
    assert (result.status, "oresund report run" in result.err) == (status, True)
    assert f"{Run('run').evaluation().success_rate:.1%}" in result.out


def test_tensorboard_must_be_installed(oresund, monkeypatch):
    monkeypatch.setitem(sys.modules, "tensorboard", None)
    status, _, err = oresund(*TRAIN, "--tensorboard")
    assert (status, "pip install tensorboard" in err, os.listdir()) == (1, True, [])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("run absent", "absent is not a run"),
        ("run --out run/run.json --overwrite", "a report is an HTML file"),
        ("run --out run", "a report is an HTML file"),
    ],
)
def test_bad_input_gets_a_message_and_creates_nothing(oresund, arguments, message):
    copy_stored("run")
    before = sorted(Path().rglob("*"))
    status, _, err = oresund("report", *arguments.split())
    assert (status, message in err) == (1, True)
    assert sorted(Path().rglob("*")) == before


def test_only_making_a_report_loads_what_it_needs():
    code = "import sys, oresund.experiments; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "oresund.experiments.report" in loaded
    assert not {"torch", "matplotlib", "jinja2", "av"} & set(loaded)
