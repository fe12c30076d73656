"""Printing that the commands share. Results go to standard output, all else to standard error.

Text is never markup and never wrapped, so that paths survive a copy. Only terminal control
characters are escaped.
"""

from __future__ import annotations

import sys
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING

from oresund.terminal import escaped

if TYPE_CHECKING:
    from oresund.experiments import Evaluation

UNKNOWN = "-"
SIGNAL_EXIT_BASE = 128  # as in shells: the status is this plus the signal's number


def say(result: str) -> None:
    print(escaped(result), flush=True)


def warn(message: str) -> None:
    print(escaped(message), file=sys.stderr)


@contextmanager
def plain_warnings() -> Iterator[None]:
    """Print each distinct warning once, without the line of source that Python adds."""
    warn_once = cache(warn)
    with warnings.catch_warnings():
        warnings.showwarning = lambda message, *_, **__: warn_once(f"Note: {message}")
        yield


def describe(error: Exception) -> str:
    """An error's message, without the error number that Python puts before the system's."""
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    return str(error)


def number(value: float | None, style: str) -> str:
    return UNKNOWN if value is None else format(value, style)


def print_table(rows: Sequence[Sequence[str]]) -> None:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        say("  ".join(cell.rjust(width) for cell, width in zip(row, widths, strict=True)))


def describe_outcome(success: bool | None, reward: float, ticks: int) -> str:
    verdict = {True: "success", False: "no success", None: "over"}[success]
    return f"{verdict}: return {reward:z,.2f} in {ticks:,} ticks"


def _success(result: Evaluation) -> str:
    if result.success_rate is None or result.ci95 is None:
        return "none: the mission does not say what wins. To name it: --env goal=NAME"
    low, high = result.ci95
    text = f"{result.success_rate:.1%} (95% interval {low:.1%} to {high:.1%})"
    if result.published_success_rate is not None:
        text += f"; published, while exploring: {result.published_success_rate:.0%}"
    return text


def print_evaluation(result: Evaluation) -> None:
    rows = [
        ("success rate", _success(result)),
        ("mean return", number(result.mean_return, ",.2f")),
        ("mean steps", number(result.mean_steps, ",.1f")),
        ("mean steps to win", number(result.mean_steps_to_win, ",.1f")),
        *((f"mean {name}", number(mean, ",.2f")) for name, mean in result.metrics.items()),
    ]
    terms = ", ".join([result.preset, *(f"{name}={value}" for name, value in result.env.items())])
    say(f"{result.policy} on {result.task} ({terms}), {result.episodes:,} episodes:")
    width = max(len(label) for label, _ in rows)
    for label, value in rows:
        say(f"  {label:<{width}}  {value}")
