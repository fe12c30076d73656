"""CSV files of numbers that grow while a run trains.

Rewriting them at each checkpoint would cost more the longer a run is, so rows are appended and
the checkpoint records how many there were. Readers take that many: a row torn by a crash, or one
that is still being written, always lies beyond them.
"""

import csv
import os
from collections.abc import Mapping
from itertools import islice
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray

from oresund.experiments.storage import damaged, regular_file, replacing

WHOLE_FORMAT = "%d"
REAL_FORMAT = "%.7g"  # rewards and losses are float32: further digits are noise

Table = dict[str, NDArray[np.float64]]


class TableWriter:
    """Appends to a CSV file. The first call of `append` fixes the columns."""

    def __init__(self, path: Path, rows: int = 0) -> None:
        """Keep the file's first `rows` rows, which it must have, and drop any others."""
        self.rows = rows
        self._names = list(read_table(path, 0)) if rows else []
        with replacing(path) as copy:  # the old file may be a link to one outside the run
            if rows:
                with path.open("rb") as file:
                    copy.writelines(islice(file, rows + 1))
        self._file = path.open("a", encoding="utf-8", newline="")

    def append(self, columns: Mapping[str, ArrayLike]) -> None:
        """Add a row for each entry of the columns. One value, or a column left out, fills all."""
        if not self._names:
            self._names = list(columns)
            csv.writer(self._file, lineterminator="\n").writerow(self._names)
        arrays = np.broadcast_arrays(*(np.atleast_1d(columns.get(n, np.nan)) for n in self._names))
        formats = [REAL_FORMAT if array.dtype.kind == "f" else WHOLE_FORMAT for array in arrays]
        line = ",".join(formats) + "\n"
        rows = zip(*(array.tolist() for array in arrays), strict=True)
        self._file.write("".join([line % row for row in rows]))
        self.rows += len(arrays[0])

    def sync(self) -> None:
        """Put every row so far on the disk."""
        self._file.flush()
        os.fsync(self._file.fileno())

    def close(self) -> None:
        self._file.close()


def read_table(path: Path, rows: int) -> Table:
    """The first `rows` rows of a table, by column."""
    regular_file(path)
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            names = next(csv.reader(file), [])
            if rows == 0:
                return {name: np.empty(0) for name in names}
            lines = list(islice(file, rows))
        if len(lines) < rows or not lines[-1].endswith("\n"):
            raise ValueError(f"it should hold {rows:,} rows, but ends early")
        return dict(zip(names, np.loadtxt(lines, delimiter=",", ndmin=2).T, strict=True))
    except (ValueError, csv.Error, FileNotFoundError) as error:
        raise damaged(path, error) from error
