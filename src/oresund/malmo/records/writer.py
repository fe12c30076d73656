"""Recording a mission: files in a temporary folder, which become one archive as it ends."""

import os
import shutil
import tarfile
import tempfile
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
    from oresund.malmo.records.films import Film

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
        self.folder: Path | None = None
        if spec.destination and (spec.logs or spec.films):
            self.folder = folder = _new_folder()
            self._logs = {
                name: (folder / f"{name}.txt").open("w", encoding="utf-8") for name in spec.logs
            }
        self.takes_observations = "observations" in self._logs
        self.takes_frames = bool(self._encodings)

    def begin(self, message: TimestampedString) -> None:
        if self.folder:
            (self.folder / INIT_FILE).write_text(message.text, encoding="utf-8")

    def observe(self, observation: TimestampedString) -> None:
        if log := self._logs.get("observations"):
            write_line(log, observation.time, observation.text)

    def reward(self, reward: TimestampedReward) -> None:
        if log := self._logs.get("rewards"):
            write_line(log, reward.time, write_rewards(reward.values))

    def command(self, time: int, text: str) -> None:
        if log := self._logs.get("commands"):
            write_line(log, time, text)

    def see(self, frame: TimestampedVideoFrame) -> None:
        if self.folder and (kind := frame.format.kind) in self._encodings:
            if kind not in self._films:
                from oresund.malmo.records.films import new_film  # its libraries are slow to load

                self._films[kind] = new_film(self.folder, frame.format, self._encodings[kind])
            self._films[kind].add(frame)

    def end(self, message: TimestampedString) -> None:
        if self.folder:
            (self.folder / ENDED_FILE).write_text(message.text, encoding="utf-8")
        self.close()

    def close(self) -> None:
        """Write the archive. If that fails, the folder is kept and the program goes on."""
        if not (folder := self._close_files()) or not self._destination:
            return
        try:
            with tarfile.open(self._destination, "w:gz", compresslevel=COMPRESSION) as archive:
                for path in sorted(filter(Path.is_file, folder.rglob("*"))):
                    archive.add(path, path.relative_to(folder.parent))
        except OSError as error:
            say(f"cannot write {self._destination}: {error.strerror}. The record is in {folder}.")
        else:
            shutil.rmtree(folder)

    def discard(self) -> None:
        """For a mission that did not start."""
        if folder := self._close_files():
            shutil.rmtree(folder)

    def _close_files(self) -> Path | None:
        if self._process != os.getpid():  # a forked child has inherited its parent's record
            return None
        folder, logs, films = self.folder, self._logs, self._films
        self.folder, self._logs, self._films = None, {}, {}
        for log in logs.values():
            log.close()
        for film in films.values():
            film.close()
        return folder


def _new_folder() -> Path:
    """Its name is the archive's top folder."""
    root = os.environ.get("MALMO_TEMP_PATH")
    parent = Path(root, "mission_records") if root else Path(tempfile.gettempdir())
    folder = parent.absolute() / str(uuid.uuid4())
    try:
        folder.mkdir(0o700, parents=True)
    except OSError as error:
        raise RuntimeError(
            f"cannot make a folder for the record in {parent}: {error.strerror}. "
            "Set MALMO_TEMP_PATH to one that you can write to."
        ) from None
    return folder
