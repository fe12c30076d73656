"""Scores and tags, which selectors can then pick entities by."""

from typing import Any

from oresund.errors import NotSimulatedError
from oresund.sim.live.slash.arguments import Arguments
from oresund.sim.live.slash.nbt import number_in
from oresund.sim.live.slash.scope import ParsedCommand, Scope
from oresund.sim.live.slash.selectors import Selector, read_selector

_TESTABLE = {"inGround": "on_ground", "OnGround": "on_ground", "Health": "health"}


def scoreboard(args: Arguments) -> ParsedCommand:
    """`/scoreboard objectives <add|remove> ...`, or `players <set|add|remove|reset|tag> ...`"""
    section = args.choice("section", ("objectives", "players", "teams"))
    verb = args.take("the verb")
    if verb in ("list", "setdisplay"):
        return lambda _: None
    if section == "objectives" and verb in ("add", "remove"):
        return _objective(args, verb == "add")
    if section == "players" and verb in ("set", "add", "remove", "reset", "tag"):
        select = read_selector(args.take("the entity"))
        return _tag(args, select) if verb == "tag" else _score(args, select, verb)
    raise NotSimulatedError(
        f"Oresund does not simulate /scoreboard {section} {verb[:40]}. Leave it out."
    )


def _objective(args: Arguments, adding: bool) -> ParsedCommand:
    name = args.take("the objective")
    if adding and (criterion := args.take("the criterion")) != "dummy":
        raise NotSimulatedError(
            f"Oresund does not simulate the criterion {criterion[:40]!r}. Use dummy."
        )

    def run(scope: Scope) -> None:
        kept = scope.labels.scores.pop(name, {})
        if adding:
            scope.labels.scores[name] = kept

    return run


def _serials(scope: Scope, select: Selector, wanted: dict[str, float]) -> list[int]:
    entities = map(scope.entity, select(scope))
    return [
        int(each["serial"]) for each in entities if all(each[f] == v for f, v in wanted.items())
    ]


def _conditions(tag: dict[str, Any]) -> dict[str, float]:
    for key in tag.keys() - _TESTABLE.keys():
        raise NotSimulatedError(
            f"Oresund's /scoreboard can test {', '.join(_TESTABLE)}, but not {key[:40]!r}."
        )
    return {_TESTABLE[key]: number_in(value) for key, value in tag.items()}


def _tag(args: Arguments, select: Selector) -> ParsedCommand:
    verb, name = args.choice("verb", ("add", "remove")), args.take("the tag")
    wanted = _conditions(args.nbt())

    def run(scope: Scope) -> None:
        tagged, serials = scope.labels.tags[name], _serials(scope, select, wanted)
        (tagged.update if verb == "add" else tagged.difference_update)(serials)

    return run


def _score(args: Arguments, select: Selector, verb: str) -> ParsedCommand:
    name = args.take("the objective", "" if verb == "reset" else None)
    number = 0 if verb == "reset" else args.integer("the score")
    change, wanted = -number if verb == "remove" else number, _conditions(args.nbt())

    def run(scope: Scope) -> None:
        for scores in [each for key, each in scope.labels.scores.items() if name in ("", key)]:
            for serial in _serials(scope, select, wanted):
                before = scores.pop(serial, 0)
                if verb != "reset":
                    scores[serial] = before * (verb != "set") + change

    return run
