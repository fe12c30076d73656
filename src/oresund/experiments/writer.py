"""Writing a run's folder as its learner trains."""

import platform
from dataclasses import replace
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path

import numpy as np

from oresund.experiments import storage
from oresund.experiments.checkpoint import STATE, WEIGHTS, Checkpoint, checksum, write_checkpoint
from oresund.experiments.env_options import EnvOptions
from oresund.experiments.run import Record
from oresund.experiments.scoring import Evaluation
from oresund.experiments.tables import TableWriter
from oresund.experiments.tensorboard import Board
from oresund.learn import Learner, Report, Settings
from oresund.mission import FileWorldGenerator, Mission, write_mission
from oresund.tasks import Task

RECORDED_LIBRARIES = ("oresund", "gymnasium", "numba", "numpy", "safetensors", "torch")


def new_record(task: Task, env: EnvOptions, learner: str, settings: Settings, seed: int) -> Record:
    libraries = {name: version(name) for name in RECORDED_LIBRARIES}
    return Record(
        task=task.name,
        task_version=task.version,
        preset=task.preset,
        env=dict(env),
        from_mission=task.mission_file is not None,
        learner=learner,
        settings=settings.to_mapping(),
        seed=int(seed),
        started=datetime.now(UTC).isoformat(timespec="seconds"),
        versions={"python": platform.python_version(), **libraries},
    )


class RunWriter:
    """The one writer of a folder that has been claimed for a run."""

    def __init__(self, folder: Path, task: Task, learner: Learner, tensorboard: bool) -> None:
        self.folder = folder
        self._task = task
        self._learner = learner
        self._episodes = TableWriter(folder / storage.EPISODES_FILE)
        self._losses = TableWriter(folder / storage.LOSSES_FILE)
        self._board = Board(folder / storage.TENSORBOARD_FOLDER) if tensorboard else None

    def start(self, record: Record) -> None:
        """Make the folder a run. The record comes last: a folder that has one always opens."""
        if self._task.mission_file is not None:
            self._write(
                storage.MISSION_FILE, _portable(self._task.setting.mission, self._task.mission_file)
            )
        self.checkpoint(seconds=0.0)
        self._write(storage.RECORD_FILE, storage.to_json(record).encode())

    def log(self, report: Report, seconds: float) -> None:
        episodes = report.episodes
        self._episodes.append(
            {
                "step": episodes.end_steps,
                "return": episodes.returns,
                "length": episodes.lengths,
                "success": episodes.successes,
                **{name: episodes.extras.get(name, np.nan) for name in self._task.metrics},
            }
        )
        if report.losses:
            self._losses.append({"step": report.steps, "seconds": seconds, **report.losses})
        if self._board:
            self._board.log(report, self._task.metrics)

    def checkpoint(self, seconds: float) -> None:
        # Rows must be on the disk before a checkpoint counts them.
        self._episodes.sync()
        self._losses.sync()
        groups = {WEIGHTS: self._learner.weights(), STATE: self._learner.state()}
        header = Checkpoint(
            steps=self._learner.steps,
            seconds=seconds,
            episode_rows=self._episodes.rows,
            loss_rows=self._losses.rows,
            policy=self._learner.description(),
            checksums={name: checksum(tensors) for name, tensors in groups.items()},
        )
        write_checkpoint(self.folder / storage.CHECKPOINT_FILE, header, groups)

    def finish(self, evaluation: Evaluation) -> None:
        self._write(storage.EVALUATION_FILE, storage.to_json(evaluation).encode())
        if self._board:
            self._board.log_evaluation(evaluation, self._learner.steps)

    def close(self) -> None:
        self._episodes.close()
        self._losses.close()
        if self._board:
            self._board.close()

    def _write(self, name: str, content: bytes) -> None:
        storage.write_atomically(self.folder / name, content)


def _portable(mission: Mission, path: Path) -> bytes:
    """A mission's file, with the full path of any saved world, so that its copy finds that too."""
    server, generator = mission.server, mission.server.handlers.generator
    if not isinstance(generator, FileWorldGenerator):
        return path.read_bytes()
    from oresund.sim.saves import find_save

    handlers = replace(server.handlers, generator=replace(generator, src=str(find_save(mission))))
    return write_mission(replace(mission, server=replace(server, handlers=handlers))).encode()
