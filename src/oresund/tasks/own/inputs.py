"""What a task's Python file reads, besides libraries: the user's modules, and data files."""

import ast
import os
import site
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import cache
from hashlib import file_digest
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import find_spec, resolve_name
from pathlib import Path
from types import FrameType
from typing import Any

from oresund.kernels.cache import PACKAGE, cache_folder

MODULE_PREFIX = "oresund_task_"  # of the name under which a task's file is run
LARGEST_COPY = 32 << 20  # bytes

_opened: ContextVar[list[Path] | None] = ContextVar("opened", default=None)


class Inputs:
    """Files go by relative paths, which stay the same when the project moves.

    Attributes:
        digests: Of every file.
        copies: For a run to keep. A hidden file, or data from outside the project, may be a secret.
    """

    def __init__(self, code: bytes, opened: list[Path]) -> None:
        modules = _imported_files(code)
        self._packages = {name.partition(".")[0] for name in modules}
        kept = {"/".join(path.parts[-_depth(n, path) :]): path for n, path in modules.items()}
        data = {_name_of_data(path): path for path in opened if path.is_file()}
        self._paths = data | kept
        self.digests = _digests(self._paths)
        kept |= {name: path for name, path in data.items() if _is_in_project(path)}
        self.copies = {name: path.read_bytes() for name, path in kept.items()}

    def are_current(self) -> bool:
        return _digests(self._paths) == self.digests

    def forget_modules(self) -> None:
        """Have the next import run them again."""
        for name in [name for name in sys.modules if name.partition(".")[0] in self._packages]:
            del sys.modules[name]


def _depth(module: str, path: Path) -> int:
    """How many parts of its path a module's name stands for."""
    return module.count(".") + 1 + (path.stem == "__init__")


def _is_in_project(path: Path) -> bool:
    """Under the working folder, not hidden, and small enough for every run to have it."""
    if not path.is_relative_to(Path.cwd()) or path.stat().st_size > LARGEST_COPY:
        return False
    return not any(part.startswith(".") for part in path.relative_to(Path.cwd()).parts)


def _name_of_data(path: Path) -> str:
    return path.relative_to(Path.cwd()).as_posix() if path.is_relative_to(Path.cwd()) else path.name


def _digests(paths: dict[str, Path]) -> dict[str, str]:
    digests = {}
    for name, path in paths.items():
        with suppress(OSError), path.open("rb") as file:
            digests[name] = file_digest(file, "sha256").hexdigest()
    return digests


def _imported_files(code: bytes) -> dict[str, Path]:
    """The user's modules that this code imports, even in a function or through another module."""
    found: dict[str, Path] = {}
    waiting = list(_imports(code, ""))
    while waiting:
        for spec in _specs(waiting.pop()):
            if spec.has_location and spec.name not in found:
                found[spec.name] = path = Path(str(spec.origin))
                waiting += _imports(path.read_bytes(), spec.parent or "")
    return dict(sorted(found.items()))


def _imports(code: bytes, package: str) -> Iterator[str]:
    with suppress(SyntaxError, ValueError, ImportError):  # running it will say what is wrong
        for node in ast.walk(ast.parse(code)):
            if isinstance(node, ast.Import):
                yield from (each.name for each in node.names)
            elif isinstance(node, ast.ImportFrom):
                module = resolve_name("." * node.level + (node.module or ""), package)
                yield from (f"{module}.{each.name}" for each in node.names)


def _specs(name: str) -> Iterator[ModuleSpec]:
    """Of a module and of the packages that it is in, with none of them run."""
    first, *rest = name.split(".")
    try:
        spec = None if first == "__main__" else find_spec(first)
    except ValueError:  # a module that was made in memory
        return
    while spec and not (spec.has_location and _is_library(Path(str(spec.origin)))):
        yield spec
        if not rest or spec.submodule_search_locations is None:
            return
        part, parent = rest.pop(0), spec.name
        # By its last part alone: a namespace package would ask for its parent to have been run.
        if spec := PathFinder.find_spec(part, list(spec.submodule_search_locations)):
            spec.name = f"{parent}.{part}"


@contextmanager
def opened_files() -> Iterator[list[Path]]:
    """Lists the files that a user's module reads as it is run."""
    _listen()
    paths: list[Path] = []
    token = _opened.set(paths)
    try:
        yield paths
    finally:
        _opened.reset(token)


@cache
def _listen() -> None:
    sys.addaudithook(_hear)  # there is no removing one


def _hear(event: str, arguments: tuple[Any, ...]) -> None:
    if event != "open" or (paths := _opened.get()) is None:
        return
    file, _, flags = arguments
    if isinstance(file, int) or flags & (os.O_WRONLY | os.O_RDWR):
        return
    path = Path(os.path.abspath(os.fsdecode(file)))
    # The kernel's own files, as in /proc, have no size.
    is_data = path.suffix != ".py" and os.path.isfile(path) and os.path.getsize(path)
    if is_data and not _is_library(path) and _is_for_user(sys._getframe()):
        paths.append(path)


def _is_for_user(frame: FrameType | None) -> bool:
    """And not for an import, or for a library that is being imported."""
    while frame and "importlib._bootstrap" not in frame.f_code.co_filename:
        if frame.f_code.co_name == "<module>":
            path = Path(frame.f_code.co_filename)
            return path.stem.startswith(MODULE_PREFIX) or not _is_library(path)
        frame = frame.f_back
    return False


def _is_library(path: Path) -> bool:
    folders = [*map(sysconfig.get_path, ("stdlib", "platstdlib")), *site.getsitepackages()]
    folders += [site.getusersitepackages(), str(PACKAGE), str(cache_folder())]
    return any(map(path.is_relative_to, set(folders) - {sys.prefix}))  # which Windows lists
