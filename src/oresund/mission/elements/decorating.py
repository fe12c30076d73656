"""The parts that several decorators share."""

from typing import Annotated

from oresund.mission.element import Element
from oresund.mission.flat_world import WORLD_HEIGHT
from oresund.mission.layout import Content, Tag
from oresund.mission.values import (
    BlockName,
    BlockNames,
    Cell,
    Colour,
    Colours,
    Face,
    Integer,
    IntegerOr,
    Variant,
    Variants,
)

RANDOM = "random"  # in place of a seed: a new one for each episode
LARGEST_SEED = 2**63 - 1

Seed = Annotated[int | str, IntegerOr(RANDOM, LARGEST_SEED)]
Height = Annotated[int, Integer(-WORLD_HEIGHT, WORLD_HEIGHT)]  # blocks


class Corner(Element):
    x: Cell
    y: Cell
    z: Cell


class Bounds(Element):
    """A box of cells, corners included."""

    min: Annotated[Corner, Tag("min")]
    max: Annotated[Corner, Tag("max")]


class BlockType(Element):
    """One block, as a drawing would give it."""

    type: BlockName
    variant: Variant | None = None
    colour: Colour | None = None
    face: Face | None = None


class BlockChoice(Element):
    """A decorator picks one from each list. With no type, the block is air."""

    type: BlockNames = ()
    variant: Variants = ()
    colour: Colours = ()


class Probability(Element):
    """A decorator picks one that is within `variance` of `value`."""

    value: Annotated[float, Content()]
    variance: float = 0.0


class Seeded(Element):
    """`material_seed` picks the blocks, and `seed` all else. Without it, `seed` does both."""

    seed: Annotated[Seed, Tag("Seed")]
    material_seed: Annotated[Seed | None, Tag("MaterialSeed")] = None


class AddQuitProducer(Element):
    description: str = ""
