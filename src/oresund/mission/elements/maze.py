"""A maze with a way through it."""

from typing import Annotated

from oresund.mission.element import Element
from oresund.mission.elements.decorating import (
    AddQuitProducer,
    BlockChoice,
    Height,
    Probability,
    Seeded,
)
from oresund.mission.elements.targets import ItemSpec
from oresund.mission.flat_world import WORLD_HEIGHT
from oresund.mission.layout import Always, Tag
from oresund.mission.values import Cell, Integer

_Positive = Annotated[int, Integer(low=1)]


class MazeSize(Element, tag="SizeAndPosition"):
    width: _Positive = 10  # cells, along x
    length: _Positive = 10  # cells, along z
    height: int = 100  # blocks that are cleared
    scale: _Positive = 1  # blocks along each side of a cell
    x_origin: Cell = 0
    y_origin: Cell = 55  # of the floor
    z_origin: Cell = 0


class MazeBlock(BlockChoice):
    height: Height = 1  # above the floor
    height_variance: Annotated[int, Integer(0, WORLD_HEIGHT)] = 0


class MazeTerminus(MazeBlock):
    fixed_to_edge: bool = False


class WaypointBlock(MazeBlock):
    """It is as high as the path, whatever its own height."""


class WaypointItem(ItemSpec):
    """It lies on the path."""


class Waypoints(Element):
    quantity: int
    marker: WaypointBlock | WaypointItem


class AddNavigationObservations(Element):
    """Gives every agent the corners of the shortest path as subgoals."""


class MazeDecorator(Seeded):
    allow_diagonal_movement: Annotated[bool, Tag("AllowDiagonalMovement"), Always()] = False
    size: MazeSize
    start_block: Annotated[MazeTerminus, Tag("StartBlock")]
    end_block: Annotated[MazeTerminus, Tag("EndBlock")]
    path_block: Annotated[MazeBlock, Tag("PathBlock")]
    floor_block: Annotated[MazeBlock, Tag("FloorBlock")]
    gap_block: Annotated[MazeBlock, Tag("GapBlock")]
    optimal_path_block: Annotated[MazeBlock | None, Tag("OptimalPathBlock")] = None
    subgoal_block: Annotated[MazeBlock | None, Tag("SubgoalBlock")] = None
    waypoints: Waypoints | None = None
    gap_probability: Annotated[Probability, Tag("GapProbability")]
    quit: AddQuitProducer | None = None
    navigation: AddNavigationObservations | None = None
