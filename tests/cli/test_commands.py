import json
import os
import shlex
import shutil
from importlib.metadata import version
from pathlib import Path

import pytest
from experiments.support import CORRIDOR, STORED_RUN

from oresund.envs import export_episode
from oresund.experiments import Run
from oresund.mission import read_mission

QUICK = ("--steps", "256", "--set", "num_envs=8", "--no-report")


def test_version(oresund):
    assert oresund("--version") == (0, f"oresund {version('oresund')}\n", "")


def test_tasks_lists_variants_presets_and_learners(oresund):
    status, out, _ = oresund("tasks")
    assert status == 0
    for word in (
        "pacman",
        "map1, map2, empty, empty2, ring, ring-continuous (default: map1)",
        "original",
        "ppo",
    ):
        assert word in out


def test_train_reports_and_its_suggestions_work(oresund):
    folder = "[bold]my [/run] 1"
    Path("quick.toml").write_text("gamma = 0.5\nepochs = 1\n[network]\nactivation = 'tanh'\n")
    changes = ("--config", "quick.toml", "--set", "gamma=0.75", "--set", "network.hidden=[4]")
    status, out, err = oresund("train", "pacman", *QUICK, *changes, "--seed", 3, "--out", folder)
    assert status == 0
    assert f"Training for 256 steps, into {folder}\n" in err
    assert f"saved in {folder}\n" in out
    run = Run(folder)
    settings = run.record.settings
    assert (run.record.seed, settings["gamma"], settings["epochs"]) == (3, 0.75, 1)
    assert (settings["network"]["hidden"], settings["network"]["activation"]) == ([4], "tanh")
    assert f"{run.evaluation().success_rate:.1%} (95% interval" in out
    assert "published, while exploring: 48%" in out
    for line in out.partition("Try next:\n")[2].split("\n", 1):
        assert oresund(*shlex.split(line, comments=True)[1:], "--episodes", 2).status == 0


def test_eval_prints_json_alone(oresund):
    status, out, _ = oresund("eval", STORED_RUN, "--episodes", 3, "--seed", 5, "--json")
    result = json.loads(out)
    assert (status, result["episodes"], result["seed"], len(result["ci95"])) == (0, 3, 5, 2)
    assert {"success_rate", "mean_return", "mean_steps"} < set(result)


def test_a_warning_is_a_plain_note_given_once(oresund):
    endless = CORRIDOR.read_text().replace('<ServerQuitFromTimeUp timeLimitMs="1000"/>', "")
    Path("endless.xml").write_text(endless.replace("<command>movenorth</command>", ""))
    status, _, err = oresund("train", "endless.xml", *QUICK)
    assert (status, err.count("no time limit")) == (0, 1)
    assert "Note: endless.xml: there is no time limit" in err
    assert ".py" not in err


def test_env_options_reach_training_and_evaluation(oresund):
    options = ("--env", "max_steps=1", "--env", 'commands=["movesouth 1", "movenorth 1"]')
    assert oresund("train", CORRIDOR, *QUICK, *options, "--out", "run").status == 0
    assert json.loads(oresund("eval", "run", "--json").out)["mean_steps"] == 1
    _, out, _ = oresund("eval", "run", "--env", "max_steps=3", "--env", "commands=null")
    assert out.startswith("ppo on corridor.xml (default, max_steps=3), 1,000 episodes:")


def test_eval_scores_a_baseline(oresund):
    options = ("--policy", "random", "--preset", "original", "--episodes", 4)
    status, out, _ = oresund("eval", "pacman:map2", *options)
    assert status == 0
    assert out.startswith("random on pacman:map2 (original), 4 episodes:")
    assert "mean diamonds" in out


def test_check_gives_a_verdict_on_every_file(oresund):
    shutil.copy(CORRIDOR, "[good].xml")
    Path("bad.xml").write_text(CORRIDOR.read_text().replace("gold_block", "gold_blok"))
    assert oresund("check", "[good].xml").status == 0
    status, out, _ = oresund("check", "bad.xml", "absent.xml", "[good].xml")
    assert status == 1
    verdicts = [line for line in out.splitlines() if not line.startswith(" ")]
    assert verdicts == ["bad.xml: does not run", "absent.xml: does not run", "[good].xml: runs"]
    assert "'gold_block'" in out


def test_export_writes_the_episode_and_never_overwrites(oresund):
    assert oresund("export", "pacman:empty", "--seed", 4, "--out", "maze.xml").status == 0
    assert read_mission(Path("maze.xml")) == export_episode("pacman:empty", seed=4)
    assert oresund("check", "maze.xml").status == 0
    status, _, err = oresund("export", "pacman", "--out", "maze.xml")
    assert (status, "already exists" in err) == (1, True)
    assert oresund("export", "pacman:empty", "--seed", 4).out == Path("maze.xml").read_text()


def test_plain_asks_for_no_extensions(oresund, monkeypatch):
    monkeypatch.setattr("oresund.mission.write_mission", lambda _, extensions: str(extensions))
    assert oresund("export", "pacman").out == "True"
    assert oresund("export", "pacman", "--plain").out == "False"


@pytest.mark.parametrize(
    ("command", "status", "message"),
    [
        ("trian pacman", 2, "Did you mean 'train'? Choose from: tasks, train, eval"),
        ("--verbose", 2, "Choose from: --version"),
        ("train pacman --stesp 1", 2, "Did you mean '--steps'? Choose from: --learner"),
        ("train pacman --seed", 2, "--seed"),
        ("train [/pacmen]", 1, "[/pacmen]"),
        ("train pacman:map9", 1, "map2"),
        ("train pacman --preset best", 1, "original"),
        ("train pacman --learner a3c", 1, "Choose from: ppo"),
        ("train pacman --steps many", 1, "steps must be a whole number"),
        ("train pacman --set learning_rat=1", 1, "Did you mean 'learning_rate'?"),
        ("train pacman --set gamma=2", 1, "at most 1"),
        ("train pacman --config absent.toml", 1, "absent.toml: No such file"),
        (f"train pacman --out {os.devnull}/run --set num_envs=1", 1, "Not a directory"),
        ("eval runs/absent", 1, "runs/absent is not a run"),
        ("eval pacman --policy best", 1, "Choose from: random, scripted"),
        ("export pacman --out absent/maze.xml", 1, "absent/maze.xml: No such file"),
    ],
)
def test_bad_input_gets_a_message_and_creates_nothing(oresund, command, status, message):
    result = oresund(*command.split())
    assert (result.status, result.out) == (status, "")
    assert message in result.err
    assert os.listdir() == []
