"""A run and a job are tied to the content of what they read, and open wherever they are."""

import pickle
import shutil
import sys
from contextlib import chdir
from pathlib import Path
from zipfile import ZipFile

import pytest
from experiments.support import CORRIDOR, TINY, train_tiny
from saving import saved_xml, write_save

from oresund.envs import check_mission
from oresund.errors import OresundError
from oresund.experiments import Run, evaluate, resume, sweep
from oresund.experiments.config import RunConfig
from oresund.experiments.jobs import Job
from oresund.experiments.jobs.cluster import PackedJob, _install, perform_remotely
from oresund.experiments.report.groups import group_by_seed, open_runs
from oresund.experiments.runs.env_state import engine_version
from oresund.mission import read_mission
from oresund.tasks.custom import source
from oresund.tasks.custom.inputs import forget_packages

pytestmark = pytest.mark.filterwarnings("error::oresund.experiments.InexactResume")

HANDLERS = """<DiscreteMovementCommands><ModifierList type="allow-list"><command>movesouth</command>
  </ModifierList></DiscreteMovementCommands><AgentQuitFromTimeUp timeLimitMs="500"/>
  <AgentQuitFromTouchingBlockType><Block type="gold_block"/></AgentQuitFromTouchingBlockType>"""


def save(goal):
    write_save(Path("project/yard"), {(0, 3, 2): goal})


@pytest.fixture(params=["mine.xml", "mine.py"])
def task(request):
    save("gold_block")
    Path("project/mine.xml").write_text(saved_xml("yard", HANDLERS))
    Path("project/mine.py").write_text("MISSION = 'mine.xml'")
    return Path("project", request.param)


def test_a_run_plays_its_own_save_after_the_first_is_edited_or_gone_and_it_has_moved(task):
    first = train_tiny(task, out="project/run")
    save("stone")
    second = train_tiny(task, out="second")
    assert (evaluate(first, episodes=5).success_rate, second.evaluation().success_rate) == (1, 0)
    assert len(group_by_seed(open_runs([first, second]))) == 2
    shutil.move("project/run", "elsewhere")
    shutil.rmtree("project")
    assert evaluate("elsewhere", episodes=5).success_rate == 1
    assert str(Path.cwd()) not in Path("elsewhere/mission.xml").read_text()


@pytest.mark.usefixtures("workers")
def test_a_sweep_trains_again_when_the_save_changes_and_not_when_it_moves(task):
    def result(task):
        options = {"settings": TINY, "steps": 256, "seeds": 1, "episodes": 5}
        (only,) = sweep(task, out=task.with_name("sweep"), **options)[0].results
        return only.evaluation.success_rate, only.reused

    assert result(task) == (1, False)
    save("stone")
    assert result(task) == (0, False)
    shutil.move("project", "renamed")
    assert result(Path("renamed", task.name)) == (0, True)


def test_training_reads_the_runs_copy_and_resumes_exactly_without_the_first(task):
    def lose_save_and_stop(progress):
        shutil.rmtree("project/yard", ignore_errors=True)
        if progress.steps > 200:
            raise InterruptedError

    whole = train_tiny(task)
    with pytest.raises(InterruptedError):
        train_tiny(task, out="cut", on_progress=lose_save_and_stop, checkpoint_seconds=0)
    assert resume("cut", report=False).checkpoint().checksums == whole.checkpoint().checksums


def test_a_save_that_changes_before_its_job_starts_fails_the_job(task):
    job = Job(RunConfig.of(task, TINY, {"steps": 256}))
    folder = Path(job.name)
    shutil.copytree("project/yard", "backup")
    save("stone")
    assert "has changed since this command began" in job.perform(folder)
    shutil.copytree("backup", "project/yard", dirs_exist_ok=True)
    assert job.perform(folder) is None


def test_a_run_that_lacks_part_of_its_save_is_refused(task):
    run = train_tiny(task)
    (run.folder / "saved-world/region/r.0.0.mca").unlink()
    with pytest.raises(OresundError, match="saved-world is damaged"):
        evaluate(run)


def test_a_job_takes_its_save_to_a_machine_that_lacks_it(task):
    sent = pickle.dumps(PackedJob.of(Job(RunConfig.of(task, TINY, {"steps": 256}))))
    shutil.rmtree("project")
    _install(perform_remotely(pickle.loads(sent), engine_version()), Path("back"))
    assert Run("back").record.task == task.name
    assert evaluate("back", episodes=5).success_rate == 1


@pytest.mark.parametrize("encoding", ["utf-16", "ISO-8859-1", "us-ascii"])
def test_inline_xml_is_text_whatever_encoding_it_declares(encoding):
    text = CORRIDOR.read_text().replace("UTF-8", encoding).replace("Walker", "Søren")
    Path("mine.py").write_text(f"MISSION = {text!r}", "utf-8")
    run = train_tiny("mine.py")
    assert evaluate(run) == run.evaluation()
    assert read_mission(run.folder / "mission.xml").agents[0].name == "Søren"
    (run.folder / "mission.xml").write_text(text, "utf-8")  # as format 1 has it
    assert run.task().compiled.mission.agents[0].name == "Søren"


EARLY = """import importlib, pathlib, runpy, wages
PAY = sum(int(path.read_text()) for path in pathlib.Path("data").glob("*")) + wages.rates.RATE
PAY += importlib.import_module("dynamic").PAY + runpy.run_path("script.py")["PAY"]
def reward(before, now):
    return PAY
"""
LATE = """def reward(before, now):
    from wages.extras import bonus
    return bonus.PAY + int(open("data/a.txt").read()) + int(open(".secret").read()) + 2
"""
FILES = {
    "wages/__init__.py": "from . import rates",
    "wages/rates.py": "import numpy\nRATE = 1 + int(open('rate.txt').read())",
    "wages/extras/bonus.py": "PAY = 1",
    **dict.fromkeys(("dynamic.py", "script.py", "wages/unused.py"), "PAY = 1"),
    **dict.fromkeys(("data/a.txt", "rate.txt", ".secret"), "1"),
}


@pytest.fixture
def paying(monkeypatch, tmp_path, workers):
    """Writes a task that pays 5, gathered from many files, and gives a function that sweeps it."""
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)  # .pyc timestamps are whole seconds
    for name, text in FILES.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)

    def best(code):
        Path("mine.py").write_text(f"MISSION, MAX_STEPS = {str(CORRIDOR)!r}, 1\n{code}#{tmp_path}")
        return sweep("mine.py", settings=TINY, steps=64, seeds=1, episodes=2)[0]

    yield best
    forget_packages({"wages", "dynamic"})


def raise_pay(name):
    Path(name).write_text(Path(name).read_text().replace("1", "2"))


@pytest.mark.parametrize(
    "name", ["wages/rates.py", "rate.txt", "data/a.txt", "dynamic.py", "script.py"]
)
def test_a_run_keeps_what_its_task_reads_as_it_loads(paying, name):
    first = paying(EARLY)
    raise_pay("wages/unused.py")
    assert (first.mean("return"), paying(EARLY).results[0].reused) == (5, True)
    raise_pay(name)
    assert paying(EARLY).mean("return") == 6
    raise_pay("wages/rates.py" if name != "wages/rates.py" else "rate.txt")
    assert paying(EARLY + "# edited too\n").mean("return") == 7
    Path("elsewhere").mkdir()
    shutil.move(first.runs[0].folder, "elsewhere/run")
    with chdir("elsewhere"):
        assert evaluate("run", episodes=2).mean_return == 5
        assert not list(Path("run").rglob("__pycache__"))


@pytest.mark.parametrize("name", ["wages/extras/bonus.py", "data/a.txt", ".secret"])
def test_a_run_is_refused_while_what_its_functions_read_is_changed(paying, name):
    (run,) = paying(LATE).runs
    raise_pay(name)
    assert paying(LATE).mean("return") == 6
    with pytest.raises(OresundError, match=f"has changed since it was trained: {name}"):
        evaluate(run)
    assert not (run.folder / "inputs/.secret").exists()
    Path(name).write_text(FILES[name])
    assert evaluate(run, episodes=2).mean_return == 5


def test_untrusted_inputs_are_not_run_until_they_are_trusted(paying):
    (run,) = paying(EARLY).runs
    (run.folder / "inputs/dynamic.py").write_text(f"PAY = 1  # {run.folder.resolve()}")
    with pytest.raises(OresundError, match=r"not run here before. Read .* and all in .*inputs"):
        evaluate(run)
    check_mission(run.folder / "task.py")
    assert not source.is_trusted((run.folder / "inputs/dynamic.py").read_bytes())  # as a task
    with pytest.raises(OresundError, match=r"has changed since it was trained: dynamic\.py"):
        evaluate(run)


def test_a_task_may_import_from_a_zip(monkeypatch):
    with ZipFile("lib.zip", "w") as archive:
        archive.writestr("zipped_rates.py", "STEPS = 1")
    monkeypatch.syspath_prepend(Path("lib.zip").resolve())
    code = f"from zipped_rates import STEPS as MAX_STEPS\nMISSION = {str(CORRIDOR)!r}"
    Path("mine.py").write_text(code)
    assert train_tiny("mine.py").evaluation().mean_steps == 1


def test_a_folder_of_the_users_own_inputs_is_not_taken_for_a_dead_runs():
    Path("mine/inputs").mkdir(parents=True)
    Path("mine/episodes.csv").touch()
    with pytest.raises(OresundError, match="already exists"):
        train_tiny(out="mine")


def test_a_python_task_trains_and_opens_though_the_cache_cannot_be_written(monkeypatch, tmp_path):
    Path("file").touch()
    monkeypatch.setattr(source, "cache_folder", lambda: tmp_path / "file" / "engine")
    Path("mine.py").write_text(f"MISSION = {str(CORRIDOR)!r}  # {tmp_path}")
    run = train_tiny("mine.py")
    assert evaluate(run) == run.evaluation()
    source._trusted.clear()  # as in the next process
    with pytest.raises(OresundError, match=r"read-only\. First set ORESUND_CACHE_DIR"):
        evaluate(run)
