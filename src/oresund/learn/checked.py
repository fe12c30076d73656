"""Frozen dataclasses that validate their fields and convert to and from plain mappings."""

import math
import sys
from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields
from numbers import Real
from typing import Annotated, Any, Literal, Self, get_args, get_origin, get_type_hints

from oresund.errors import LONGEST_NAME_SHOWN, OresundError, unknown_name


@dataclass(frozen=True)
class Range:
    """The valid range of a numeric field: `Annotated[float, Range(0, 1)]`."""

    low: float
    high: float = math.inf
    above_low: bool = False  # `low` itself is excluded

    def __contains__(self, number: float) -> bool:
        clears_low = number > self.low if self.above_low else number >= self.low
        return clears_low and number <= min(self.high, sys.float_info.max)

    def __str__(self) -> str:
        lower = f"above {self.low:,}" if self.above_low else f"at least {self.low:,}"
        return lower if self.high == math.inf else f"{lower} and at most {self.high:,}"


@dataclass(frozen=True, kw_only=True)
class Checked:
    """A dataclass whose annotations are enforced, however it is built."""

    def __post_init__(self) -> None:
        kinds = get_type_hints(type(self), include_extras=True)
        for name in (field.name for field in fields(self)):
            object.__setattr__(self, name, _convert(name, getattr(self, name), kinds[name]))

    @classmethod
    def from_mapping(cls, values: Mapping[str, Any]) -> Self:
        """Build from JSON or TOML values. Fields left out keep their defaults."""
        names = [field.name for field in fields(cls)]
        for name in values:
            if name not in names:
                raise OresundError(unknown_name("setting", name, names))
        return cls(**values)

    def to_mapping(self) -> dict[str, Any]:
        """Every field, ready for `json.dumps` and for `from_mapping`."""
        return asdict(self, dict_factory=_with_lists)


def _with_lists(items: list[tuple[str, Any]]) -> dict[str, Any]:
    return {name: list(value) if isinstance(value, tuple) else value for name, value in items}


def _convert(name: str, value: object, kind: Any) -> object:
    """Return `value` as the annotated type, or say why it cannot be one."""
    origin, arguments = get_origin(kind), get_args(kind)
    if origin is Annotated:
        return _number(name, value, *arguments)
    if origin is Literal:
        if not isinstance(value, str) or value not in arguments:
            raise OresundError(unknown_name(name, value, arguments))
        return value
    if origin is tuple:
        if not isinstance(value, list | tuple):
            raise _invalid(name, "a list", value)
        return tuple(_convert(f"each of {name}", item, arguments[0]) for item in value)
    if type(None) in arguments:
        return None if value is None else _convert(name, value, arguments[0])
    if isinstance(value, kind):
        return value
    if issubclass(kind, Checked) and isinstance(value, Mapping):
        return kind.from_mapping(value)
    raise _invalid(name, {bool: "true or false", str: "text"}.get(kind, "a table"), value)


def _number(name: str, value: Any, kind: type[int | float], valid: Range) -> float:
    is_number = isinstance(value, Real) and not isinstance(value, bool)
    if is_number and value in valid and (kind is float or value == int(value)):  # 1e6 is whole
        return kind(value)
    raise _invalid(name, f"a {'whole ' if kind is int else ''}number, {valid}", value)


def _invalid(name: str, expected: str, value: object) -> OresundError:
    return OresundError(f"{name} must be {expected}; got {value!r:.{LONGEST_NAME_SHOWN}}.")
