"""Commands as text, and which of an agent's handlers accepts each."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from oresund.errors import OresundError, unknown_name
from oresund.mission import (
    AbsoluteMovementCommands,
    AgentHandler,
    CommandHandler,
    ContinuousMovementCommands,
    DiscreteMovementCommands,
    MissionQuitCommands,
)
from oresund.mission.values import WORLD_RADIUS
from oresund.mission.vocabulary import VERBS

BLOCK_VERBS = frozenset(("attack", "use", "jumpuse"))  # they can break or place a block

# Operations. The continuous ones take `a` from -1 to 1, and switches are on when it is above 0.
MOVE, STRAFE, TURN, PITCH, JUMP, CROUCH, ATTACK, USE = range(8)
STEP = 8  # a cell forward (a), right (b) and up (c)
COMPASS_STEP = 9  # a cell east (a), south (b) and up (c)
QUARTER_TURN, LOOK = 10, 11  # by the sign of a
TP, TP_X, TP_Y, TP_Z, SET_YAW, SET_PITCH = range(12, 18)  # to (a, b, c), or to a
QUIT = 18

RATES = {"move": MOVE, "strafe": STRAFE, "turn": TURN, "pitch": PITCH}
SWITCHES = {"jump": JUMP, "crouch": CROUCH, "attack": ATTACK, "use": USE}
PLACINGS = {"tpx": TP_X, "tpy": TP_Y, "tpz": TP_Z, "setyaw": SET_YAW, "setpitch": SET_PITCH}
COMPASS = {"north": (0, -1), "south": (0, 1), "east": (1, 0), "west": (-1, 0)}
_VERB_NUMBERS = {verb.lower(): number for number, verb in enumerate(VERBS)}

Arguments = tuple[int, float, float, float]


class Parsed(NamedTuple):
    """The fields of a `Command`."""

    operation: int
    verb: int
    role: int
    a: float
    b: float
    c: float
    due: int = 0


def verb_number(verb: str) -> int:
    """A verb's place in Malmo's list."""
    return _VERB_NUMBERS[verb.lower()]


def command_handlers(handlers: Iterable[AgentHandler]) -> list[CommandHandler]:
    """Those of an agent's handlers that take commands, in the order that they are asked."""
    return [handler for handler in handlers if isinstance(handler, CommandHandler)]


def parse_command(text: str, handlers: Sequence[AgentHandler], role: int = 0) -> Parsed:
    """What the first handler that accepts a command makes of it."""
    verb, _, parameter = text.strip().partition(" ")
    verb, known = verb.lower(), []
    for handler in command_handlers(handlers):
        allowed = [each.lower() for each in handler.allowed_verbs]
        known += allowed
        if verb in allowed and (arguments := _read(handler, verb, parameter, text)):
            operation, a, b, c = arguments
            return Parsed(operation, verb_number(verb), role, a, b, c)
    if verb in known:
        raise OresundError(f"no handler of this mission acts on {text!r}. Try '{verb} 1'.")
    raise OresundError(unknown_name("command", verb, dict.fromkeys(known)))


def _read(handler: CommandHandler, verb: str, parameter: str, text: str) -> Arguments | None:
    match handler:
        case ContinuousMovementCommands():
            return _continuous(verb, parameter, text)
        case DiscreteMovementCommands() if verb not in BLOCK_VERBS:
            return _discrete(verb, parameter, text)
        case AbsoluteMovementCommands() if verb == "tp":
            x, y, z = _numbers(parameter, 3, text)
            return TP, x, y, z
        case AbsoluteMovementCommands():
            return PLACINGS[verb], _numbers(parameter, 1, text)[0], 0, 0
        case MissionQuitCommands():
            return QUIT, 0, 0, 0
    raise OresundError(f"Oresund does not simulate the {verb!r} of {handler.tag}. Leave it out.")


def _continuous(verb: str, parameter: str, text: str) -> Arguments | None:
    if verb in RATES:
        return RATES[verb], _numbers(parameter, 1, text)[0], 0, 0
    if verb in ("attack", "use") and parameter not in ("0", "1"):
        return None
    return SWITCHES[verb], parameter == "1", 0, 0  # as in Malmo, "1.0" means off


def _discrete(verb: str, parameter: str, text: str) -> Arguments | None:
    up, action = verb.startswith("jump"), verb.removeprefix("jump")
    if way := COMPASS.get(action.removeprefix("move")):
        return COMPASS_STEP, *way, up
    if not action:
        return STEP, 0, 0, up
    (number,) = _numbers(parameter, 1, text)
    sign = (number > 0) - (number < 0)
    if action in ("turn", "look"):
        return QUARTER_TURN if action == "turn" else LOOK, sign, 0, 0
    if not sign and not up:
        return None
    return (STEP, sign, 0, up) if action == "move" else (STEP, 0, sign, up)


def _numbers(parameter: str, count: int, text: str) -> list[float]:
    try:
        numbers = [float(word) for word in parameter.split()]
    except ValueError:
        numbers = [math.nan]
    if len(numbers) != count or not all(abs(number) <= WORLD_RADIUS for number in numbers):
        wanted = "a number" if count == 1 else f"{count} numbers"
        raise OresundError(f"the command {text!r} needs {wanted} within ±{WORLD_RADIUS:,}.")
    return numbers
