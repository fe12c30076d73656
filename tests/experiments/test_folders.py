from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import pytest

from oresund.errors import OresundError
from oresund.experiments.runs import folders


@pytest.fixture
def hold():
    """Enters a claim, and keeps it until the test ends."""
    with ExitStack() as stack:
        yield stack.enter_context


def test_fresh_folders_are_numbered_and_step_over_whatever_is_there(hold):
    assert hold(folders.claim_fresh("pacman:map1 ppo")) == Path("runs/pacman-map1-ppo-1")
    Path("runs/pacman-map1-ppo-2").write_text("a file")
    assert hold(folders.claim_fresh("pacman:map1 ppo")) == Path("runs/pacman-map1-ppo-3")


def test_a_label_cannot_lead_out_of_the_runs_folder(hold):
    assert hold(folders.claim_fresh("../[my] maze/" + "x" * 500)).parent == Path("runs")


def test_an_empty_folder_can_be_claimed_once(tmp_path, hold):
    assert hold(folders.claim(tmp_path)) == tmp_path
    with pytest.raises(OresundError, match="never overwrites"):
        hold(folders.claim(tmp_path))


def test_a_folder_with_only_the_users_mission_in_it_is_not_free(tmp_path, hold):
    (tmp_path / "mission.xml").write_text("mine")
    with pytest.raises(OresundError, match="never overwrites"):
        hold(folders.claim(tmp_path))
    assert [path.name for path in tmp_path.iterdir()] == ["mission.xml"]


def test_of_processes_that_all_saw_a_folder_free_only_one_gets_it(monkeypatch, hold):
    monkeypatch.setattr(folders, "_is_free", lambda _folder: True)
    with ThreadPoolExecutor(8) as pool:
        attempts = [pool.submit(hold, folders.claim(Path("run"))) for _ in range(8)]
        fresh = set(pool.map(hold, map(folders.claim_fresh, ["task"] * 8)))
    assert sum(attempt.exception() is None for attempt in attempts) == 1
    assert len(fresh) == 8
