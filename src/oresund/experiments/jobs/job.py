"""One piece of work: a run to train or a baseline to score, into a folder of its own."""

import json
import warnings
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from pathlib import Path

from oresund.errors import OresundError
from oresund.experiments.config import RunConfig
from oresund.experiments.evaluation import EvalSpec, evaluate_baseline
from oresund.experiments.runs import storage
from oresund.experiments.runs.folders import slug
from oresund.experiments.runs.run import Run, is_run
from oresund.experiments.scoring import Evaluation
from oresund.experiments.training import RunOptions, resume, start

DIGEST_LENGTH = 8  # hexadecimal digits
# Runs that share a machine are fastest with a core each, and then their results do not depend
# on how many run at once.
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "MKL_NUM_THREADS", "NUMBA_NUM_THREADS"), "1")
STOPPED = "it was stopped."


@dataclass(frozen=True)
class Baseline:
    """A policy that needs no training, and the episodes to score it on."""

    trial: EvalSpec
    policy: str


@dataclass(frozen=True, eq=False)
class Job:
    """It holds its task whole, but for a saved world: see `cluster.Parcel`."""

    work: RunConfig | Baseline

    @cached_property
    def name(self) -> str:
        """Of its folder. Jobs that differ only in seed differ only in its last part."""
        work, (task, env, episodes, *_) = self.work, self.work.trial
        if isinstance(work, RunConfig):
            who, settings, seed = work.learner, work.settings.to_mapping(), f"-seed{work.seed}"
        else:
            who, settings, seed = work.policy, {}, ""
        facts = [task.name, task.version, task.preset, task.digests, env, episodes, who, settings]
        digest = sha256(json.dumps(facts, sort_keys=True).encode()).hexdigest()[:DIGEST_LENGTH]
        return f"{slug(f'{task.name} {who}')}-{digest}{seed}"

    def perform(self, folder: Path) -> str | None:
        """Do what is left of it. If it fails, say why."""
        try:
            with warnings.catch_warnings(action="ignore"):  # whoever made the job has heard them
                self._perform(folder)
        except OresundError as error:
            return str(error)
        except Exception as error:  # no fault in one job may stop the others
            return f"{type(error).__name__}: {error}"
        return None

    def _perform(self, folder: Path) -> None:
        if isinstance(self.work, Baseline):
            evaluation = evaluate_baseline(self.work.trial, self.work.policy)
            folder.mkdir(parents=True, exist_ok=True)
            content = storage.to_json(evaluation).encode()
            storage.write_atomically(folder / storage.EVALUATION_FILE, content)
        elif is_run(folder):
            resume(folder, report=False)
        else:
            start(self.work, folder, RunOptions())


@dataclass(frozen=True)
class Result:
    """How a job ended: with an evaluation, or with an error."""

    job: Job
    folder: Path
    evaluation: Evaluation | None
    error: str | None = None
    reused: bool = False
    """It had been finished before."""

    @property
    def run(self) -> Run:
        return Run(self.folder)

    def require_whole(self) -> None:
        """A run that was finished earlier may have been damaged since."""
        if isinstance(self.job.work, RunConfig):
            self.run.checkpoint()
