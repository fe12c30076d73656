"""Statistics over a condition's runs."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from oresund.experiments.jobs import Result
from oresund.experiments.report.groups import Member
from oresund.experiments.runs.storage import Table
from oresund.experiments.scoring import Estimate

LAST = 100  # training episodes that measure final performance, as in Pac-Man's log


@dataclass(frozen=True, eq=False)
class Sample:
    """A condition's results, all of which succeeded."""

    results: Sequence[Result]
    is_cut: bool

    @cached_property
    def members(self) -> list[Member]:
        return [Member(result.run, result.folder.name) for result in self.results]

    def greedy(self) -> Estimate:
        """The share of the evaluation's episodes won."""
        scores = [result.evaluation for result in self.results if result.evaluation]
        rates = (each.success_rate for each in scores if each.success_rate is not None)
        return Estimate.of_rates(rates, scores[0].episodes)

    def evaluated(self, metric: str) -> Estimate | None:
        scores = [result.evaluation for result in self.results if result.evaluation]
        return _known([each.metrics[metric] for each in scores])

    def wins(self, episodes: slice = slice(-LAST, None)) -> Estimate:
        """The share of these training episodes won, exploration included, as was published."""
        return self.wins_of(lambda table: table["success"][episodes])

    def wins_of(self, choose: Callable[[Table], Sequence[float] | np.ndarray]) -> Estimate:
        chosen = [choose(member.episodes) for member in self.members]
        rates = (float(np.mean(each)) if len(each) else 0.0 for each in chosen)
        return Estimate.of_rates(rates, max(sum(map(len, chosen)), 1))

    def each(self, measure: Callable[[Table], float | None]) -> Estimate | None:
        """A figure from each run's training episodes, over the runs that have one."""
        return _known([measure(member.episodes) for member in self.members])

    def final(self, column: str, episodes: int = LAST) -> Estimate | None:
        return self.each(lambda table: mean_of(table[column][-episodes:]))

    def processor_seconds(self) -> Estimate:
        return Estimate.of(member.checkpoint.processor_seconds or 0 for member in self.members)


def pooled(*samples: Sample) -> Sample:
    """Merge samples, as if their runs were seeds of one condition."""
    results = [result for sample in samples for result in sample.results]
    return Sample(results, any(sample.is_cut for sample in samples))


def first_win(table: Table) -> float | None:
    """The number of the first episode won, counted from 1."""
    wins = np.flatnonzero(table["success"])
    return float(wins[0] + 1) if len(wins) else None


def mean_of(values: np.ndarray) -> float | None:
    return float(values.mean()) if len(values) else None


def _known(values: Sequence[float | None]) -> Estimate | None:
    known = [value for value in values if value is not None]
    return Estimate.of(known) if known else None
