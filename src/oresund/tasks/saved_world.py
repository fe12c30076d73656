"""The saved world that a user's task plays in, as a run keeps it."""

from dataclasses import dataclass
from functools import cached_property
from hashlib import file_digest, sha256
from pathlib import Path

from oresund import mission as xml

READ_FILES = ("level.dat", "region/r.*.mca")  # all that the simulator opens


@dataclass(frozen=True)
class SavedWorld:
    """A save's folder. Nothing in it is read until it is asked for."""

    folder: Path

    @property
    def files(self) -> dict[str, Path]:
        """The files that the simulator reads, keyed by their paths within the save."""
        paths = sorted(path for pattern in READ_FILES for path in self.folder.glob(pattern))
        return {path.relative_to(self.folder).as_posix(): path for path in paths if path.is_file()}

    @cached_property
    def digest(self) -> str:
        """The SHA-256 of those files' names and contents."""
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
