"""The decorators that go on changing the world while a mission runs."""

from typing import Annotated

from oresund.mission.element import Element
from oresund.mission.elements.decorating import (
    RANDOM,
    BlockChoice,
    BlockType,
    Bounds,
    Probability,
    Seed,
    Seeded,
)
from oresund.mission.elements.drawing import DrawingDecorator
from oresund.mission.elements.targets import BlockSpec, Pos
from oresund.mission.layout import Always, Tag
from oresund.mission.values import LARGEST_INTEGER, Cell, Integer, IntegerOr

TURN_BASED = "turnbased"
LONGEST_SNAKE = 100_000  # blocks

_SnakeLength = Annotated[int, Integer(0, LONGEST_SNAKE)]


class MovingTargetDecorator(Element):
    arena_bounds: Annotated[Bounds, Tag("ArenaBounds")]
    start_pos: Annotated[Pos, Tag("StartPos")]
    seed: Annotated[Seed, Tag("Seed")]
    update_speed: Annotated[int | str, Tag("UpdateSpeed"), IntegerOr(TURN_BASED, LARGEST_INTEGER)]
    permeable_blocks: Annotated[BlockSpec, Tag("PermeableBlocks")]
    block_type: BlockType
    requires_air_above: bool = True


class Parametric(Element):
    """Expressions in `t`, the number of updates so far."""

    x: Annotated[str, Tag("x")]
    y: Annotated[str, Tag("y")]
    z: Annotated[str, Tag("z")]
    seed: Seed = RANDOM  # of `rand`


class Linear(Element):
    canvas_bounds: Annotated[Bounds, Tag("CanvasBounds")]
    initial_pos: Annotated[Pos, Tag("InitialPos")]
    initial_velocity: Annotated[Pos, Tag("InitialVelocity")]  # blocks an update


class AnimationDecorator(Element):
    motion: Parametric | Linear
    picture: DrawingDecorator
    ticks_per_update: int = 1


class SnakeBlock(BlockChoice):
    """Malmo accepts a lifetime here and does not use it."""

    lifetime: int = 1
    lifetime_variance: int = 0


class SnakeOrigin(Element, tag="SizeAndPosition"):
    x_origin: Cell = 0
    y_origin: Cell = 55
    z_origin: Cell = 0
    y_min: Cell = 32
    y_max: Cell = 250


class SnakeDecorator(Seeded):
    fresh_block: Annotated[SnakeBlock, Tag("FreshBlock")]
    stale_block: Annotated[SnakeBlock, Tag("StaleBlock")]
    gap_probability: Annotated[Probability, Tag("GapProbability")]
    stairs_probability: Annotated[Probability, Tag("StairsProbability")]
    turn_probability: Annotated[Probability, Tag("TurnProbability")]
    origin: SnakeOrigin
    speed_in_ticks: Annotated[int, Tag("SpeedInTicks"), Always()] = 6
    max_length: Annotated[_SnakeLength, Tag("MaxLength"), Always()] = 30
    max_stair_length: Annotated[_SnakeLength, Tag("MaxStairLength"), Always()] = 20
