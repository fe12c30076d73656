"""Errors that point at a place in a mission."""

from oresund.errors import NotSimulatedError, OresundError
from oresund.terminal import escaped


class MissionError(OresundError):
    """An error in a mission, shown as `file:line: <Element>: problem` as far as is known."""

    def __init__(
        self,
        problem: str,
        *,
        source: str | None = None,
        line: int | None = None,
        element: str | None = None,
    ) -> None:
        super().__init__(problem)
        self.problem = problem
        self.source = source
        self.line = line
        self.element = element

    def __str__(self) -> str:
        place = ":".join(str(part) for part in (self.source, self.line) if part)
        element = self.element and f"<{self.element}>"
        return escaped(": ".join(part for part in (place, element, self.problem) if part))


class UnsupportedError(MissionError, NotSimulatedError):
    """The mission is valid in Malmo, but asks for something that Oresund does not simulate."""
