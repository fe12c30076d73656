"""Recording a mission: files in a temporary folder, which become one archive as it ends."""

import os
import shutil
import tarfile
import tempfile
import threading
import uuid
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

from oresund.malmo.clock import as_datetime
from oresund.malmo.enums import FrameType
from oresund.malmo.errors import say
from oresund.malmo.messages import write_rewards
from oresund.malmo.records.spec import MissionRecordSpec
from oresund.malmo.timestamped import TimestampedReward, TimestampedString, TimestampedVideoFrame

if TYPE_CHECKING:
    from oresund.malmo.records.video import Film

STAMP = "%Y%m%dT%H%M%S.%f"
INIT_FILE, ENDED_FILE = "missionInit.xml", "missionEnded.xml"
COMPRESSION = 1  # of gzip's 9: the others take several times as long as the mission


def write_line(file: TextIO, time: int, text: str) -> None:
    """Add a line to one of a record's logs."""
    file.write(f"{as_datetime(time):{STAMP}} {text}\n")


class Recorder:
    """It does nothing if nothing was asked for, or once it is closed."""

    def __init__(self, spec: MissionRecordSpec) -> None:
        self._destination = spec.destination
        self._encodings = dict(spec.films) if spec.destination else {}
        self._logs: dict[str, TextIO] = {}
        self._films: dict[FrameType, Film] = {}
        self._process = os.getpid()
        # An encoder must not be closed in the middle of a frame. Another role's thread can be
        # running the tick, and the garbage collector can close a record in the same thread.
        self._lock, self._is_filming, self._must_close = threading.RLock(), False, False
        self.folder: Path | None = None
        if spec.destination and (spec.logs or spec.films):
            self.folder = folder = _new_folder()
            self._logs = {
                name: (folder / f"{name}.txt").open("w", encoding="utf-8") for name in spec.logs
            }
        self.takes_observations = "observations" in self._logs
        self.takes_frames = bool(self._encodings)

    def begin(self, message: TimestampedString) -> None:
        self._write(INIT_FILE, message.text)

    def observe(self, observation: TimestampedString) -> None:
        if self._logs:
            self._log("observations", observation.time, observation.text)

    def reward(self, reward: TimestampedReward) -> None:
        if self._logs:
            self._log("rewards", reward.time, write_rewards(reward.values))

    def command(self, time: int, text: str) -> None:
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

    def see(self, frame: TimestampedVideoFrame) -> None:
        if frame.format.kind not in self._encodings:
            return
        with self._lock:
            self._is_filming = True
            try:
                self._film(frame)
            finally:
                self._is_filming = False
                if self._must_close:
                    self.close()

    def _film(self, frame: TimestampedVideoFrame) -> None:
        if self.folder:
            if (kind := frame.format.kind) not in self._films:
                from oresund.malmo.records.video import new_film  # its libraries are slow to load

                self._films[kind] = new_film(self.folder, frame.format, self._encodings[kind])
            self._films[kind].add(frame)

    def end(self, message: TimestampedString) -> None:
        self._write(ENDED_FILE, message.text)
        self.close()

    def close(self) -> None:
        """Write the archive. If that fails, the folder is kept and the program goes on."""
        if self._process != os.getpid():  # a forked child has inherited its parent's record
            return
        with self._lock:
            self._must_close = True
            folder = None if self._is_filming else self._close_files()
        if folder and self._destination:
            _pack(folder, self._destination)

    def discard(self) -> None:
        """For a mission that did not start."""
        if folder := self._close_files():
            shutil.rmtree(folder)

    def _close_files(self) -> Path | None:
        folder, logs, films = self.folder, self._logs, self._films
        self.folder, self._logs, self._films = None, {}, {}
        for log in logs.values():
            log.close()
        for film in films.values():
            film.close()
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
    """Its name is the archive's top folder."""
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
