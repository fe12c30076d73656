"""Reading all that a stopped run needs to go on, and putting it into a new learner and envs."""

from __future__ import annotations

import warnings
import zlib
from typing import TYPE_CHECKING

from oresund.experiments import storage
from oresund.experiments.checkpoint import STATE, WEIGHTS, WORLDS, read_groups
from oresund.experiments.run import Run
from oresund.experiments.tables import read_table
from oresund.experiments.worlds import engine_version, restore_worlds

if TYPE_CHECKING:
    from oresund.envs import VectorEnv
    from oresund.learn import Learner


class InexactResume(UserWarning):
    """A run goes on, but will not end with the weights that it would have had."""


class Saved:
    """A run's checkpoint, read whole. Damage is found here, before anything is written."""

    def __init__(self, run: Run) -> None:
        self._path = run.folder / storage.CHECKPOINT_FILE
        self.header, self._groups = read_groups(self._path)
        read_table(run.folder / storage.EPISODES_FILE, self.header.episode_rows)
        read_table(run.folder / storage.LOSSES_FILE, self.header.loss_rows)
        run.evaluation()

    def restore(self, learner: Learner, envs: VectorEnv, total_steps: int) -> None:
        """Into a learner that has just been made, and its envs."""
        header = self.header
        exact = WORLDS in self._groups and header.engine == engine_version()
        if exact:
            try:
                restore_worlds(envs, header.room or {}, self._groups[WORLDS])
            except (KeyError, TypeError, ValueError, zlib.error) as error:
                raise storage.damaged(self._path, f"its worlds do not fit: {error}") from error
        learner.restore(self._groups[WEIGHTS], self._groups[STATE], envs_restored=exact)
        if 0 < header.steps < total_steps:
            self._say_what_differs(exact, header.policy.get("head") != "table")

    def _say_what_differs(self, exact: bool, has_network: bool) -> None:
        import torch

        folder, threads = self._path.parent, self.header.threads
        if not exact:
            note = (
                f"{folder} was saved by another version of the simulator. It keeps its weights, "
                "optimiser and metrics, but starts new episodes."
            )
        elif has_network and threads != torch.get_num_threads():
            note = (
                f"{folder} was trained with OMP_NUM_THREADS={threads}. With another number, sums "
                "round differently, and it will not end exactly as it would have."
            )
        else:
            return
        warnings.warn(note, InexactResume, stacklevel=2)
