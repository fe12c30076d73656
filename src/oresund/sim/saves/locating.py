"""From the `src` of a mission, as its author wrote it, to a folder on this machine."""

import os
import re
from collections.abc import Callable
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

from oresund import mission as xml

LEVEL_FILE = "level.dat"
MOST_TAIL_PARTS = 4  # of a path from another machine, that are looked for here
LONGEST_SHOWN = 300  # characters

_URI = re.compile(r"file:(//(localhost(?=/))?)?(/(?=[a-z]:))?", re.IGNORECASE)


def find_save(
    mission: xml.Mission, fence: Path | None = None, tell: Callable[[str], object] = str
) -> Path:
    """The folder, with no links in its path. With `fence`, nothing outside that is revealed.

    A relative path counts from `fence`; or else from the mission's file, or the working folder.
    """
    generator = mission.server.handlers.generator
    assert isinstance(generator, xml.FileWorldGenerator)
    written, bases = _as_path(generator.src), _bases(mission, fence)
    shown = repr(generator.src[:LONGEST_SHOWN])
    if not generator.src.strip():
        raise generator.error("src is empty. Give the folder of a saved world.")
    for base in bases:
        if folder := _folder_at(base / written, fence):
            return folder
    for count in range(min(MOST_TAIL_PARTS, len(written.parts) - 1), 0, -1):
        for base in bases if ".." not in written.parts else ():
            folder = _folder_at(base.joinpath(*written.parts[-count:]), fence)
            if folder and os.path.isfile(folder / LEVEL_FILE):
                tell(f"there is no {shown} here, so the saved world is {folder}.")
                return folder
    if fence:
        raise generator.error(
            f"there is no saved world {shown} in the folder of saves. Put it there, and give its "
            "name as src: nothing outside that folder is opened."
        )
    raise generator.error(
        f"there is no folder {shown}. Give the folder that holds the save's {LEVEL_FILE}: its full "
        f"path, or one from {' or '.join(map(str, bases))}."
    )


def _as_path(src: str) -> PurePosixPath:
    text = src.strip().replace("\\", "/")
    if scheme := _URI.match(text):
        text = unquote(text[scheme.end() :])
    return PurePosixPath(os.path.expanduser(text) if text.startswith("~/") else text)


def _bases(mission: xml.Mission, fence: Path | None) -> list[Path]:
    if fence:
        return [fence]
    beside = [Path(source).parent for source in [mission.source or ""] if os.path.isfile(source)]
    return list(dict.fromkeys(each.absolute() for each in (*beside, Path())))


def _folder_at(path: Path, fence: Path | None) -> Path | None:
    real = real_path(path, fence)
    return real if real and os.path.isdir(real) else None


def real_path(path: Path, fence: Path | None) -> Path | None:
    """With every link followed; None if that leads out of `fence`."""
    try:
        real = Path(os.path.realpath(path))
    except ValueError:  # a null character
        return None
    return real if fence is None or real.is_relative_to(os.path.realpath(fence)) else None
