"""Import hooks. The program's modules get the virtual clock, and libraries keep the real one."""

import builtins
import site
import sys
import sysconfig
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from importlib import import_module
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import FrameType, ModuleType
from typing import Any

API = "MalmoPython"
UTILITIES = "oresund.malmo.api.utilities"
CLOCK_MODULES = ("time", "datetime", "threading", "timeit")  # each has a module in `stand_ins`
WAIT_MODULES = frozenset({"threading", "queue", "oresund.malmo.launcher.threads"})
# Computed now: these calls import modules, and the import hook needs their result.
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
        return name.startswith("oresund.malmo.launcher.stand_ins.")
    return not _is_installed(file) if file else name in ("__main__", "__mp_main__")


def is_program_calling() -> bool:
    """Whether the nearest caller outside `threading` and `queue` is the program."""
    frame: FrameType | None = sys._getframe(1)
    while frame and frame.f_globals.get("__name__") in WAIT_MODULES:
        frame = frame.f_back
    return frame is not None and is_program(frame.f_globals)


@cache
def _is_installed(file: str) -> bool:
    path = Path(file).resolve()
    in_any_site = {"site-packages", "dist-packages"} & set(path.parts)
    return bool(in_any_site) or any(map(path.is_relative_to, LIBRARY_FOLDERS))


class _Alias:
    """A loader that makes a module name an alias of another module."""

    def __init__(self, target: str) -> None:
        self._target = target

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        sys.modules[module.__name__] = import_module(self._target)


def _alias(name: str, target: str) -> ModuleSpec:
    loader: Any = _Alias(target)
    return ModuleSpec(name, loader)


class _ApiFinder:
    """First on `sys.meta_path`, to win over a `MalmoPython.so` or `.pyd` in any package."""

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        return _alias(name, "oresund.malmo.api") if name.rpartition(".")[2] == API else None


class _FallbackFinder:
    """Finds `malmo` and `malmoutils`. Last on `sys.meta_path`, so a program's edited copy wins."""

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        if name == "malmo":
            return ModuleSpec(name, None, is_package=True)
        return _alias(name, UTILITIES) if name in ("malmoutils", "malmo.malmoutils") else None


def install_finders() -> None:
    """Make Malmo's modules importable."""
    sys.meta_path.insert(0, _ApiFinder())
    sys.meta_path.append(_FallbackFinder())


def hook_imports(*, virtual_time: bool, on_import: Callable[[], None]) -> None:
    """Call `on_import` after the program's imports, and give it the virtual clock's modules."""
    real_import = builtins.__import__
    names = CLOCK_MODULES if virtual_time else ()
    stand_ins = {name: import_module(f"oresund.malmo.launcher.stand_ins.{name}") for name in names}

    def hooked_import(
        name: str,
        globals: Mapping[str, Any] | None = None,
        locals: Mapping[str, Any] | None = None,
        fromlist: Sequence[str] | None = (),
        level: int = 0,
    ) -> ModuleType:
        module = real_import(name, globals, locals, fromlist, level)
        if not globals:
            return module
        if name.endswith(API) or API in (fromlist or ()):
            _adopt(globals, stand_ins)
        if level or not is_program(globals):
            return module
        on_import()
        return stand_ins.get(name, module)

    builtins.__import__ = hooked_import


def _adopt(namespace: Mapping[str, Any], stand_ins: Mapping[str, ModuleType]) -> None:
    """Treat a package that imports `MalmoPython` as the program, and rebind its clock imports."""
    package = (namespace.get("__name__") or "oresund").partition(".")[0]
    if package == "oresund" or is_program(namespace):
        return
    adopted.add(package)
    swaps: dict[int, Any] = {}
    for name, stand_in in stand_ins.items():
        real = sys.modules[name]
        swaps[id(real)] = stand_in
        for key, value in vars(real).items():
            if callable(value) and not key.startswith("_"):
                swaps.setdefault(id(value), getattr(stand_in, key, value))
    for name, module in list(sys.modules.items()):
        if name.partition(".")[0] == package:
            bound = vars(module)
            bound.update({key: swaps[id(old)] for key, old in bound.items() if id(old) in swaps})
