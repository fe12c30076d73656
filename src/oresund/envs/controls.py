"""Keys and mouse to all of a mission's movement commands, a tick at a time."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from oresund import mission as xml
from oresund.errors import OresundError
from oresund.game.world.light import TICKS_PER_SECOND
from oresund.sim.commands.actions import DiscreteActions
from oresund.sim.commands.parser import COMPASS, command_handlers
from oresund.tasks import Task

LEFT_BUTTON, RIGHT_BUTTON = "left click", "right click"
DEGREES_PER_PIXEL = 0.15  # that the mouse moves
RATE_STEPS = 50  # on each side of zero, for turning with the mouse
REPEAT_TICKS = 5  # between the discrete commands of a key that is held

# For each verb: its keys, by pygame's names, and the value that each sends.
KEYS: dict[str, dict[str, float]] = {
    "move": {"w": 1, "s": -1},
    "strafe": {"d": 1, "a": -1},
    "turn": {"right": 1, "left": -1},
    "pitch": {"down": 1, "up": -1},
    "look": {"down": 1, "up": -1},
    "jump": {"space": 1},
    "crouch": {"left shift": 1},
    "attack": {LEFT_BUTTON: 1},
    "use": {RIGHT_BUTTON: 1},
}
COMPASS_KEYS = dict(zip((f"move{way}" for way in COMPASS), "wsda", strict=True))
MOUSE_AXES = {"turn": 0, "pitch": 1}


class Input(NamedTuple):
    """What the player has done since the last action."""

    down: Collection[str]
    """The keys that have been down at any time."""
    pressed: Collection[str]
    """Those that have gone down."""
    motion: tuple[int, int]
    """Of the mouse, in pixels."""
    tick: int
    """How many the window has shown."""


class Control(NamedTuple):
    """One component of the action. Its first choice sends nothing."""

    keys: dict[str, float]  # the value that each gives
    commands: dict[float, str]  # for each value
    continuous: bool
    axis: int | None = None  # of the mouse
    rate_per_pixel: float = 0


class Controls:
    """Turns input into actions, one a tick. A continuous command is sent only when it changes."""

    def __init__(self, task: Task) -> None:
        own = [Control({key: 1}, {1: text}, continuous=True) for key, text in task.keys.items()]
        self._controls = own or list(_mission_controls(task))
        if not self._controls:
            raise OresundError(
                f"no key would do anything in {task.name}. Add ContinuousMovementCommands or "
                "DiscreteMovementCommands to its agent's handlers."
            )
        menus = tuple(("", *each.commands.values()) for each in self._controls)
        act = None if task.act_extends_actions else task.spec.act
        spec = replace(task.spec, actions=DiscreteActions(menus), ticks_per_step=1, act=act)
        self.task = replace(task, spec=spec)
        self.reset()

    @property
    def uses_mouse(self) -> bool:
        """Whether moving the mouse does anything."""
        return any(each.axis is not None for each in self._controls)

    def reset(self) -> None:
        """Forget what was sent, for a new episode."""
        self._values = [0.0] * len(self._controls)
        self._held_ticks = [0] * len(self._controls)

    def describe(self) -> Iterator[tuple[str, str]]:
        """Each key, and the command that it sends."""
        for control in self._controls:
            yield from ((key, control.commands[value]) for key, value in control.keys.items())
            if control.axis is not None:
                yield "mouse", control.commands[1].split()[0]

    def choose(self, given: Input, mask: Any = None) -> NDArray[np.int64]:
        """The action for this input. A task's mask is of other actions than these."""
        return self.action(given.down, given.motion)

    def action(self, down: Collection[str], motion: tuple[int, int]) -> NDArray[np.int64]:
        """The action for the keys that have been down during this tick, and the mouse's motion."""
        choices = []
        for number, control in enumerate(self._controls):
            value = sum(value for key, value in control.keys.items() if key in down)
            if control.axis is not None:
                rate = motion[control.axis] * control.rate_per_pixel
                value += round(rate * RATE_STEPS) / RATE_STEPS
            value = min(control.commands, key=lambda each: abs(each - value)) if value else 0
            changed, self._values[number] = value != self._values[number], value
            self._held_ticks[number] = 0 if changed else self._held_ticks[number] + 1
            due = changed if control.continuous else self._held_ticks[number] % REPEAT_TICKS == 0
            sends = due and value in control.commands
            choices.append(list(control.commands).index(value) + 1 if sends else 0)
        return np.array(choices)


def _mission_controls(task: Task) -> Iterator[Control]:
    verbs: dict[str, xml.CommandHandler] = {}
    for handler in command_handlers(task.compiled.mission.agents[0].handlers):
        for verb in handler.allowed_verbs:
            verbs.setdefault(verb, handler)
    for verb, handler in verbs.items():
        if isinstance(handler, xml.ContinuousMovementCommands):
            yield _continuous(verb, handler)
        elif verb in KEYS and verb not in ("attack", "use"):
            yield Control(KEYS[verb], _commands(verb, KEYS[verb].values()), False)
        elif verb in COMPASS_KEYS and "move" not in verbs:
            yield Control({COMPASS_KEYS[verb]: 1}, _commands(verb, [1]), False)


def _continuous(verb: str, handler: xml.ContinuousMovementCommands) -> Control:
    values = [0, *KEYS[verb].values()]
    if verb in MOUSE_AXES:
        values = [step / RATE_STEPS for step in range(-RATE_STEPS, RATE_STEPS + 1)]
    commands = _commands(verb, values)
    return Control(KEYS[verb], commands, True, MOUSE_AXES.get(verb), mouse_rate(handler))


def mouse_rate(handler: xml.ContinuousMovementCommands) -> float:
    """The value of `turn` or `pitch` that follows a pixel of the mouse's motion in one tick."""
    return DEGREES_PER_PIXEL * TICKS_PER_SECOND / (abs(handler.turn_speed_degs) or 1)


def _commands(verb: str, values: Iterable[float]) -> dict[float, str]:
    return {value: f"{verb} {value:g}" for value in values}
