"""A building of rooms, with obstacles between its start and its goal."""

import re
from typing import Annotated, Literal

from oresund.mission.element import Element
from oresund.mission.layout import Tag
from oresund.mission.values import LARGEST_INTEGER, Integer, Natural, Number

SMALLEST_ROOM, LARGEST_BUILDING = 7, 50  # blocks

_Share = Annotated[float, Number(0, 1)]
_Size = Annotated[int, Integer(SMALLEST_ROOM, LARGEST_BUILDING)]


class Complexity(Element, tag="complexity"):
    building: Annotated[_Share, Tag("building")]
    path: Annotated[_Share, Tag("path")]
    division: Annotated[_Share, Tag("division")]
    obstacle: Annotated[_Share, Tag("obstacle")]
    hint: Annotated[_Share, Tag("hint")]


class Divisions(Element, tag="divisions"):
    south_north: Annotated[Natural, Tag("southNorth")]
    east_west: Annotated[Natural, Tag("eastWest")]
    above_below: Annotated[Natural, Tag("aboveBelow")]


class HorizontalObstacles(Element, tag="horizontalObstacles"):
    gap: Annotated[Natural, Tag("gap")]
    bridge: Annotated[Natural, Tag("bridge")]
    door: Annotated[Natural, Tag("door")]
    puzzle: Annotated[Natural, Tag("puzzle")]
    jump: Annotated[Natural, Tag("jump")]


class VerticalObstacles(Element, tag="verticalObstacles"):
    stairs: Annotated[Natural, Tag("stairs")]
    ladder: Annotated[Natural, Tag("ladder")]
    jump: Annotated[Natural, Tag("jump")]


class Specification(Element, tag="specification"):
    width: Annotated[_Size, Tag("width")]
    height: Annotated[_Size, Tag("height")]
    length: Annotated[_Size, Tag("length")]
    path_length: Annotated[Natural, Tag("pathLength")]  # obstacles; 0 passes through every room
    divisions: Divisions
    horizontal_obstacles: HorizontalObstacles
    vertical_obstacles: VerticalObstacles
    hint_likelihood: Annotated[_Share, Tag("hintLikelihood")]


class ClassroomDecorator(Element):
    design: Complexity | Specification
    seed: str = ""  # anything but a 32-bit number is random
    palette: Literal["default", "random", "dungeon", "pyramid", "igloo"] = "default"

    @property
    def fixed_seed(self) -> int | None:
        """None if each episode has its own."""
        if not re.fullmatch(r"[+-]?[0-9]{1,20}", self.seed):
            return None
        return int(self.seed) if -LARGEST_INTEGER - 1 <= int(self.seed) <= LARGEST_INTEGER else None
