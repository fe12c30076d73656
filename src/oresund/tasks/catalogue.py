"""The registry of tasks by name. Listing them imports none of them."""

import re
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from os import PathLike
from pathlib import Path
from typing import cast

from oresund.errors import OresundError, unknown_name
from oresund.tasks.task import Task


@dataclass(frozen=True)
class Family:
    """A built-in task. The module of the same name has `build(variant, preset)`."""

    summary: str
    variants: tuple[str, ...]
    default_variant: str
    presets: tuple[str, ...] = ("default", "original")
    switches: tuple[str, ...] = ()
    """A published preset can be changed by these, as in `original-baseline+senses`."""


FAMILIES = {
    "pacman": Family(
        "Collect every diamond in a maze before the zombie catches you.",
        ("map1", "map2", "empty", "empty2", "ring", "ring-continuous"),
        "map1",
        ("default", "original", "original-tabular"),
    ),
    "arena": Family(
        "Fight zombies with sword and shield, on a platform ringed by lava.",
        tuple(map(str, range(1, 17))),
        "3",
    ),
    "stealth": Family(
        "Find the way through a new maze each time, past lava and patrolling guards.",
        ("simple", "lava", "guards", "complex", "dark"),
        "complex",
        ("default", "original-baseline", "original"),
        ("senses", "moves", "shaping", "priorities", "depth"),
    ),
    "arrows": Family(
        "Cross a corridor without being shot by its dispensers.",
        ("1", "2", "3-apart", "3-adjacent", "4", "4-shifted", "interim", "random"),
        "random",
    ),
    "carts": Family(
        "Cross tracks by minecart, getting off each at the one gap in a line of fire.",
        tuple(map(str, range(1, 33))),
        "4",
    ),
}


def find_task(name: str | PathLike[str], preset: str = "default") -> Task:
    """The task called `name` or `name:variant`, or the one in a mission file or a Python file."""
    if not isinstance(name, str | PathLike):
        raise OresundError(f"a task is a name or the path of a mission file, not {name!r}.")
    family, has_variant, variant = str(name).partition(":")
    if isinstance(name, str) and family in FAMILIES:
        return _built_in(
            family, variant if has_variant else FAMILIES[family].default_variant, str(preset)
        )
    path = Path(name)
    if isinstance(name, str) and path.suffix.lower() not in (".xml", ".py") and not path.is_file():
        hint = "Or give a mission file or a Python file."
        raise OresundError(f"{unknown_name('task', family, FAMILIES)} {hint}")
    if preset != "default":
        raise OresundError(unknown_name("preset for a mission file", preset, ["default"]))
    reader = "custom" if path.suffix.lower() == ".py" else "mission_file"
    return cast(Task, import_module(f"oresund.tasks.{reader}").read_task(path))


@cache
def _built_in(family: str, variant: str, preset: str) -> Task:
    if variant not in FAMILIES[family].variants:
        raise OresundError(unknown_name(f"variant of {family}", variant, FAMILIES[family].variants))
    _check_preset(family, preset)
    return cast(Task, import_module(f"oresund.tasks.{family}").build(variant, preset))


def _check_preset(name: str, preset: str) -> None:
    family = FAMILIES[name]
    base, switches = split_preset(preset)
    if base not in family.presets or (switches and base == "default"):
        raise OresundError(unknown_name(f"preset of {name}", preset, family.presets))
    for switch in switches.keys() - set(family.switches):
        raise OresundError(unknown_name(f"switch of {name}", switch, family.switches))


def split_preset(preset: str) -> tuple[str, dict[str, bool]]:
    """A preset's name, and whether each switch after it is turned on (`+`) or off (`-`)."""
    base, *changes = re.split(r"([+]|-(?!baseline|tabular))", str(preset))
    return base, {name: sign == "+" for sign, name in zip(changes[::2], changes[1::2], strict=True)}
