"""The hand-made scoring rule of the CrossyCarts project (2019), for when to commit."""

import numpy as np
from numpy.typing import NDArray

from oresund.errors import OresundError
from oresund.learn.env_runner import EnvStep
from oresund.learn.settings import ScoreSettings
from oresund.learn.tabular.learner import Indices, TableLearner

COMMIT = 1
UNTRIED, SUCCEEDED, FAILED = 0, 10, -10
CHANCES = {SUCCEEDED: 1.0, 9: 0.6, 8: 0.45, 7: 0.3, 6: 0.15, FAILED: 0.04, -11: 0.02}
"""The chance of committing, by score. It is 0 at any other score but `UNTRIED`."""
LATE_TRIAL_CHANCE = 0.01  # in an untried state, once anything has succeeded
THRESHOLD = 5  # the score at which the rule gives up on a state that once succeeded


class Scoring(TableLearner[ScoreSettings]):
    """Doing nothing has the value `THRESHOLD`, so the greedy policy commits above that score."""

    SAVED = (*TableLearner.SAVED, "_successes")

    def _set_up(self) -> NDArray[np.float64]:
        if (count := self._spec.actions.combinations) != 2:
            raise OresundError(
                f"the score learner needs two actions, to do nothing and to commit; this env has "
                f"{count:,}. Use the q learner."
            )
        self._successes = 0
        self._nonzero_index = self._index_in_state(self.settings.nonzero_input)
        return np.array([THRESHOLD, UNTRIED], np.float64)

    def _index_in_state(self, index: int | None) -> int | None:
        columns: list[int] = self._spec.columns.tolist()
        if index is not None and index not in columns:
            raise OresundError(f"nonzero_input must be one of the state's inputs; got {index}.")
        return None if index is None else columns.index(index)

    def _choose(self, worlds: Indices, rows: Indices) -> Indices:
        scores = self.table.values[rows, COMMIT]
        chances = np.array([CHANCES.get(score, 0.0) for score in scores.tolist()])
        untried = scores == UNTRIED
        if self._nonzero_index is not None:
            untried &= self._stream.observations[worlds, self._nonzero_index] != 0
        chances[untried] = LATE_TRIAL_CHANCE if self._successes else 1.0
        return (self._random.random(len(rows)) < chances).astype(np.int64)

    def _learn(self, worlds: Indices, rows: Indices, actions: Indices, outcome: EnvStep) -> float:
        """Commits are rare, so plain Python will do. The error is the change of score."""
        committed, squared_errors = actions == COMMIT, 0.0
        for row, reward in zip(rows[committed], outcome.rewards[worlds[committed]], strict=True):
            before = self.table.values[row, COMMIT]
            if reward > 0:
                self._record_success(row)
            else:
                self.table.values[row, COMMIT] = FAILED if before == UNTRIED else before - 1
            self.table.visits[row, COMMIT] += 1
            squared_errors += float(self.table.values[row, COMMIT] - before) ** 2
        return squared_errors

    def _record_success(self, row: int) -> None:
        self._successes += 1
        rows = [row]
        if self.settings.mirror:
            state = self.table.states[row - self.table.filled.start]
            rows.extend(self.table.add(0.0 - state[None]))  # `-state` would make zeros negative
        self.table.values[rows, COMMIT] = SUCCEEDED
