"""`AnimationDecorator`: a picture that bounces round a box, or follows three expressions."""

import math
from typing import Annotated, Any

import numpy as np

from oresund import mission as xml
from oresund.errors import OresundError
from oresund.kernels import Int32, Ref, Rows, inlined, kernel, record
from oresund.kernels.storage import Storage
from oresund.mission.values import WORLD_RADIUS
from oresund.sim.decorators.decoration import Decoration, refuse_excess
from oresund.sim.decorators.dice import FRESH, Dice, seed_dice, seed_of
from oresund.sim.decorators.expressions import RAND, Pile, Step, compile_expression, run_steps
from oresund.sim.decorators.stills import stock_of
from oresund.sim.drawing import Sketch
from oresund.sim.painting import FIGURE, SPHERE, Brush, Picture, paint
from oresund.sim.state import Episode

MOST_ANIMATED_BLOCKS = 1_000_000  # since they can be drawn on every tick
WAITING, ERASING, DRAWING = range(3)

Vector = Annotated[Rows[float], 3]


@record
class Animation:
    """The design. A linear one has no steps."""

    picture: Ref[Picture]
    steps: Rows[Step]
    seed: int
    period: int  # ticks
    origin: Vector
    velocity: Vector
    lowest: Vector  # this and `highest` are where the origin's cell may be, with a move added
    highest: Vector


@record
class Frame:
    """The memory."""

    dice: Dice
    pile: Pile
    number: int
    waited: int  # ticks
    origin: Vector
    velocity: Vector
    drawn_at: Vector
    phase: int
    stroke: int  # from which that phase goes on


def prepare(animation: xml.AnimationDecorator, _: xml.Mission) -> Decoration:
    """Check it, and make it data."""
    sketch, motion = Sketch(animation.picture.drawings), animation.motion
    refuse_excess(animation, sketch.block_count, MOST_ANIMATED_BLOCKS, "blocks")
    fields = _linear(motion, sketch) if isinstance(motion, xml.Linear) else _parametric(motion)
    period = max(animation.ticks_per_update, 0) // 2 + 1  # Malmo counts each idle tick twice
    return Decoration(
        element=animation,
        design=Storage.single(Animation, picture=sketch.picture, period=period, **fields),
        build=_build,
        update=_update,
        memory=Frame,
        varies=fields.get("seed") == FRESH,
        stock=stock_of(sketch),
    )


def _xyz(point: xml.Pos | xml.Corner) -> Any:
    return np.array([point.x, point.y, point.z])


def _linear(motion: xml.Linear, sketch: Sketch) -> dict[str, Any]:
    """Malmo takes a block to be centred on its cell's corner, sideways."""
    corners = []
    for shape, *ends, _, _, _ in sketch.strokes.tolist():
        one, other = np.array(ends[:3]), np.array(ends[3:])
        if shape < FIGURE:
            corners += [one - other[0], one + other[0]] if shape == SPHERE else [one, other]
    cells, shift = np.array(corners or [(0, 0, 0)]), np.array([0.5, 0, 0.5])
    return {
        "origin": _xyz(motion.initial_pos),
        "velocity": _xyz(motion.initial_velocity),
        "lowest": _xyz(motion.canvas_bounds.min) - cells.min(0) + shift,
        "highest": _xyz(motion.canvas_bounds.max) - cells.max(0) + shift,
    }


def _parametric(motion: xml.Parametric) -> dict[str, Any]:
    try:
        steps = [
            step for text in (motion.x, motion.y, motion.z) for step in compile_expression(text)
        ]
    except OresundError as error:
        raise motion.error(str(error)) from None
    return {"steps": steps, "seed": seed_of(motion.seed) if (RAND, 0) in steps else 0}


@inlined
def _brush(frame: Frame) -> Brush:
    return Brush(frame.drawn_at[0], frame.drawn_at[1], frame.drawn_at[2], frame.phase == ERASING)


@kernel
def _build(episode: Episode, animation: Animation, frame: Frame, _: Rows[Int32]) -> None:
    seed_dice(frame.dice, animation.seed, episode.world)
    frame.number = frame.waited = frame.stroke = frame.phase = 0
    for axis in range(3):
        frame.origin[axis], frame.velocity[axis] = animation.origin[axis], animation.velocity[axis]
    if len(animation.steps):
        _follow_expressions(animation, frame)
    for axis in range(3):
        frame.drawn_at[axis] = frame.origin[axis]
    paint(episode.world, animation.picture, 0, _brush(frame))


@kernel
def _update(episode: Episode, animation: Animation, frame: Frame, _: Rows[Int32]) -> None:
    if frame.phase == WAITING:
        frame.waited += 1
        if frame.waited >= animation.period:
            _move(animation, frame)
    while frame.phase != WAITING:
        frame.stroke = paint(episode.world, animation.picture, frame.stroke, _brush(frame))
        if episode.world.short_of:
            return
        frame.stroke, frame.phase = 0, DRAWING if frame.phase == ERASING else WAITING
        for axis in range(3):
            frame.drawn_at[axis] = frame.origin[axis]


@inlined
def _move(animation: Animation, frame: Frame) -> None:
    """It is drawn again only once its origin is in another cell."""
    frame.number, frame.waited = frame.number + 1, 0
    if len(animation.steps):
        _follow_expressions(animation, frame)
    for axis in range(3):
        cell = math.floor(frame.drawn_at[axis])
        if not animation.lowest[axis] <= cell + frame.velocity[axis] <= animation.highest[axis]:
            frame.velocity[axis] = -frame.velocity[axis]
        if abs(frame.origin[axis] + frame.velocity[axis]) <= WORLD_RADIUS:
            frame.origin[axis] += frame.velocity[axis]
        if math.floor(frame.origin[axis]) != cell:
            frame.phase = ERASING


@kernel
def _follow_expressions(animation: Animation, frame: Frame) -> None:
    """It stays where it is rather than go to no place, or out of the world."""
    run_steps(animation.steps, frame.number, frame.dice, frame.pile)
    values = frame.pile.values
    if abs(values[0]) + abs(values[1]) + abs(values[2]) <= WORLD_RADIUS:
        for axis in range(3):
            frame.origin[axis] = values[axis]
