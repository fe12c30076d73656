"""From a recording to a clone's run, and on with PPO."""

import os
import shutil
import signal
from functools import partial
from pathlib import Path

import pytest
from learn.toys import same

import oresund
from oresund import OresundError
from oresund.experiments import Interrupted
from oresund.experiments.config import RunConfig
from oresund.experiments.jobs.job import Job
from oresund.experiments.report.groups import group_by_seed, open_runs
from oresund.experiments.runs.checkpoint import WEIGHTS, read_group
from oresund.learn.cloning.settings import SHARED_WITH_PPO, CloningSettings

SHORT = {"max_steps": 5}


@pytest.fixture(autouse=True)
def _in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def clone(out, task="pacman:map1", **options):
    settings = {"demonstrations": "games", **options.pop("settings", {})}
    return oresund.train(task, learner="bc", settings=settings, out=out, report=False, **options)


def weights(run):
    return read_group(Path(run, "checkpoint.safetensors"), WEIGHTS)[1]


def test_a_clone_plays_nearly_as_well_as_the_script_and_ppo_goes_on_from_it():
    oresund.record("pacman:map1", "games", episodes=200)
    run = clone("clone", steps=300_000)
    script = oresund.evaluate("pacman:map1", policy="scripted").success_rate
    assert run.evaluation().success_rate > script - 0.05
    further = oresund.train("pacman:map1", init=run, steps=1, out="ppo", report=False)
    assert further.record.learner == "ppo"
    assert further.evaluation().success_rate > 0.5


@pytest.mark.parametrize("env", [{}, {"pixels": "32x32"}])
@pytest.mark.parametrize("task", ["pacman:map1", "pacman:empty", "arena", "stealth"])
def test_a_clone_has_the_network_of_the_tasks_ppo(task, env):
    cloning, ppo = (RunConfig.of(task, learner=name, env=env).settings for name in ("bc", "ppo"))
    for name in SHARED_WITH_PPO:
        assert getattr(cloning, name) == getattr(ppo, name)


def test_a_stopped_run_resumes_exactly_from_any_folder_unless_the_recording_changed(monkeypatch):
    def stop(progress):
        if progress.steps:
            os.kill(os.getpid(), signal.SIGINT)

    oresund.record("pacman:map1", "games", env=SHORT, episodes=3)
    options = {"steps": 2048, "env": SHORT, "settings": {"batch_size": 16}}
    whole = weights(clone("whole", **options))
    with pytest.raises(Interrupted):
        clone("stopped", on_progress=stop, **options)
    shutil.move("games", "kept")
    with pytest.raises(OresundError, match="no such folder"):
        oresund.resume("stopped")
    oresund.record("pacman:map1", "games", env=SHORT, episodes=3, policy="random")
    with pytest.raises(OresundError, match="has changed since"):
        oresund.resume("stopped")
    shutil.rmtree("games")
    shutil.move("kept", "games")
    monkeypatch.chdir("whole")
    assert same(weights(oresund.resume("../stopped", report=False)), whole)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"task": "arena"}, "Train as it was recorded: on pacman:map1"),
        ({"env": {"pixels": "32x32"}}, "For its observations"),
        ({"env": {"ticks_per_step": 2}}, "For its ticks_per_step it has 6, and the env has 2"),
        ({"settings": {"demonstrations": []}}, "name its folder with the setting demonstrations"),
        ({"settings": {"demonstrations": 7}}, "demonstrations must be text"),
        ({"curriculum": {"parameters": {"x": [1]}}}, "bc learns only from its recording"),
    ],
)
def test_a_recording_that_does_not_fit_is_refused_before_a_run_is_made(options, message):
    oresund.record("pacman:map1", "games", env=SHORT, episodes=1)
    with pytest.raises(OresundError, match=message):
        clone("run", **options)
    assert os.listdir() == ["games"]


def test_a_sweep_and_a_report_know_a_recording_by_its_contents(workers):
    def trial(folder):
        options = {"learner": "bc", "steps": 256, "env": SHORT, "seeds": 1, "episodes": 2}
        return oresund.sweep("pacman:map1", {"demonstrations": [folder]}, **options)[0].runs[0]

    with pytest.raises(OresundError, match="no such folder"):
        trial("games")
    assert os.listdir() == []
    first = trial(oresund.record("pacman:map1", "games", env=SHORT, episodes=2))
    assert "Recording(" not in Path("sweeps/pacman-map1/ranking.csv").read_text()
    shutil.move("games", "moved")
    assert trial("moved").folder == first.folder
    oresund.record("pacman:map1", "games", env=SHORT, episodes=2, policy="random")
    assert len(group_by_seed(open_runs([first, trial("games")]))) == len(workers.performed) == 2


def test_a_trial_refuses_a_recording_that_was_replaced_while_it_waited():
    oresund.record("pacman:map1", "games", env=SHORT, episodes=2)
    job = Job(RunConfig.of("pacman:map1", {"demonstrations": "games"}, learner="bc", env=SHORT))
    shutil.rmtree("games")
    oresund.record("pacman:map1", "games", env=SHORT, episodes=2, policy="random")
    assert "has changed since the sweep began" in job.perform(Path("trial"))
    assert not Path("trial").exists()


def test_a_recording_can_be_named_from_the_home_folder(monkeypatch, tmp_path):
    for name in "HOME", "USERPROFILE":
        monkeypatch.setenv(name, str(tmp_path))
    settings = CloningSettings(demonstrations="~/games")
    assert settings.with_absolute_paths().folders == (str(tmp_path / "games"),)


def test_demonstrations_for_another_learner_name_the_right_one():
    with pytest.raises(OresundError, match="--learner bc"):
        oresund.train("pacman:map1", settings={"demonstrations": "games"})


@pytest.mark.parametrize("call", [oresund.evaluate, partial(oresund.record, out="games")])
def test_what_is_no_policy_is_refused(call):
    with pytest.raises(OresundError, match="policy must be"):
        call("pacman:map1", policy=3)
    assert os.listdir() == []
