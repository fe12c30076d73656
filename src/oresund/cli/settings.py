"""Reading settings from `--config`, `--set` and `--env`. The library checks them."""

import tomllib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from oresund.errors import OresundError

UNSET = "null"  # TOML has no way to say None; this is how a run's JSON shows it


def gather_settings(config: Path | None, assignments: Iterable[str]) -> dict[str, Any]:
    """The file's settings, changed by each `name=value` in turn."""
    settings = {} if config is None else _read_config(config)
    for assignment in assignments:
        _assign(settings, assignment)
    return _with_nones(settings)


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


def _assign(settings: dict[str, Any], assignment: str) -> None:
    dotted_name, equals, value = assignment.partition("=")
    if not equals:
        raise OresundError(f"--set and --env take NAME=VALUE; got {assignment!r}.")
    *tables, name = dotted_name.strip().split(".")
    for table in tables:
        if not isinstance(settings.get(table), dict):
            settings[table] = {}
        settings = settings[table]
    settings[name] = parse_value(value)


def _with_nones(table: dict[str, Any]) -> dict[str, Any]:
    return {
        name: _with_nones(value) if isinstance(value, dict) else None if value == UNSET else value
        for name, value in table.items()
    }
