"""The arithmetic of a parametric animation, in Malmo's grammar and with its 32-bit numbers."""

import math
import re
from collections.abc import Iterator
from typing import Annotated

from oresund.errors import OresundError
from oresund.kernels import Float32, Int32, Rows, inlined, kernel, record
from oresund.sim.decorators.dice import Dice, next_float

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
