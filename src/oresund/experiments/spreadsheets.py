"""CSV for people to open in a spreadsheet."""

import csv
import io
import math
from collections.abc import Iterable, Sequence
from typing import Any

from oresund.experiments.runs.storage import FLOAT_FORMAT

FORMULA_STARTS = ("=", "+", "-", "@")

Row = Sequence[object]


def to_csv(rows: Iterable[Row]) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
    writer.writerows([_cell(value) for value in row] for row in rows)
    return text.getvalue().encode()


def _cell(value: Any) -> object:
    """A spreadsheet runs text that starts like a formula, unless an apostrophe comes first."""
    if isinstance(value, str):
        return f"'{value}" if value.lstrip().startswith(FORMULA_STARTS) else value
    if value is None or not math.isfinite(value):
        return None
    return int(value) if value == int(value) else float(FLOAT_FORMAT % value)
