"""The base of every mission element.

An element is declared once, as a class. Reading, checking and writing all follow from that:

    class Example(Element):                        # <Example
        turn_speed: float = 180.0                  #     turnSpeed="90">
        width: Annotated[int, Tag("Width")]        #   <Width>320</Width>
        placement: Placement | None = None         #   <Placement .../>
        shapes: tuple[DrawBlock | DrawLine, ...]   #   <DrawLine .../> <DrawBlock .../>

A field without a default is required. A `Value` in `Annotated` narrows what a field may hold.
"""

from dataclasses import dataclass, field
from typing import ClassVar, dataclass_transform

from oresund.errors import OresundError
from oresund.mission.errors import MissionError
from oresund.mission.layout import Layout, layout_of


@dataclass_transform(frozen_default=True, kw_only_default=True, field_specifiers=(field,))
class _Declared:
    """Makes each subclass a frozen, keyword-only dataclass, whose tag defaults to its name."""

    tag: ClassVar[str]
    layout: ClassVar[Layout]

    def __init_subclass__(cls, tag: str | None = None) -> None:
        cls.tag = tag or cls.__name__
        cls.layout = layout_of(dataclass(frozen=True, kw_only=True)(cls))


class Element(_Declared):
    """An immutable part of a mission. It is checked when made, from XML or from Python."""

    line: int | None = field(default=None, compare=False, repr=False)

    def __post_init__(self) -> None:
        values = vars(self)
        for slot in self.layout.slots:
            if (value := values[slot.field]) is not slot.default:
                try:
                    values[slot.field] = slot.check(value)
                except MissionError:
                    raise  # already points at a child
                except OresundError as error:
                    raise self.error(f"{slot.name}: {error}") from None

    def error(self, problem: str, source: str | None = None) -> MissionError:
        """An error, for the caller to raise, that gives this element's name and line."""
        return MissionError(problem, source=source, line=self.line, element=self.tag)
