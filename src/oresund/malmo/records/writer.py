"""Records a mission to files in a temporary folder, and packs them into an archive at the end."""

import os
import shutil
import tarfile
import tempfile
import threading
import uuid
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

from oresund.malmo.enums import FrameType
from oresund.malmo.errors import say
from oresund.malmo.messages import write_rewards
from oresund.malmo.records.spec import (
    COMPRESSION,
    ENDED_FILE,
    INIT_FILE,
    MissionRecordSpec,
    write_line,
)
from oresund.malmo.timestamped import TimestampedReward, TimestampedString, TimestampedVideoFrame

if TYPE_CHECKING:
    from oresund.malmo.records.video import VideoWriter


class Recorder:
    """Writes one mission's record. A no-op if nothing is to be recorded, or once closed."""

    def __init__(self, spec: MissionRecordSpec) -> None:
        self._destination = spec.destination
        self._encodings = dict(spec.videos) if spec.destination else {}
        self._logs: dict[str, TextIO] = {}
        self._videos: dict[FrameType, VideoWriter] = {}
        self._process = os.getpid()
        # An encoder must not be closed in the middle of a frame. Another role's thread can be
        # running the tick, and the garbage collector can close a record in the same thread.
        self._lock, self._is_encoding, self._must_close = threading.RLock(), False, False
        self.folder: Path | None = None
        if spec.destination and (spec.logs or spec.videos):
            self.folder = folder = _new_folder()
            self._logs = {
                name: (folder / f"{name}.txt").open("w", encoding="utf-8") for name in spec.logs
            }
        self.takes_observations = "observations" in self._logs
        self.takes_frames = bool(self._encodings)

    def on_begin(self, message: TimestampedString) -> None:
        self._write(INIT_FILE, message.text)

    def on_observation(self, observation: TimestampedString) -> None:
        if self._logs:
            self._log("observations", observation.time, observation.text)

    def on_reward(self, reward: TimestampedReward) -> None:
        if self._logs:
            self._log("rewards", reward.time, write_rewards(reward.values))

    def on_command(self, time: int, text: str) -> None:
        if self._logs:
            self._log("commands", time, text)

    def _log(self, name: str, time: int, text: str) -> None:
        with self._lock:
            if log := self._logs.get(name):
                write_line(log, time, text)

    def _write(self, name: str, text: str) -> None:
        with self._lock:
            if self.folder:
                (self.folder / name).write_text(text, encoding="utf-8")

    def on_frame(self, frame: TimestampedVideoFrame) -> None:
        if frame.format.kind not in self._encodings:
            return
        with self._lock:
            self._is_encoding = True
            try:
                self._write_frame(frame)
            finally:
                self._is_encoding = False
                if self._must_close:
                    self.close()

    def _write_frame(self, frame: TimestampedVideoFrame) -> None:
        if self.folder:
            if (kind := frame.format.kind) not in self._videos:
                from oresund.malmo.records.video import open_video  # slow to import

                self._videos[kind] = open_video(self.folder, frame.format, self._encodings[kind])
            self._videos[kind].add(frame)

    def on_end(self, message: TimestampedString) -> None:
        self._write(ENDED_FILE, message.text)
        self.close()

    def close(self) -> None:
        """Write the archive. If that fails, the folder is kept and the program goes on."""
        if self._process != os.getpid():  # a forked child has inherited its parent's record
            return
        with self._lock:
            self._must_close = True
            folder = None if self._is_encoding else self._close_files()
        if folder and self._destination:
            _pack(folder, self._destination)

    def discard(self) -> None:
        """Delete the record of a mission that did not start."""
        if folder := self._close_files():
            shutil.rmtree(folder)

    def _close_files(self) -> Path | None:
        folder, logs, videos = self.folder, self._logs, self._videos
        self.folder, self._logs, self._videos = None, {}, {}
        for log in logs.values():
            log.close()
        for video in videos.values():
            video.close()
        return folder


def _pack(folder: Path, destination: Path) -> None:
    try:
        with tarfile.open(destination, "w:gz", compresslevel=COMPRESSION) as archive:
            for path in sorted(filter(Path.is_file, folder.rglob("*"))):
                archive.add(path, path.relative_to(folder.parent))
    except OSError as error:
        say(f"cannot write {destination}: {error.strerror}. The record is in {folder}.")
    else:
        shutil.rmtree(folder)


def _new_folder() -> Path:
    """Create the temporary folder, whose name becomes the archive's top-level folder."""
    parent = Path(os.environ.get("MALMO_TEMP_PATH") or tempfile.gettempdir())
    folder = parent.absolute() / str(uuid.uuid4())
    try:
        folder.mkdir(0o700, parents=True)
    except OSError as error:
        raise RuntimeError(
            f"cannot make a folder for the record in {parent}: {error.strerror}. "
            "Set MALMO_TEMP_PATH to one that you can write to."
        ) from None
    return folder
