"""Choosing a folder for a new run, so that no two runs ever share one."""

import re
from itertools import count
from pathlib import Path

from oresund.errors import OresundError
from oresund.experiments.storage import EPISODES_FILE

DEFAULT_PARENT = Path("runs")
LONGEST_STEM = 60  # characters


def require_free(folder: Path) -> None:
    """Refuse a folder that is in use, without touching the disk."""
    if not _is_free(folder):
        raise _taken(folder)


def claim(folder: Path) -> Path:
    """Take `folder`, which must be new or empty."""
    if not _try_to_claim(folder):
        raise _taken(folder)
    return folder


def claim_fresh(label: str) -> Path:
    """Take the first free folder among runs/LABEL-1, runs/LABEL-2 and so on."""
    stem = "-".join(re.findall(r"\w+", label))[:LONGEST_STEM]
    candidates = (DEFAULT_PARENT / f"{stem}-{number}" for number in count(1))
    return next(folder for folder in candidates if _try_to_claim(folder))


def _is_free(folder: Path) -> bool:
    return not any(folder.iterdir()) if folder.is_dir() else not folder.exists()


def _try_to_claim(folder: Path) -> bool:
    if not _is_free(folder):
        return False
    folder.mkdir(parents=True, exist_ok=True)
    try:
        # Several processes can find the folder empty, but only one can create this file.
        (folder / EPISODES_FILE).touch(exist_ok=False)
    except FileExistsError:
        return False
    return True


def _taken(folder: Path) -> OresundError:
    return OresundError(
        f"{folder} already exists and is not an empty folder. A run never overwrites anything: "
        "choose another folder, or name none to get a fresh one."
    )
