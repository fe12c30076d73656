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
from hashlib import file_digest, sha256
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import find_spec, resolve_name
from pathlib import Path
from types import FrameType, ModuleType
from typing import Any

from oresund.kernels.cache import PACKAGE, cache_folder

MODULE_PREFIX = "oresund_task_"  # of the name under which a task's file is run
LARGEST_COPY = 32 << 20  # bytes
# Digests of several files at once, which change when one is added or goes by another name.
ALL_DATA, ALL_LATE_DATA = "its data files", "the files that its functions open"

_opened: ContextVar[dict[Path, bool] | None] = ContextVar("opened", default=None)


class Inputs:
    """Files go by relative paths, which stay the same when the project moves.

    Attributes:
        digests: Of every file.
        copies: For a run to keep. A hidden file, or data from outside the project, may be a secret.
        are_late: Some are read only when one of the task's functions is called.
        packages: The top-level names of the modules.
        imported: Those of them that nothing had imported before the task did.
    """

    def __init__(self) -> None:
        self.digests: dict[str, str] = {}
        self.copies: dict[str, bytes] = {}
        self.are_late = False
        self.packages: set[str] = set()
        self.imported: set[str] = set()
        self._files: dict[Path, str] = {}  # and their digests

    @contextmanager
    def recording(self, *, late: bool) -> Iterator[None]:
        """Take in what the user's code opens and imports."""
        _listen()
        before, opened = set(sys.modules), dict[Path, bool]()
        token = _opened.set(opened)
        try:
            yield
        finally:
            _opened.reset(token)
        new = [name for name in set(sys.modules) - before if self._add_module(sys.modules[name])]
        self.imported |= {name.partition(".")[0] for name in new} - before
        self.are_late |= late and bool(new or opened)
        for path in opened:
            self._add(_name_of_data(path), path, copied=_is_in_project(path))
        if own := [self._files[path] for path in opened if opened[path]]:
            together = sha256("".join(sorted(own)).encode()).hexdigest()
            self.digests.setdefault(ALL_LATE_DATA if late else ALL_DATA, together)

    def add_imports(self, code: bytes, module: ModuleType) -> None:
        """Take in the modules that were imported already, and those that a function may import."""
        for value in vars(module).values():
            self._add_module(value)
        waiting, seen = list(_imports(code, "")), set()
        while waiting:
            name, late = waiting.pop()
            for spec in _specs(name):
                self.are_late |= late
                if spec.name not in seen and (path := self._add_spec(spec)):
                    seen.add(spec.name)
                    waiting += _imports(path.read_bytes(), spec.parent or "")

    def are_current(self) -> bool:
        return all(_digest_of(path) == digest for path, digest in self._files.items())

    def _add_module(self, module: object) -> bool:
        spec = vars(module).get("__spec__") if isinstance(module, ModuleType) else None
        return bool(spec and self._add_spec(spec))

    def _add_spec(self, spec: ModuleSpec) -> Path | None:
        path = Path(os.path.abspath(str(spec.origin)))
        if not spec.has_location or _is_library(path) or not path.is_file():  # or it is in a zip
            return None
        depth = spec.name.count(".") + 1 + (path.stem == "__init__")
        self.packages.add(spec.name.partition(".")[0])
        self._add("/".join(path.parts[-depth:]), path, copied=True)
        return path

    def _add(self, name: str, path: Path, *, copied: bool) -> None:
        if path not in self._files:
            self.digests[name] = self._files[path] = _digest_of(path)
            self.copies |= {name: path.read_bytes()} if copied else {}


def forget_packages(packages: set[str]) -> dict[str, ModuleType]:
    """Have the next import run their modules again. Gives those that were taken out."""
    names = [name for name in sys.modules if name.partition(".")[0] in packages]
    return {name: sys.modules.pop(name) for name in names}


def _is_in_project(path: Path) -> bool:
    """Under the working folder, not hidden, and small enough for every run to have it."""
    if not (path.is_relative_to(Path.cwd()) and path.is_file()):
        return False
    is_hidden = any(part.startswith(".") for part in path.relative_to(Path.cwd()).parts)
    return not is_hidden and path.stat().st_size <= LARGEST_COPY


def _name_of_data(path: Path) -> str:
    return path.relative_to(Path.cwd()).as_posix() if path.is_relative_to(Path.cwd()) else path.name


def _digest_of(path: Path) -> str:
    with suppress(OSError), path.open("rb") as file:
        return file_digest(file, "sha256").hexdigest()
    return ""


def _imports(code: bytes, package: str) -> Iterator[tuple[str, bool]]:
    """Each name, and whether it is imported within a function."""
    with suppress(SyntaxError, ValueError, ImportError):  # running it will say what is wrong
        nodes = list(ast.walk(ast.parse(code)))
        late = {n for node in nodes if isinstance(node, ast.FunctionDef) for n in ast.walk(node)}
        for node in nodes:
            if isinstance(node, ast.Import):
                yield from ((each.name, node in late) for each in node.names)
            elif isinstance(node, ast.ImportFrom):
                module = resolve_name("." * node.level + (node.module or ""), package)
                yield from ((f"{module}.{each.name}", node in late) for each in node.names)


def _specs(name: str) -> Iterator[ModuleSpec]:
    """Of a user's module and of the packages that it is in, with none of them run."""
    first, *rest = name.split(".")
    try:
        spec = None if first == "__main__" else find_spec(first)
    except ValueError:  # a module that was made in memory
        return
    while spec and spec.origin not in ("built-in", "frozen") and not _is_library(_place_of(spec)):
        yield spec
        if not rest or spec.submodule_search_locations is None:
            return
        part, parent = rest.pop(0), spec.name
        # By its last part alone: a namespace package would ask for its parent to have been run.
        if spec := PathFinder.find_spec(part, list(spec.submodule_search_locations)):
            spec.name = f"{parent}.{part}"


def _place_of(spec: ModuleSpec) -> Path:
    return Path(spec.origin or next(iter(spec.submodule_search_locations or ()), ""))


@cache
def _listen() -> None:
    sys.addaudithook(_hear)  # there is no removing one


def _hear(event: str, arguments: tuple[Any, ...]) -> None:
    if event != "open" or (opened := _opened.get()) is None:
        return
    file, _, flags = arguments
    if isinstance(file, int) or flags & (os.O_WRONLY | os.O_RDWR):
        return
    path = Path(os.path.abspath(os.fsdecode(file)))
    # The system's own files, as in /proc, have no size.
    if os.path.isfile(path) and os.path.getsize(path) and not _is_library(path):
        if (by_task := _is_opened_by_task(sys._getframe(1))) is not None:
            opened[path] = opened.get(path, False) or by_task


def _is_opened_by_task(frame: FrameType | None) -> bool | None:
    """False for a user's module as it is imported, which may not happen in another process.

    None for Oresund, for the import system, and for a library as it is imported.
    """
    while frame and "importlib._bootstrap" not in frame.f_code.co_filename:
        path = Path(frame.f_code.co_filename)
        if path.stem.startswith(MODULE_PREFIX):
            return True
        if frame.f_code.co_name == "<module>":
            return None if _is_library(path) else False
        if path.is_relative_to(PACKAGE / "kernels"):
            return None
        frame = frame.f_back
    return None


def _is_library(path: Path) -> bool:
    return path.stem.startswith(MODULE_PREFIX) or any(map(path.is_relative_to, _library_folders()))


@cache
def _library_folders() -> set[str]:
    folders = [*map(sysconfig.get_path, ("stdlib", "platstdlib")), *site.getsitepackages()]
    folders += [site.getusersitepackages(), str(PACKAGE), str(cache_folder())]
    return set(folders) - {sys.prefix}  # which Windows lists
