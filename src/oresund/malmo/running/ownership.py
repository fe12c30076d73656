"""Which code is the program's. It lives by the virtual clock, and libraries by the real one."""

import site
import sys
import sysconfig
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from types import FrameType
from typing import Any

GO_BETWEENS = frozenset({"threading", "queue", "oresund.malmo.running.threads"})
# Worked out now, because asking for them imports things, and every import asks whose it is.
_FOLDERS = *map(sysconfig.get_path, ("stdlib", "purelib", "platlib")), site.getusersitepackages()
LIBRARY_FOLDERS = [Path(folder).resolve() for folder in _FOLDERS]

adopted: set[str] = set()  # installed packages that import `MalmoPython`


def is_program(namespace: Mapping[str, Any]) -> bool:
    """Whether these globals are those of one of the program's modules."""
    name, file = namespace.get("__name__") or "", namespace.get("__file__")
    package = name.partition(".")[0]
    if package in adopted:
        return True
    if package == "oresund":
        return name.startswith("oresund.malmo.running.stand_ins.")
    return not _is_installed(file) if file else name in ("__main__", "__mp_main__")


def is_program_calling() -> bool:
    """Whether it is the program that wants this wait, by way of `threading` or `queue`."""
    frame: FrameType | None = sys._getframe(1)
    while frame and frame.f_globals.get("__name__") in GO_BETWEENS:
        frame = frame.f_back
    return frame is not None and is_program(frame.f_globals)


@cache
def _is_installed(file: str) -> bool:
    path = Path(file).resolve()
    in_any_site = {"site-packages", "dist-packages"} & set(path.parts)
    return bool(in_any_site) or any(map(path.is_relative_to, LIBRARY_FOLDERS))
