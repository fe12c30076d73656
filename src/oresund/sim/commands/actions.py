"""How an action's numbers become commands."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

from oresund.errors import LackingError
from oresund.mission import AgentSection, TurnBasedCommands
from oresund.sim.commands.parser import Parsed, parse_command
from oresund.sim.state import CONTINUOUS_CHOICE

LAST_PLACE = 2**31  # beyond any that a mission can ask for


@dataclass(frozen=True)
class DiscreteActions:
    """A whole number for each menu. An entry is commands with `;` between them, or none."""

    menus: tuple[tuple[str, ...], ...]

    @property
    def size(self) -> int:
        """Numbers in an action."""
        return len(self.menus)

    def entries(self, agents: Sequence[AgentSection], role: int = 0) -> Iterator[tuple[Any, ...]]:
        """The rows of `Plan.menu`."""
        for dimension, menu in enumerate(self.menus):
            for choice, entry in enumerate(menu):
                for text in filter(str.strip, entry.split(";")):
                    yield dimension, choice, _parsed(text, agents, role)


@dataclass(frozen=True)
class ContinuousActions:
    """A real number for each verb, sent as its argument on every step."""

    verbs: tuple[str, ...]
    low: tuple[float, ...]
    high: tuple[float, ...]

    @property
    def size(self) -> int:
        """Numbers in an action."""
        return len(self.verbs)

    def entries(self, agents: Sequence[AgentSection], role: int = 0) -> Iterator[tuple[Any, ...]]:
        """The rows of `Plan.menu`."""
        for dimension, verb in enumerate(self.verbs):
            yield dimension, CONTINUOUS_CHOICE, _parsed(f"{verb} 1", agents, role)


Actions = DiscreteActions | ContinuousActions


def action_table_of(
    team: Sequence[Actions], agents: Sequence[AgentSection]
) -> Iterator[tuple[Any, ...]]:
    """The rows of `Plan.menu` for all agents. Those that take turns send their commands in turn."""
    starts = [0, *accumulate(actions.size for actions in team)]
    for role in dict.fromkeys([*turn_order(agents), *range(len(team))]):
        for dimension, choice, command in team[role].entries(agents, role):
            yield starts[role] + dimension, choice, command


def turn_order(agents: Sequence[AgentSection]) -> list[int]:
    """The roles that take turns. One that asks for no place, or a taken one, goes last."""
    places: dict[float, int] = {}
    for role, agent in enumerate(agents):
        for handler in (each for each in agent.handlers if isinstance(each, TurnBasedCommands)):
            asked = handler.requested_position
            places[LAST_PLACE + role if asked is None or asked in places else asked] = role
    return [places[place] for place in sorted(places)]


def _parsed(text: str, agents: Sequence[AgentSection], role: int) -> Parsed:
    if text.split()[0].lower() == "chat":
        raise LackingError("an action cannot chat. To send slash commands, use MalmoPython.")
    return parse_command(text, agents[role].handlers, role)
