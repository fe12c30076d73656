"""One piece of work: a run to train or a baseline to score, into a folder of its own."""

import json
import warnings
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from typing import Any

from oresund.errors import OresundError
from oresund.experiments.config import RunConfig
from oresund.experiments.evaluation import EvalSpec, evaluate_baseline
from oresund.experiments.runs import storage
from oresund.experiments.runs.folders import slug
from oresund.experiments.runs.run import is_run
from oresund.experiments.scoring import Evaluation
from oresund.experiments.training import Run, RunOptions, resume, start

DIGEST_LENGTH = 8  # hexadecimal digits
# Runs that share a machine are fastest with a core each, and then their results do not depend
# on how many run at once.
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "MKL_NUM_THREADS", "NUMBA_NUM_THREADS"), "1")
STOPPED = "it was stopped."
# Settings that the names in a format-1 sweep do not cover. A name omits those with these values.
UNNAMED = {
    "memory": 0,
    "frame_stack": 1,
    "action_masks": True,
    "rnd_weight": 0,
    "optimiser": "adam",
    "downscale": 1,
    "embedding": 8,
}


@dataclass(frozen=True)
class Baseline:
    """A policy that needs no training, and the episodes to score it on."""

    eval_spec: EvalSpec
    policy: str


@dataclass(frozen=True, eq=False)
class Job:
    """A self-contained unit of work, except for a saved world: see `cluster.PackedJob`."""

    work: RunConfig | Baseline

    @cached_property
    def name(self) -> str:
        """The name of its folder. Jobs that differ only in seed differ only in the suffix."""
        work, (task, env, episodes, *_) = self.work, self.work.eval_spec
        if isinstance(work, RunConfig):
            agent, settings, seed = (
                work.learner,
                _in_digest(work.settings.to_mapping()),
                f"-seed{work.seed}",
            )
            if work.recording_digests:  # a path can come to hold another recording
                settings["demonstrations"] = work.recording_digests
        else:
            agent, settings, seed = work.policy, {}, ""
        key: list[object] = [
            task.name,
            task.version,
            task.preset,
            task.digests,
            env,
            episodes,
            agent,
            settings,
        ]
        if isinstance(work, RunConfig) and (work.curriculum or work.eval_every is not None):
            key += [work.curriculum and work.curriculum.to_mapping(), work.eval_every]
        digest = sha256(json.dumps(key, sort_keys=True).encode()).hexdigest()[:DIGEST_LENGTH]
        return f"{slug(f'{task.name} {agent}')}-{digest}{seed}"

    def perform(self, folder: Path) -> str | None:
        """Run or resume the job. Return an error message if it fails."""
        try:
            with warnings.catch_warnings(action="ignore"):  # shown when the job was made
                self._perform(folder)
        except OresundError as error:
            return str(error)
        except Exception as error:  # one job's failure must not stop the others
            return f"{type(error).__name__}: {error}"
        return None

    def _perform(self, folder: Path) -> None:
        if isinstance(self.work, Baseline):
            evaluation = evaluate_baseline(self.work.eval_spec, self.work.policy)
            folder.mkdir(parents=True, exist_ok=True)
            storage.write_json(folder / storage.EVALUATION_FILE, evaluation)
        elif is_run(folder):
            resume(folder, report=False)
        else:
            self.work.require_same_recordings()
            start(self.work, folder, RunOptions())


def _in_digest(settings: dict[str, Any]) -> dict[str, Any]:
    return {
        name: _in_digest(value) if isinstance(value, dict) else value
        for name, value in settings.items()
        if name not in UNNAMED or value != UNNAMED[name]
    }


@dataclass(frozen=True)
class Result:
    """How a job ended: with an evaluation, or with an error."""

    job: Job
    folder: Path
    evaluation: Evaluation | None
    error: str | None = None
    reused: bool = False
    """The result was already on disk."""
    sampling: Evaluation | None = None
    """The sampling policy's evaluation, if that is much better than the greedy one."""

    @property
    def best(self) -> Evaluation | None:
        return self.sampling or self.evaluation

    @property
    def run(self) -> Run:
        return Run(self.folder)
