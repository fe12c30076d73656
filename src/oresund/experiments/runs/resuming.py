"""Loading a stopped run's state into a new learner and envs."""

from __future__ import annotations

import warnings
from typing import TYPE_CHECKING

from oresund.experiments.runs import storage
from oresund.experiments.runs.checkpoint import STATE, WEIGHTS, WORLDS, read_groups
from oresund.experiments.runs.env_state import engine_version, restore_worlds, sign_worlds
from oresund.experiments.runs.run import StoredRun
from oresund.experiments.runs.storage import read_table
from oresund.terminal import escaped

if TYPE_CHECKING:
    from oresund.envs import VectorEnv
    from oresund.experiments.config import RunConfig
    from oresund.learn import Learner


class InexactResume(UserWarning):
    """A run resumes, but will not end with the weights of an uninterrupted run."""


class ResumeState:
    """A run's checkpoint, read whole. Damage is found here, before anything is written."""

    def __init__(self, run: StoredRun) -> None:
        self._path = run.folder / storage.CHECKPOINT_FILE
        self.header, self._groups = read_groups(self._path)
        read_table(run.folder / storage.EPISODES_FILE, self.header.episode_rows)
        read_table(run.folder / storage.LOSSES_FILE, self.header.loss_rows)
        run.evaluation()

    def restore(self, learner: Learner, envs: VectorEnv, config: RunConfig) -> None:
        """Load the state into a newly made learner and its envs."""
        header, worlds = self.header, self._groups.get(WORLDS, {})
        exact = bool(worlds) and header.signature == sign_worlds(config, header.room or {}, worlds)
        if exact:
            restore_worlds(envs, header.room or {}, worlds)
        learner.restore(self._groups[WEIGHTS], self._groups[STATE], envs_restored=exact)
        if 0 < header.steps < config.settings.steps:
            self._warn_if_inexact(exact, header.policy.get("head") != "table")

    def _warn_if_inexact(self, exact: bool, has_network: bool) -> None:
        import torch

        folder, threads = self._path.parent, self.header.threads
        if not exact:
            cause = (
                "was saved by another version of the simulator"
                if self.header.engine != engine_version()
                else "has been edited, or was saved with another cache or a read-only one"
            )
            note = (
                f"{folder} {cause}. It keeps its weights, optimiser and metrics, but starts new "
                "episodes."
            )
        elif has_network and threads != torch.get_num_threads():
            note = (
                f"{folder} was trained with OMP_NUM_THREADS={threads}. With another number, sums "
                "round differently, and it will not end exactly as it would have."
            )
        else:
            return
        warnings.warn(escaped(note), InexactResume, stacklevel=2)
