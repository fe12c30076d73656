"""Logging a run to TensorBoard, which is an extra."""

from collections.abc import Iterable
from importlib.util import find_spec
from pathlib import Path
from secrets import token_hex

import numpy as np

from oresund.errors import OresundError
from oresund.experiments.scoring import Evaluation
from oresund.experiments.runs.storage import refuse_link
from oresund.learn import Report


def require_tensorboard() -> None:
    if find_spec("tensorboard") is None:
        raise OresundError(
            "logging to TensorBoard needs the tensorboard package, which is not installed. "
            "Run `pip install tensorboard`, or train without that option."
        )


class Board:
    """Writes one point an iteration for each figure, by step."""

    def __init__(self, folder: Path, steps: int = 0) -> None:
        """Points beyond `steps`, from before a crash, are withdrawn."""
        from torch.utils.tensorboard import SummaryWriter

        refuse_link(folder)
        self._writer = SummaryWriter(
            folder,
            purge_step=steps + 1 if folder.exists() else None,
            filename_suffix=f".{token_hex(8)}",  # so that no link can be waiting under the name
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
