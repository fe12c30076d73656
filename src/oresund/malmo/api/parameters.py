"""`ParameterSet`: Malmo's key-value store, serialised as JSON."""

import json
from collections.abc import Callable
from operator import index
from typing import Any, TypeVar

Value = TypeVar("Value")

BOOLEANS = {"true": True, "1": True, "false": False, "0": False}


class ParameterSet:
    """Every value is kept as text. Dots in a key lead into nested sets."""

    def __init__(self, text: str = "{}") -> None:
        try:
            values = json.loads(text, parse_int=str, parse_float=str)
        except (ValueError, RecursionError) as error:
            raise RuntimeError(f"the parameters are not JSON: {error}.") from None
        if not isinstance(values, dict):
            raise RuntimeError("the parameters must be a JSON object.")
        self._values: dict[str, Any] = _as_texts(values)

    def toJson(self) -> str:
        text = json.dumps(self._values, ensure_ascii=False, separators=(",", ":"))
        return text.replace("/", "\\/") + "\n"

    def set(self, key: str, value: str) -> None:
        *path, name = key.split(".")
        level = self._values
        for step in path:
            if not isinstance(level.get(step), dict):
                level[step] = {}
            level = level[step]
        level[name] = value

    def setInt(self, key: str, value: int) -> None:
        self.set(key, str(index(value)))

    def setDouble(self, key: str, value: float) -> None:
        self.set(key, f"{value:.17g}")

    def setBool(self, key: str, value: bool) -> None:
        self.set(key, json.dumps(bool(value)))

    def get(self, key: str) -> str:
        value: Any = self._values
        for step in key.split("."):
            if not isinstance(value, dict) or step not in value:
                raise RuntimeError(f"there is no parameter {key!r}.")
            value = value[step]
        return value if isinstance(value, str) else ""

    def getInt(self, key: str) -> int:
        return self._read(key, int, "a whole number")

    def getDouble(self, key: str) -> float:
        return self._read(key, float, "a number")

    def getBool(self, key: str) -> bool:
        return self._read(key, BOOLEANS.__getitem__, "true or false")

    def _read(self, key: str, convert: Callable[[str], Value], wanted: str) -> Value:
        try:
            return convert(self.get(key))
        except (KeyError, ValueError):
            raise RuntimeError(f"parameter {key!r} is {self.get(key)!r}, not {wanted}.") from None


def _as_texts(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _as_texts(each) for key, each in value.items()}
    if isinstance(value, list):
        return [_as_texts(each) for each in value]
    return value if isinstance(value, str) else json.dumps(value)
