"""How an action's numbers become commands."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from oresund.mission import AgentHandler
from oresund.sim.state import DIAL
from oresund.sim.verbs import parse_command


@dataclass(frozen=True)
class Choices:
    """A whole number for each menu. An entry is commands with `;` between them, or none."""

    menus: tuple[tuple[str, ...], ...]

    @property
    def size(self) -> int:
        """Numbers in an action."""
        return len(self.menus)

    def entries(self, handlers: Sequence[AgentHandler]) -> Iterator[tuple[Any, ...]]:
        """The rows of `Plan.menu`."""
        for dimension, menu in enumerate(self.menus):
            for choice, entry in enumerate(menu):
                for text in filter(str.strip, entry.split(";")):
                    yield dimension, choice, parse_command(text, handlers)


@dataclass(frozen=True)
class Dials:
    """A real number for each verb, sent as its argument on every step."""

    verbs: tuple[str, ...]
    low: tuple[float, ...]
    high: tuple[float, ...]

    @property
    def size(self) -> int:
        """Numbers in an action."""
        return len(self.verbs)

    def entries(self, handlers: Sequence[AgentHandler]) -> Iterator[tuple[Any, ...]]:
        """The rows of `Plan.menu`."""
        for dimension, verb in enumerate(self.verbs):
            yield dimension, DIAL, parse_command(f"{verb} 1", handlers)


Actions = Choices | Dials
