"""Writing a run's folder as its learner trains."""

from __future__ import annotations

import platform
from contextlib import ExitStack, closing
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from oresund.experiments.config import RunConfig
from oresund.experiments.runs import storage
from oresund.experiments.runs.checkpoint import (
    STATE,
    WEIGHTS,
    WORLDS,
    Checkpoint,
    checksum,
    write_checkpoint,
)
from oresund.experiments.runs.env_state import engine_version, save_worlds, sign_worlds
from oresund.experiments.runs.folders import BEGUN_FILE
from oresund.experiments.runs.run import Record
from oresund.experiments.runs.storage import TableWriter
from oresund.experiments.runs.task_copy import write_copy
from oresund.experiments.runs.tensorboard import TensorBoardLogger
from oresund.experiments.scoring import Evaluation
from oresund.learn import Learner, Report

if TYPE_CHECKING:
    from oresund.envs import VectorEnv
    from oresund.tasks import Task

RECORDED_LIBRARIES = ("oresund", "gymnasium", "numba", "numpy", "safetensors", "torch")
UNSTARTED = Checkpoint(0, 0.0, episode_rows=0, loss_rows=0, policy={}, checksums={})


def new_record(config: RunConfig, played: Task) -> Record:
    """`played` is the task after the env options, which can widen its vocabulary."""
    from oresund.tasks.spaces import Spaces  # it loads the simulator

    spaces = Spaces.of(config.task)._replace(vocabulary=played.compiled.vocabulary)
    task, libraries = config.task, {name: version(name) for name in RECORDED_LIBRARIES}
    from_code = storage.CODE_FILE in task.files
    return Record(
        task=task.name,
        task_version=task.version,
        preset=task.preset,
        env=dict(config.env),
        from_mission=bool(task.files) and not from_code,
        from_code=from_code,
        learner=config.learner,
        settings=config.settings.to_mapping(),
        seed=int(config.seed),
        evaluation_episodes=config.episodes,
        input_digests=dict(task.input_digests),
        save_digest=task.save.digest if task.save else None,
        spaces=spaces.to_json() if task.files else None,
        started=datetime.now(UTC).isoformat(timespec="seconds"),
        versions={"python": platform.python_version(), **libraries},
    )


def begin(folder: Path, task: Task) -> None:
    """Give a claimed folder its copy of the task."""
    # These files identify a folder whose run died before its first step, so that it can be reused.
    storage.write_atomically(folder / storage.EPISODES_FILE, b"")
    (folder / BEGUN_FILE).touch()
    write_copy(task, folder)


class RunWriter:
    """The one writer of a locked folder. `saved` is the checkpoint that it holds, if any."""

    def __init__(
        self,
        folder: Path,
        config: RunConfig,
        learner: Learner,
        envs: VectorEnv,
        saved: Checkpoint = UNSTARTED,
    ) -> None:
        self.folder, self.config, self.learner, self.saved = folder, config, learner, saved
        self._envs, self.has_goal = envs, envs.task.has_goal()
        self._tensorboard: TensorBoardLogger | None = None
        self._open = ExitStack()

    def start(self, tensorboard: bool) -> None:
        """Make the folder a run. The record comes last: a folder that has one always opens."""
        self._episodes = self._table(storage.EPISODES_FILE, self.saved.episode_rows)
        self._losses = self._table(storage.LOSSES_FILE, self.saved.loss_rows)
        if self.saved is UNSTARTED:
            self.checkpoint(0.0, 0.0)
            record = new_record(self.config, self._envs.task)
            self._write(storage.RECORD_FILE, storage.to_json(record).encode())
        if tensorboard:
            logger = TensorBoardLogger(self.folder / storage.TENSORBOARD_FOLDER, self.saved.steps)
            self._tensorboard = self._open.enter_context(closing(logger))

    def log(self, report: Report, seconds: float) -> None:
        episodes, metrics = report.episodes, self.config.task.metrics
        self._episodes.append(
            {
                "step": episodes.end_steps,
                "return": episodes.returns,
                "length": episodes.lengths,
                "success": episodes.successes if self.has_goal else np.nan,
                **{name: episodes.extras.get(name, np.nan) for name in metrics},
            }
        )
        if report.losses:
            self._losses.append({"step": report.steps, "seconds": seconds, **report.losses})
        if self._tensorboard:
            self._tensorboard.log(report, metrics, self.has_goal)

    def checkpoint(self, seconds: float, processor_seconds: float) -> None:
        import torch

        # Rows must be on the disk before a checkpoint counts them.
        self._episodes.sync()
        self._losses.sync()
        learner, capacities, signed = self.learner, None, None
        groups = {WEIGHTS: learner.weights(), STATE: learner.state()}
        if 0 < learner.steps < self.config.settings.steps:  # at either end, no episode matters
            capacities, groups[WORLDS] = save_worlds(self._envs)
            signed = sign_worlds(self.config, capacities, groups[WORLDS])
        header = Checkpoint(
            steps=learner.steps,
            seconds=seconds,
            processor_seconds=processor_seconds,
            episode_rows=self._episodes.rows,
            loss_rows=self._losses.rows,
            policy=learner.description(),
            checksums={name: checksum(tensors) for name, tensors in groups.items()},
            engine=engine_version(),
            room=capacities,
            signature=signed,
            threads=torch.get_num_threads(),
        )
        write_checkpoint(self.folder / storage.CHECKPOINT_FILE, header, groups)
        self.saved = header

    def finish(self, evaluation: Evaluation) -> None:
        self._write(storage.EVALUATION_FILE, storage.to_json(evaluation).encode())
        if self._tensorboard:
            self._tensorboard.log_evaluation(evaluation, self.learner.steps)

    def close(self) -> None:
        self._open.close()

    def _table(self, name: str, rows: int) -> TableWriter:
        return self._open.enter_context(closing(TableWriter(self.folder / name, rows)))

    def _write(self, name: str, content: bytes) -> None:
        storage.write_atomically(self.folder / name, content)
