"""The saved world that a user's task plays in, as a run keeps it."""

from dataclasses import dataclass, replace
from functools import cached_property
from hashlib import file_digest, sha256
from pathlib import Path

from oresund import mission as xml
from oresund.tasks.task import SAVE_FOLDER

READ_FILES = ("level.dat", "region/r.*.mca")  # all that the simulator opens


@dataclass(frozen=True)
class SavedWorld:
    """A save's folder. Nothing in it is read until it is asked for."""

    folder: Path

    @property
    def files(self) -> dict[str, Path]:
        """By their paths within the save."""
        paths = sorted(path for pattern in READ_FILES for path in self.folder.glob(pattern))
        return {path.relative_to(self.folder).as_posix(): path for path in paths if path.is_file()}

    @cached_property
    def digest(self) -> str:
        """Of its content, when first asked for."""
        total = sha256()
        for name, path in self.files.items():
            with path.open("rb") as file:
                total.update(ascii(name).encode() + file_digest(file, "sha256").digest())
        return total.hexdigest()


def saved_world_of(mission: xml.Mission) -> SavedWorld | None:
    if not isinstance(mission.server.handlers.generator, xml.FileWorldGenerator):
        return None
    from oresund.sim.saves import find_save  # with its library, which other missions need not load

    return SavedWorld(find_save(mission))


def portable(mission: xml.Mission, text: bytes) -> bytes:
    """A mission's text for a run, in which any saved world is the run's own copy."""
    server, generator = mission.server, mission.server.handlers.generator
    if not isinstance(generator, xml.FileWorldGenerator):
        return text
    handlers = replace(server.handlers, generator=replace(generator, src=SAVE_FOLDER))
    return xml.write_mission(replace(mission, server=replace(server, handlers=handlers))).encode()
