"""The handlers that tell an agent what it senses."""

from typing import Annotated

from oresund.mission.element import Element
from oresund.mission.elements.targets import Pos
from oresund.mission.layout import ONE_OR_MORE, Attribute, Tag
from oresund.mission.values import Coordinate, Integer, Number, Text

LONGEST_FRAME_SIDE = 16_384  # pixels

_Key = Annotated[str, Text(r"([^\W\d]|:)[\w.:-]*", "a name without spaces, such as floor3x3")]
_Pixels = Annotated[int, Integer(1, LONGEST_FRAME_SIDE)]
_Fraction = Annotated[float, Number(0, 1)]


class ObservationFromFullStats(Element):
    """Position, heading, health, time and scores."""


class ObservationFromHotBar(Element):
    """The first nine slots of the inventory."""


class ObservationFromFullInventory(Element):
    flat: bool = True


class ObservationFromRay(Element):
    include_nbt: Annotated[bool, Attribute("includeNBT")] = False


class Grid(Element):
    """A box of cells, corners included. Malmo drops the corners' fractions."""

    name: _Key
    absolute_coords: bool = False
    min: Annotated[Pos, Tag("min")]
    max: Annotated[Pos, Tag("max")]


class ObservationFromGrid(Element):
    grids: Annotated[tuple[Grid, ...], ONE_OR_MORE]


class Range(Element):
    name: _Key
    xrange: Coordinate  # blocks to either side
    yrange: Coordinate
    zrange: Coordinate
    update_frequency: Annotated[int, Attribute("update_frequency")] = 1  # ticks between reports


class ObservationFromNearbyEntities(Element):
    ranges: Annotated[tuple[Range, ...], ONE_OR_MORE]


class DepthScaling(Element):
    min: _Fraction = 0.0
    max: _Fraction = 1.0
    autoscale: bool = True


class VideoProducer(Element):
    width: Annotated[_Pixels, Tag("Width")]
    height: Annotated[_Pixels, Tag("Height")]
    depth_scaling: DepthScaling = DepthScaling()
    want_depth: Annotated[bool, Attribute("want_depth")] = False
    viewpoint: Annotated[int, Integer(0, 2)] = 0  # first person, from behind, from the front


Observation = (
    ObservationFromFullStats
    | ObservationFromHotBar
    | ObservationFromFullInventory
    | ObservationFromRay
    | ObservationFromGrid
    | ObservationFromNearbyEntities
    | VideoProducer
)
