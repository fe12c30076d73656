"""A run's copy of a user's task: its mission, its Python file and its saved world."""

from __future__ import annotations

import shutil
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from oresund.errors import OresundError
from oresund.experiments import storage

if TYPE_CHECKING:
    from oresund.tasks import Task


def write_copy(task: Task, folder: Path) -> None:
    """Into a folder that has none."""
    for name, content in task.files.items():
        storage.write_atomically(folder / name, content)
    if task.save is None:
        return
    expected, copy = task.save.digest, replace(task.save, folder=folder / storage.SAVE_FOLDER)
    for name, path in task.save.files.items():
        (copy.folder / name).parent.mkdir(parents=True, exist_ok=True)
        with path.open("rb") as original, storage.replacing(copy.folder / name) as file:
            shutil.copyfileobj(original, file)
    if copy.digest != expected:
        raise OresundError(
            f"the saved world {task.save.folder} has changed since this command began. "
            "Close it in Minecraft, and run the command again."
        )


def read_copy(folder: Path, name: str, *, from_code: bool, version: int | None = None) -> Task:
    """The task under its first name, with the actions that it had in `version`."""
    from oresund.tasks import mission_file  # these load the simulator
    from oresund.tasks.own import read_stored_task

    mission = storage.regular_file(folder / storage.MISSION_FILE)
    if from_code:
        task = read_stored_task(storage.regular_file(folder / storage.CODE_FILE), version)
    else:
        task = mission_file.read_task(mission, version)
    return replace(task, name=name)


def require_save(folder: Path, digest: str) -> None:
    """A missing region would otherwise play as flat ground."""
    from oresund.tasks.saved_world import SavedWorld

    if SavedWorld(folder / storage.SAVE_FOLDER).digest != digest:
        raise storage.damaged(
            folder / storage.SAVE_FOLDER,
            "it is not the saved world that the run was trained in. Copy the run again, whole.",
        )
