"""The decorators that set a goal: a structure to copy, or a place to find."""

from typing import Annotated, Literal

from oresund.mission.element import Element
from oresund.mission.elements.decorating import BlockType, Bounds
from oresund.mission.elements.targets import Pos
from oresund.mission.layout import Always, Tag
from oresund.mission.values import WORLD_RADIUS, BlockName, Number

_Distance = Annotated[float, Number(0, WORLD_RADIUS)]  # blocks


class BuildBattleDecorator(Element):
    goal_bounds: Annotated[Bounds, Tag("GoalStructureBounds")]
    player_bounds: Annotated[Bounds, Tag("PlayerStructureBounds")]
    on_correct: Annotated[BlockType | None, Tag("BlockTypeOnCorrectPlacement")] = None
    on_incorrect: Annotated[BlockType | None, Tag("BlockTypeOnIncorrectPlacement")] = None


class RandomPlacement(Element, tag="randomPlacementProperties"):
    """Malmo accepts the last three and does not use them."""

    origin: Annotated[Pos | None, Tag("origin")] = None  # the spawn point by default
    min_radius: Annotated[_Distance, Tag("minRadius")]
    max_radius: Annotated[_Distance, Tag("maxRadius")]
    block: Annotated[BlockName, Tag("block")]
    placement: Annotated[Literal["sphere", "circle", "surface"], Tag("placement"), Always()] = (
        "sphere"
    )
    randomized_radius: Annotated[bool, Tag("randomizedRadius")] = False
    min_randomized_radius: Annotated[float, Tag("minRandomizedRadius")] = 10.0
    max_randomized_radius: Annotated[float, Tag("maxRandomizedRadius")] = 64.0


class NavigationDecorator(Element):
    target: RandomPlacement
    randomize_compass_location: Annotated[bool, Tag("randomizeCompassLocation")]
    min_randomized_distance: Annotated[_Distance, Tag("minRandomizedDistance")] = 0.0
    max_randomized_distance: Annotated[_Distance, Tag("maxRandomizedDistance")] = 8.0
