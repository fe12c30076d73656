"""A run's copy of a user's task: its mission, its saved world, its code and what that reads."""

from __future__ import annotations

import shutil
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from oresund.errors import OresundError
from oresund.experiments import storage

if TYPE_CHECKING:
    from oresund.tasks import Task
    from oresund.tasks.own.source import Source
    from oresund.tasks.saved_world import SavedWorld


def write_copy(task: Task, folder: Path) -> None:
    """Into a folder that has none."""
    for name, content in task.files.items():
        storage.write_atomically(folder / name, content)
    if task.source:
        _copy_inputs(task, task.source, folder / storage.INPUTS_FOLDER)
    if task.save:
        _copy_save(task.save, folder / storage.SAVE_FOLDER)


def _copy_inputs(task: Task, source: Source, folder: Path) -> None:
    if changed := _changed(
        source.inputs.digests, task.input_digests
    ):  # a worker has run the file again
        raise OresundError(
            f"since this command began, these have changed: {changed}. Run it again."
        )
    for name, content in task.input_copies.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        storage.write_atomically(folder / name, content)


def _copy_save(save: SavedWorld, folder: Path) -> None:
    expected, copy = save.digest, replace(save, folder=folder)
    for name, path in save.files.items():
        (copy.folder / name).parent.mkdir(parents=True, exist_ok=True)
        with path.open("rb") as original, storage.replacing(copy.folder / name) as file:
            shutil.copyfileobj(original, file)
    if copy.digest != expected:
        raise OresundError(
            f"the saved world {save.folder} has changed since this command began. "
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


def require_inputs(task: Task, digests: Mapping[str, str], folder: Path) -> None:
    """The task may have read the user's own files, where the run's copies would not do."""
    if changed := _changed(task.input_digests, digests):
        raise OresundError(
            f"what the run's task reads has changed since it was trained: {changed}. Put that back "
            f"as it was (see {folder / storage.INPUTS_FOLDER}); or score its policy on today's "
            "task, with oresund.evaluate(TASK, policy=oresund.load(RUN))."
        )


def _changed(now: Mapping[str, str], before: Mapping[str, str]) -> str:
    return ", ".join(name for name in now if before.get(name, now[name]) != now[name])


def require_save(folder: Path, digest: str) -> None:
    """A missing region would otherwise play as flat ground."""
    from oresund.tasks.saved_world import SavedWorld

    if SavedWorld(folder / storage.SAVE_FOLDER).digest != digest:
        raise storage.damaged(
            folder / storage.SAVE_FOLDER,
            "it is not the saved world that the run was trained in. Copy the run again, whole.",
        )
