"""The places, blocks and items that handlers refer to."""

from oresund.mission.element import Element
from oresund.mission.values import BlockNames, Colours, Coordinate, ItemNames, Variants


class Pos(Element):
    x: Coordinate
    y: Coordinate
    z: Coordinate


class BlockSpec(Element):
    """Any block of these types. An empty list of colours or variants allows all."""

    type: BlockNames
    variant: Variants = ()
    colour: Colours = ()
    amount: int = 1


class ItemSpec(Element):
    """Any item of these types. An empty list of colours or variants allows all."""

    type: ItemNames
    variant: Variants = ()
    colour: Colours = ()
    amount: int = 1
