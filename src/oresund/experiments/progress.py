"""Training progress, for progress callbacks."""

from dataclasses import dataclass, replace
from pathlib import Path
from time import perf_counter, process_time

import numpy as np

from oresund.experiments.runs.checkpoint import Checkpoint
from oresund.learn import Report

RECENT_EPISODES = 1000


@dataclass(frozen=True)
class Progress:
    """A run's progress between two iterations. Values that are not yet known are None."""

    folder: Path
    steps: int
    total_steps: int
    seconds: float
    success_rate: float | None
    """Over the most recent training episodes, exploration included. None with no goal."""
    mean_return: float | None

    @property
    def finished(self) -> bool:
        return self.steps >= self.total_steps

    @property
    def steps_per_second(self) -> float | None:
        return self.steps / self.seconds if self.steps else None

    @property
    def seconds_left(self) -> float | None:
        rate = self.steps_per_second
        return None if rate is None else max(self.total_steps - self.steps, 0) / rate


class ProgressMeter:
    """Turns a learner's reports into `Progress`. Its timers continue from the checkpoint's."""

    def __init__(self, folder: Path, total_steps: int, saved: Checkpoint, has_goal: bool) -> None:
        self._has_goal = has_goal
        self.latest = Progress(folder, saved.steps, total_steps, saved.seconds, None, None)
        self._start = perf_counter() - saved.seconds
        self._processor_start = process_time() - (saved.processor_seconds or 0)
        self._recent = np.empty((2, 0))  # success and return of each episode

    @property
    def processor_seconds(self) -> float:
        return process_time() - self._processor_start

    def update(self, report: Report) -> None:
        ended = np.stack([report.episodes.successes, report.episodes.returns])
        self._recent = np.hstack([self._recent, ended])[:, -RECENT_EPISODES:]
        means = self._recent.mean(axis=1).tolist() if self._recent.size else (None, None)
        self.latest = replace(
            self.latest,
            steps=report.steps,
            seconds=perf_counter() - self._start,
            success_rate=means[0] if self._has_goal else None,
            mean_return=means[1],
        )
