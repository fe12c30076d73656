"""What `sweep` and `reproduce` share: their options, and how they show their runs' progress."""

from __future__ import annotations

import signal
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated

import typer

from oresund.cli.output import SIGNAL_EXIT_BASE, warn

if TYPE_CHECKING:
    from oresund.experiments.jobs import Result

WorkersOption = Annotated[
    int | None, typer.Option(metavar="N", help="Runs at a time. Unless given, one for each core.")
]
RayOption = Annotated[
    str | None,
    typer.Option(metavar="ADDRESS", help="Train on this Ray cluster: HOST:PORT or auto."),
]


class JobCounter:
    """Prints a line for each run that ends."""

    def __init__(self) -> None:
        self.ended = self.reused = self.failed = 0

    def __call__(self, result: Result, total: int) -> None:
        self.ended += 1
        self.reused += result.reused
        self.failed += result.evaluation is None
        start = f"[{self.ended}/{total}] {result.job.name}"
        if result.evaluation is None:
            warn(f"{start} failed: {result.error}")
        elif not result.reused:
            rate, earned = result.evaluation.success_rate, result.evaluation.mean_return
            score = f"return {earned:,.2f}" if rate is None else f"success {rate:.1%}"
            warn(f"{start}: {score}")

    def summary(self) -> str:
        done = self.ended - self.reused - self.failed
        return f"{done:,} done now, {self.reused:,} finished before, {self.failed:,} failed."


@contextmanager
def counting_jobs() -> Iterator[JobCounter]:
    """Count results. On an interrupt, say how to resume; if any run failed, exit with status 1."""
    counter = JobCounter()
    try:
        yield counter
    except KeyboardInterrupt as stop:
        warn("Stopped. The same command goes on from here.")
        raise typer.Exit(SIGNAL_EXIT_BASE + getattr(stop, "signal_number", signal.SIGINT)) from None
    if counter.failed:
        warn("Some runs failed. The same command tries them again.")
        raise typer.Exit(1)
