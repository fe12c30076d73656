"""What every writer reads from, and the spellings that they share."""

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
    """What an observation tells of that no kernel knows."""

    news: ChatLog

    def name_of(self, serial: int, kind: int) -> str: ...
    def id_of(self, serial: int) -> str: ...
    def sign_at(self, cell: Cell) -> Sequence[str]: ...
    def turn_of(self, role: int) -> tuple[int, str] | None: ...


class Reader:
    """One observation, as it is read off."""

    __slots__ = ("_numbers", "_taken", "cells", "context", "tick")

    def __init__(
        self, numbers: memoryview, cells: NDArray[Any], tick: int, context: Context
    ) -> None:
        self._numbers, self._taken = numbers, 0
        self.cells, self.tick, self.context = cells, tick, context

    def take(self, count: int) -> list[Any]:
        """The next numbers."""
        self._taken = end = self._taken + count
        return self._numbers[end - count : end].tolist()

    def take_packed(self, count: int) -> bytes:
        """The same, as a key by which to look up text that has been written before."""
        self._taken = end = self._taken + count
        return self._numbers[end - count : end].tobytes()


def unpacked(numbers: bytes) -> list[Any]:
    """What `Reader.take` would have given."""
    return memoryview(numbers).cast("d").tolist()


Writer = Callable[[Reader], str]  # gives some of the members of an object, or none


def members(fields: dict[str, Any]) -> str:
    """An object without its braces."""
    return _encode(fields)[1:-1]


@lru_cache(maxsize=1024)
def single(number: float) -> float:
    """As Java prints a 32-bit float: 18.62, and not 18.6200008392334."""
    return float(str(np.float32(number))) + 0.0  # never -0.0, which the cache takes for 0.0


def looks_of(item: float, variant_key: str, prefix: str = "") -> tuple[str, dict[str, Any]]:
    """An item's name, and whichever of a colour and a variant it has."""
    name, colour, variant = describe_item(int(item))
    looks = {f"{prefix}colour": colour, prefix + variant_key: variant}
    return name, {key: value for key, value in looks.items() if value}
