"""Reading settings from `--config`, `--set`, `--env` and `--vary`. The library checks them."""

import re
import tomllib
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from oresund.errors import OresundError

UNSET = "null"  # TOML has no way to say None; this is how a run's JSON shows it
RANGE = re.compile(r"\s*(log:)?([-+.\deE]+?)\.\.([-+.\deE]+)\s*")


def gather_settings(config: Path | None, assignments: Iterable[str]) -> dict[str, Any]:
    """The file's settings, changed by each `name=value` in turn."""
    settings = {} if config is None else _read_config(config)
    for assignment in assignments:
        _assign(settings, assignment, parse_value)
    return _with_nones(settings)


def parse_axes(assignments: Iterable[str]) -> dict[str, Any]:
    """Each `name=a,b,c` or `name=low..high`, as a file's `[vary]` table has them."""
    axes: dict[str, Any] = {}
    for assignment in assignments:
        _assign(axes, assignment, _parse_axis)
    return _with_nones(axes)


def _parse_axis(text: str) -> Any:
    if found := RANGE.fullmatch(text):
        return {"low": parse_value(found[2]), "high": parse_value(found[3]), "log": bool(found[1])}
    values = parse_value(f"[{text}]")
    return values if isinstance(values, list) else [parse_value(each) for each in text.split(",")]


def parse_value(text: str) -> Any:
    """A TOML value, such as `3e-4`, `true` or `[64, 64]`. Anything else is text."""
    try:
        return tomllib.loads(f"value = {text}")["value"]
    except (ValueError, RecursionError):
        return text.strip()


def _read_config(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError as error:
        raise OresundError(f"{path} is not UTF-8 text, which TOML must be. Save it so.") from error
    except (ValueError, RecursionError) as error:
        raise OresundError(f"{path} is not valid TOML: {error}") from error


def _assign(settings: dict[str, Any], assignment: str, parse: Callable[[str], Any]) -> None:
    dotted_name, equals, value = assignment.partition("=")
    if not equals:
        raise OresundError(f"--set, --env and --vary take NAME=VALUE; got {assignment!r}.")
    *tables, name = dotted_name.strip().split(".")
    for table in tables:
        if not isinstance(settings.get(table), dict):
            settings[table] = {}
        settings = settings[table]
    settings[name] = parse(value)


def _with_nones(table: dict[str, Any]) -> dict[str, Any]:
    return {name: _or_none(value) for name, value in table.items()}


def _or_none(value: Any) -> Any:
    if isinstance(value, list):
        return [_or_none(each) for each in value]
    return _with_nones(value) if isinstance(value, dict) else None if value == UNSET else value
