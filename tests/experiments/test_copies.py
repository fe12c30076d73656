"""A run and a trial are tied to the content of what they read, and open wherever they are."""

import pickle
import shutil
import sys
from pathlib import Path

import pytest
from experiments.support import CORRIDOR, TINY, train_tiny
from saving import saved_xml, write_save

from oresund.errors import OresundError
from oresund.experiments import Run, evaluate, resume, sweep
from oresund.experiments.jobs import Job
from oresund.experiments.jobs.cluster import Parcel, _install, perform_remotely
from oresund.experiments.recipe import Recipe
from oresund.experiments.report.groups import group_by_seed, open_runs
from oresund.experiments.worlds import engine_version
from oresund.mission import read_mission
from oresund.tasks.own import source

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


def test_a_save_that_changes_before_its_trial_starts_fails_the_trial(task):
    job = Job(Recipe.of(task, TINY, {"steps": 256}))
    folder = Path(job.name)
    save("stone")
    assert "has changed since this command began" in job.perform(folder)
    save("gold_block")
    assert job.perform(folder) is None


def test_a_run_that_lacks_part_of_its_save_is_refused(task):
    run = train_tiny(task)
    (run.folder / "saved-world/region/r.0.0.mca").unlink()
    with pytest.raises(OresundError, match="saved-world is damaged"):
        evaluate(run)


def test_a_trial_takes_its_save_to_a_machine_that_lacks_it(task):
    sent = pickle.dumps(Parcel.of(Job(Recipe.of(task, TINY, {"steps": 256}))))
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
    assert run.task().setting.mission.agents[0].name == "Søren"


@pytest.fixture
def paying(monkeypatch, tmp_path):
    """A task whose reward is the sum of four numbers, each from somewhere else."""
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)  # it goes by whole seconds
    files = {
        "mine.py": f"""import wages
MISSION, MAX_STEPS = {CORRIDOR.read_text()!r}, 1
BASE = int(open("base.txt").read()) + int(open(".secret").read())
def reward(before, now):
    from wages.extras import bonus
    return BASE + wages.rates.RATE + bonus.BONUS
# {tmp_path}""",
        "wages/__init__.py": "from . import rates",
        "wages/rates.py": "import numpy\nRATE = 1",
        "wages/extras/bonus.py": "BONUS = 1",
        "wages/unused.py": "1",
        "base.txt": "1",
        ".secret": "1",
    }
    Path("wages/extras").mkdir(parents=True)
    for name, text in files.items():
        Path(name).write_text(text)
    yield "mine.py"
    for name in [name for name in sys.modules if name.startswith("wages")]:
        del sys.modules[name]


@pytest.mark.usefixtures("workers")
@pytest.mark.parametrize("name", ["wages/rates.py", "wages/extras/bonus.py", "base.txt", ".secret"])
def test_a_trial_is_tied_to_the_modules_and_data_that_its_task_reads(paying, name):
    def best():
        return sweep(paying, settings=TINY, steps=64, seeds=1, episodes=2)[0]

    first = best()
    Path("wages/unused.py").write_text("2")
    assert (first.mean("return"), best().results[0].reused) == (4, True)
    Path(name).write_text(Path(name).read_text().replace("1", "2"))
    assert best().mean("return") == 5
    (run,) = first.runs
    with pytest.raises(OresundError, match=f"reads {name}, which has changed"):
        evaluate(run)
    assert not (run.folder / "inputs/.secret").exists()
    Path(".secret").write_text("1")
    shutil.copytree(run.folder / "inputs", ".", dirs_exist_ok=True)
    assert evaluate(run, episodes=2).mean_return == 4


def test_a_python_task_trains_and_opens_though_the_cache_cannot_be_written(monkeypatch, tmp_path):
    Path("file").touch()
    monkeypatch.setattr(source, "cache_folder", lambda: tmp_path / "file" / "engine")
    Path("mine.py").write_text(f"MISSION = {str(CORRIDOR)!r}  # {tmp_path}")
    run = train_tiny("mine.py")
    assert evaluate(run) == run.evaluation()
