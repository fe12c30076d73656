"""Where a report goes, and what it may replace there."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from oresund.errors import OresundError
from oresund.experiments.runs.run import StoredRun
from oresund.experiments.runs.storage import REPORT_FILE, refuse_link, write_atomically

SUFFIXES = (".html", ".htm")
# A page's head lists its files, so that the next report can remove those and no others.
MANIFEST = re.compile(rb'<meta name="oresund-files" content="([\w. -]*)">')


@dataclass(frozen=True)
class Destination:
    """A report's place on the disk. As a path, it is the page."""

    page: Path
    replaced: bool = False
    """A page already existed at this path."""

    def __fspath__(self) -> str:
        return os.fspath(self.page)

    @property
    def folder(self) -> Path:
        """The folder of plots, CSV files and videos. The page does not depend on it."""
        return self.page.with_name(f"{self.page.stem}-files")

    @classmethod
    def choose(
        cls, runs: Sequence[StoredRun], out: str | os.PathLike[str] | None, overwrite: bool
    ) -> Self:
        """Choose the page's path. Reject one that is invalid or taken, and write nothing."""
        own = runs[0].folder / REPORT_FILE if len(runs) == 1 else None
        page = Path(out) if out is not None else own or Path(REPORT_FILE)
        if page.suffix.lower() not in SUFFIXES or page.is_dir():
            raise OresundError(f"a report is an HTML file, such as {REPORT_FILE}; got {page}.")
        destination = cls(page, page.exists())
        refuse_link(destination.folder)
        # A run's own report can be made again from the run, even one that was cut short.
        is_own = own is not None and own.resolve() == page.resolve()
        is_refresh = is_own and (not page.exists() or bool(_listed_files(page)))
        for path in () if overwrite or is_refresh else (page, destination.folder):
            if path.exists():
                raise OresundError(
                    f"{path} already exists. Choose another name with --out, or pass --overwrite."
                )
        return destination

    def write(self, html: str, files: Mapping[str, bytes]) -> None:
        """Write the files and then the page, so that a page always has its files."""
        self.folder.mkdir(parents=True, exist_ok=True)
        stale = _listed_files(self.page) - files.keys()
        for name, content in files.items():
            write_atomically(self.folder / name, content)
        write_atomically(self.page, html.encode(errors="replace"))
        for name in stale:
            if (self.folder / name).is_file():
                (self.folder / name).unlink()


def _listed_files(page: Path) -> set[str]:
    found = MANIFEST.search(page.read_bytes()) if page.is_file() else None
    return set(found[1].decode().split()) if found else set()
