"""An untrusted run or sweep can hold links, pipes and edited numbers."""

import os
import shutil
import zlib
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
from experiments.support import CORRIDOR, TINY, crashed

from oresund.errors import OresundError
from oresund.experiments import InexactResume, Run, resume, sweep, write_report
from oresund.experiments.runs import env_state
from oresund.experiments.runs.checkpoint import checksum, read_groups, write_checkpoint
from oresund.kernels import dtype_of
from oresund.sim.state import Episode

pytestmark = pytest.mark.skipif(os.name != "posix", reason="makes links and pipes")

LINKS = pytest.mark.parametrize("link", [os.symlink, os.link])
QUICK = {"settings": TINY, "steps": 256, "seeds": 1, "episodes": 5, "out": "sweep"}


def outside():
    paths = [path for path in Path("outside").rglob("*") if path.is_file()]
    return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in paths}


def turn_into_links(folder, link, more=()):
    """Each file becomes a link to a copy outside, and each other name one to a user's file."""
    Path("outside").mkdir()
    files = [path for path in folder.rglob("*") if path.is_file()]
    others = [folder / name for name in more]
    partials = [path.with_name(f".{path.name}.partial") for path in (*files, *others)]
    for number, path in enumerate([*files, *others, *partials]):
        target = Path("outside", str(number)).resolve()
        target.write_bytes(path.read_bytes() or b"thesis" if path.exists() else b"thesis")
        path.parent.mkdir(exist_ok=True)
        path.unlink(missing_ok=True)
        link(target, path)


@LINKS
def test_resuming_and_reporting_write_through_no_link(link):
    run = crashed()
    turn_into_links(run.folder, link, ["report-files/success.csv", "report-files/win.mp4"])
    for name in (".evaluation.json.partial", ".report.html.partial"):
        link(Path("outside/0").resolve(), run.folder / name)
    before = outside()
    assert resume(run).evaluation()
    assert (run.folder / "report.html").is_file()
    assert outside() == before


@LINKS
@pytest.mark.usefixtures("workers")
def test_a_sweep_writes_through_no_link(link):
    (run,) = sweep(CORRIDOR, {"gamma": [0.5]}, search=1, **QUICK)[0].runs
    (run.folder / "evaluation.json").unlink()
    turn_into_links(Path("sweep"), link)
    before = outside()
    assert not sweep(CORRIDOR, {"gamma": [0.5, 0.6]}, **QUICK)[1].errors
    assert outside() == before


@pytest.mark.usefixtures("workers")
@pytest.mark.parametrize("name", [".lock", ".oresund"])
def test_a_dangling_link_creates_nothing(name):
    sweep(CORRIDOR, **QUICK)
    Path("sweep", name).unlink()
    Path("sweep", name).symlink_to("../made")
    sweep(CORRIDOR, **QUICK)
    assert not Path("made").exists()


@pytest.mark.parametrize("name", ["report-files", "tensorboard"])
def test_a_runs_subfolder_that_is_a_link_is_refused(name):
    run = crashed()
    Path("outside").mkdir()
    (run.folder / name).symlink_to("../outside")
    with pytest.raises(OresundError, match=f"{name} is a link"):
        resume(run) if name == "tensorboard" else write_report(run, overwrite=True)
    assert not outside()


@pytest.mark.usefixtures("workers")
@pytest.mark.parametrize("depth", [1, 2])
def test_a_sweeps_subfolder_that_is_a_link_is_not_trained_in(depth):
    (run,) = sweep(CORRIDOR, **QUICK)[0].runs
    (run.folder / "evaluation.json").unlink()
    moved = Path(*run.folder.parts[: depth + 1])
    moved.symlink_to(Path(shutil.move(moved, "outside")).resolve())
    before, errors = outside(), []
    with suppress(OresundError):
        errors = sweep(CORRIDOR, **QUICK)[0].errors
    assert outside() == before
    assert depth == 1 or "is a link" in errors[0]


@pytest.mark.parametrize("name", ["episodes.csv", "evaluation.json", "mission.xml"])
def test_a_pipe_is_refused_and_not_waited_for(folder, name):
    (folder / name).unlink()
    os.mkfifo(folder / name)
    run = Run(folder)
    with pytest.raises(OresundError, match=f"{name} is damaged.*not a regular file"):
        run.episodes(), run.evaluation(), run.task()


def edit_worlds(folder):
    """A count that would be a wild index, under checksums that fit."""
    path = folder / "checkpoint.safetensors"
    header, groups = read_groups(path)
    packed = groups["worlds"]["heads"].numpy().tobytes()
    heads = np.frombuffer(bytearray(zlib.decompress(packed)), dtype_of(Episode))
    heads["command_count"] = -(10**9)
    edited = bytearray(zlib.compress(heads.tobytes()))
    groups["worlds"]["heads"] = torch.frombuffer(edited, dtype=torch.uint8)
    checksums = {name: checksum(group) for name, group in groups.items()}
    write_checkpoint(path, replace(header, checksums=checksums), groups)


def edit_text(name, old, new):
    return lambda folder: (folder / name).write_text((folder / name).read_text().replace(old, new))


@pytest.mark.parametrize(
    "edit",
    [
        edit_worlds,
        edit_text("mission.xml", 'z="2"', 'z="200"'),
        edit_text("run.json", '"env": {}', '"env": {"lag": 9}'),
        edit_text("run.json", '"num_envs": 8', '"num_envs": 4'),
    ],
    ids=["worlds", "mission", "options", "batch"],
)
def test_an_edited_run_resumes_with_new_episodes(edit):
    run = crashed()
    edit(run.folder)
    with pytest.warns(InexactResume, match="has been edited"):
        assert resume(run, report=False).evaluation()


def test_another_users_worlds_are_not_restored(monkeypatch):
    run = crashed()
    monkeypatch.setattr(env_state, "_key", lambda _: b"another")
    with pytest.warns(InexactResume, match="another cache"):
        resume(run, report=False)


def test_a_key_is_kept_private_and_one_cut_short_is_replaced(tmp_path):
    path = tmp_path / "key"
    path.write_bytes(b"")
    key = env_state._key(path)
    assert (len(key), path.read_bytes(), path.stat().st_mode & 0o077) == (32, key, 0)
