"""The reader from which JSON writers take an agent's readings, and shared formatting helpers."""

import json
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from oresund.game.data.items import describe_item
from oresund.game.geometry import Cell
from oresund.sim.live.chat_log import ChatLog

_encode = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


class Context(Protocol):
    """The parts of an observation that are kept in Python, not in kernels."""

    chat_log: ChatLog

    def name_of(self, serial: int, kind: int) -> str: ...
    def id_of(self, serial: int) -> str: ...
    def sign_at(self, cell: Cell) -> Sequence[str]: ...
    def turn_of(self, role: int) -> tuple[int, str] | None: ...


class Reader:
    """A cursor over one agent's readings."""

    __slots__ = ("_numbers", "_taken", "cells", "context", "tick")

    def __init__(
        self, numbers: memoryview, cells: NDArray[Any], tick: int, context: Context
    ) -> None:
        self._numbers, self._taken = numbers, 0
        self.cells, self.tick, self.context = cells, tick, context

    def take(self, count: int) -> list[Any]:
        """The next `count` numbers."""
        self._taken = end = self._taken + count
        return self._numbers[end - count : end].tolist()

    def take_packed(self, count: int) -> bytes:
        """The next `count` numbers as bytes, for use as a cache key."""
        self._taken = end = self._taken + count
        return self._numbers[end - count : end].tobytes()


def unpacked(numbers: bytes) -> list[Any]:
    """The numbers in the result of `Reader.take_packed`."""
    return memoryview(numbers).cast("d").tolist()


Writer = Callable[[Reader], str]  # returns zero or more members of a JSON object


def members(fields: dict[str, Any]) -> str:
    """A JSON object without its braces."""
    return _encode(fields)[1:-1]


@lru_cache(maxsize=1024)
def as_float32(number: float) -> float:
    """Round as Java prints a 32-bit float: 18.62, not 18.6200008392334."""
    return float(str(np.float32(number))) + 0.0  # never -0.0, which the cache takes for 0.0


def item_details(item: float, variant_key: str, prefix: str = "") -> tuple[str, dict[str, Any]]:
    """An item's name, and whichever of a colour and a variant it has."""
    name, colour, variant = describe_item(int(item))
    details = {f"{prefix}colour": colour, prefix + variant_key: variant}
    return name, {key: value for key, value in details.items() if value}
