"""The arguments of a slash command."""

import math
import re
from collections.abc import Callable, Sequence
from typing import Any

from oresund.errors import OresundError, unknown_name
from oresund.game.geometry import Cell, Point
from oresund.mission.values import LARGEST_INTEGER, WORLD_RADIUS
from oresund.sim.live.slash.nbt import number_in, read_nbt

Offset = Callable[[float], float]  # maps the value of `~` to the argument's value
_NUMBER = re.compile(r"[+-]?([0-9]++\.?[0-9]*+|\.[0-9]+)([eE][+-]?[0-9]{1,2})?")


class Arguments:
    """Parses arguments in order. Each method raises `OresundError` where the game would refuse."""

    def __init__(self, command: str, text: str) -> None:
        self.command, self._words = command, text.split()[::-1]

    def __len__(self) -> int:
        return len(self._words)

    def refusal(self, problem: str) -> OresundError:
        """An error for the caller to raise."""
        return OresundError(f"/{self.command}: {problem}")

    def take(self, what: str, default: str | None = None) -> str:
        """The next argument. `what` names it in errors."""
        if not self._words and default is None:
            raise self.refusal(f"{what} is missing.")
        return self._words.pop() if self._words else str(default)

    def skip(self, word: str) -> bool:
        """Consume the next argument if it equals `word`."""
        return self._words[-1:] == [word] and bool(self._words.pop())

    def rest(self) -> str:
        """The remaining arguments, as one string."""
        words, self._words = self._words[::-1], []
        return " ".join(words)

    def choice(self, what: str, names: Sequence[str], default: str | None = None) -> str:
        """One of some names, with or without the game's namespace."""
        word = plain_name(self.take(f"the {what}", default))
        if word not in names:
            raise self.refusal(unknown_name(what, word, names))
        return word

    def integer(
        self,
        what: str,
        low: int = -LARGEST_INTEGER,
        high: int = LARGEST_INTEGER,
        default: int | None = None,
    ) -> int:
        """A whole number from `low` to `high`."""
        word = self.take(what, None if default is None else str(default))
        if not re.fullmatch(r"[+-]?[0-9]{1,10}", word) or not low <= int(word) <= high:
            raise self.refusal(
                f"{what} must be a whole number from {low:,} to {high:,}, not {word[:40]!r}."
            )
        return int(word)

    def offset(self, what: str, *, centred: bool = False) -> Offset:
        """A number, or `~` and perhaps one. If `centred`, a whole number means a cell's middle."""
        word = self.take(what)
        relative, digits = word.startswith("~"), word.removeprefix("~")
        if word != "~" and (not _NUMBER.fullmatch(digits) or abs(float(digits)) > WORLD_RADIUS):
            raise self.refusal(
                f"{what} must be a number within ±{WORLD_RADIUS:,}, not {word[:40]!r}."
            )
        number = float(digits or 0) + 0.5 * (centred and not relative and "." not in word)
        return lambda here: number_in(number + here * relative, -WORLD_RADIUS, WORLD_RADIUS)

    def point(self, *, centred: bool = True) -> Callable[[Point], Point]:
        """x, y and z."""
        x, y, z = (self.offset(axis, centred=centred and axis != "y") for axis in "xyz")
        return lambda here: Point(x(here.x), y(here.y), z(here.z))

    def cell(self) -> Callable[[Point], Cell]:
        """x, y and z of a block."""
        point = self.point(centred=False)

        def cell_from(here: Point) -> Cell:
            x, y, z = point(here)
            return math.floor(x), math.floor(y), math.floor(z)

        return cell_from

    def nbt(self) -> dict[str, Any]:
        """The remaining arguments, as a data tag; empty if there are none."""
        return read_nbt(self.rest() or "{}")


def plain_name(name: object) -> str:
    """A block's, an item's or an entity's id, as the game compares it."""
    return str(name).lower().removeprefix("minecraft:")
