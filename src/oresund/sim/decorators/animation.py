"""MERGED: The arithmetic of a parametric animation, in Malmo's grammar and with its 32-bit numbers.

`AnimationDecorator`: a picture that bounces round a box, or follows three expressions.
"""

import math
import re
from collections.abc import Iterator
from typing import Annotated, Any

import numpy as np

from oresund import mission as xml
from oresund.errors import OresundError
from oresund.kernels import Float32, Int32, Ref, Rows, inlined, kernel, record
from oresund.kernels.storage import Storage
from oresund.mission.values import WORLD_RADIUS
from oresund.sim.build.drawing import Sketch
from oresund.sim.build.shapes import FIGURE, SPHERE, Brush, Picture, paint
from oresund.sim.decorators.base import Decoration, refuse_excess
from oresund.sim.decorators.java_random import FRESH, Dice, next_float, seed_dice, seed_of
from oresund.sim.decorators.sequence import stock_of
from oresund.sim.state import Episode

LONGEST_EXPRESSION, DEEPEST = 1000, 32  # characters; values waiting for an operator
_OPERATIONS = "number t rand negative sin cos tan asin acos atan abs + - * / % ^".split()
NUMBER, TIME, RAND, NEGATIVE, SIN, COS, TAN, ASIN, ACOS, ATAN, ABS = range(11)
ADD, SUBTRACT, MULTIPLY, DIVIDE, REMAINDER, POWER = range(11, 17)
_PRECEDENCE = {"(": 0, "+": 2, "-": 2, "*": 3, "/": 3, "^": 4, "negative": 5}
_TIGHTEST = 6  # that of functions, and of %
_TOKEN = re.compile(r"[0-9]+\.?[0-9]*|\.[0-9]+|a?(?:sin|cos|tan)|abs|rand|\S")
_GRAMMAR = "Use numbers, t, rand, + - * / % ^, brackets, abs, sin, cos, tan, asin, acos and atan."


@record
class Step:
    """One of a program for a stack machine."""

    operation: Int32
    number: Float32


@record
class Pile:
    """That machine's stack."""

    values: Annotated[Rows[Float32], DEEPEST]


def compile_expression(text: str) -> list[tuple[int, float]]:
    """The fields of each `Step`. Raises `OresundError`."""
    if len(text) > LONGEST_EXPRESSION:
        raise OresundError(f"an expression may be at most {LONGEST_EXPRESSION:,} characters long.")
    steps, depth = [], 0
    for word in _in_postfix(text):
        operation = _OPERATIONS.index(word) if word in _OPERATIONS else NUMBER
        steps.append((operation, min(float(word), 3e38) if operation == NUMBER else 0.0))
        depth += (operation <= RAND) - (operation >= ADD)
        if depth > DEEPEST - 2:  # three expressions share the pile
            raise _malformed(text, "is nested too deeply")
    return steps


def _in_postfix(text: str) -> Iterator[str]:
    waiting: list[str] = []
    wants_value = True
    for token in _TOKEN.findall(text):
        word = "negative" if token == "-" and wants_value else token
        is_value = word in ("t", "rand") or bool(re.match(r"\.?[0-9]", word))
        opens = word == "(" or word in _OPERATIONS[NEGATIVE:ADD]
        closes = word in _OPERATIONS[ADD:] or (word == ")" and "(" in waiting)
        if not ((is_value or opens) if wants_value else closes):
            raise _malformed(text, f"cannot have {token!r} where it does")
        if is_value:
            yield word
        elif opens:
            waiting.append(word)
        else:
            binding = 1 if word == ")" else _PRECEDENCE.get(word, _TIGHTEST) + (word == "^")
            while waiting and _PRECEDENCE.get(waiting[-1], _TIGHTEST) >= binding:
                yield waiting.pop()
            waiting = waiting[:-1] if word == ")" else [*waiting, word]
        wants_value = not is_value and word != ")"
    if wants_value or "(" in waiting:
        raise _malformed(text, "is unfinished")
    yield from reversed(waiting)


def _malformed(text: str, problem: str) -> OresundError:
    return OresundError(f"the expression {text.strip()[:80]!r} {problem}. {_GRAMMAR}")


@kernel
def run_steps(steps: Rows[Step], time: int, dice: Dice, pile: Pile) -> None:
    """Each expression leaves its value on the pile, from the bottom up."""
    values, top = pile.values, -1
    for step in steps:
        if step.operation <= RAND:
            top += 1
            given = time if step.operation == TIME else step.number
            values[top] = next_float(dice) if step.operation == RAND else given
        elif step.operation < ADD:
            values[top] = _function(step.operation, values[top])
        else:
            top -= 1
            values[top] = _combined(step.operation, values[top], values[top + 1])


@inlined
def _function(operation: int, value: float) -> float:
    if operation in (NEGATIVE, ABS):
        return -value if operation == NEGATIVE else abs(value)
    if operation in (SIN, COS):
        return math.sin(value) if operation == SIN else math.cos(value)
    if operation in (ASIN, ACOS):
        return math.asin(value) if operation == ASIN else math.acos(value)
    return math.tan(value) if operation == TAN else math.atan(value)


@inlined
def _combined(operation: int, left: float, right: float) -> float:
    if operation in (ADD, SUBTRACT):
        return left + right if operation == ADD else left - right
    if operation in (MULTIPLY, DIVIDE):
        return left * right if operation == MULTIPLY else left / right
    if operation == POWER:
        return math.pow(left, right)
    whole, divisor = (left + 0.5) // 1, (right + 0.5) // 1  # the remainder is of whole numbers
    return math.copysign(abs(whole) % abs(divisor), whole)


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
        if episode.world.overflow:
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
