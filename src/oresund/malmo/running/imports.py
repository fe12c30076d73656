"""What the program's `import` statements find."""

import builtins
import sys
from collections.abc import Callable, Mapping, Sequence
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

from oresund.malmo.running import ownership

API = "MalmoPython"
UTILITIES = "oresund.malmo.api.utilities"
CLOCKED = ("time", "datetime", "threading", "timeit")  # each has a module in `stand_ins`


class _Alias:
    """A loader that makes one module answer to another's name."""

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
    """Asked first, so that it wins over a `MalmoPython.so` or `.pyd` in any package."""

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        return _alias(name, "oresund.malmo.api") if name.rpartition(".")[2] == API else None


class _CompanionFinder:
    """Asked last, since a program's own copy of these may have been edited."""

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        if name == "malmo":
            return ModuleSpec(name, None, is_package=True)
        return _alias(name, UTILITIES) if name in ("malmoutils", "malmo.malmoutils") else None


def supply_malmo() -> None:
    """Have Malmo's modules found."""
    sys.meta_path.insert(0, _ApiFinder())
    sys.meta_path.append(_CompanionFinder())


def watch_imports(*, virtual_time: bool, on_import: Callable[[], None]) -> None:
    """Call `on_import` after the program's imports, and give it the virtual clock's modules."""
    real_import = builtins.__import__
    names = CLOCKED if virtual_time else ()
    stand_ins = {name: import_module(f"oresund.malmo.running.stand_ins.{name}") for name in names}

    def watched(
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
        if level or not ownership.is_program(globals):
            return module
        on_import()
        return stand_ins.get(name, module)

    builtins.__import__ = watched


def _adopt(namespace: Mapping[str, Any], stand_ins: Mapping[str, ModuleType]) -> None:
    """An installed package that plays missions is part of the program, clocks already bound too."""
    package = (namespace.get("__name__") or "oresund").partition(".")[0]
    if package == "oresund" or ownership.is_program(namespace):
        return
    ownership.adopted.add(package)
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
