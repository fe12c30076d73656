"""Logging a run to TensorBoard, an optional dependency."""

from collections.abc import Iterable
from importlib.util import find_spec
from pathlib import Path
from secrets import token_hex

import numpy as np

from oresund.errors import OresundError
from oresund.experiments.runs.storage import refuse_link
from oresund.experiments.scoring import Evaluation
from oresund.learn import Report


def require_tensorboard() -> None:
    if find_spec("tensorboard") is None:
        raise OresundError(
            "logging to TensorBoard needs the tensorboard package, which is not installed. "
            "Run `pip install tensorboard`, or train without that option."
        )


class TensorBoardLogger:
    """Writes each scalar once per iteration, indexed by step."""

    def __init__(self, folder: Path, steps: int = 0) -> None:
        """Points beyond `steps`, logged before a crash, are purged."""
        from torch.utils.tensorboard import SummaryWriter

        refuse_link(folder)
        self._writer = SummaryWriter(
            folder,
            purge_step=steps + 1 if folder.exists() else None,
            filename_suffix=f".{token_hex(8)}",  # unpredictable, so it cannot be a planted link
        )

    def log(self, report: Report, metrics: Iterable[str], has_goal: bool) -> None:
        episodes = report.episodes
        columns = {
            **({"success": episodes.successes} if has_goal else {}),
            "return": episodes.returns,
            "length": episodes.lengths,
            **{name: episodes.extras[name] for name in metrics if name in episodes.extras},
        }
        for name, values in columns.items():
            if len(known := values[np.isfinite(values)]):
                self._writer.add_scalar(f"episodes/{name}", known.mean(), report.steps)
        for name, value in report.losses.items():
            self._writer.add_scalar(f"losses/{name}", value, report.steps)

    def log_evaluation(self, evaluation: Evaluation, steps: int) -> None:
        if evaluation.success_rate is not None:
            self._writer.add_scalar("evaluation/success", evaluation.success_rate, steps)
        self._writer.add_scalar("evaluation/return", evaluation.mean_return, steps)

    def close(self) -> None:
        self._writer.close()
