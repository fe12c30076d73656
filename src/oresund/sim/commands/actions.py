"""Action spaces, and the table that turns an action into commands."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

from oresund.errors import NotSimulatedError
from oresund.mission import AgentSection, TurnBasedCommands
from oresund.sim.commands.parser import ParsedCommand, parse_command
from oresund.sim.state import CONTINUOUS_CHOICE

LAST_POSITION = 2**31  # beyond any requestedPosition that a mission can give


@dataclass(frozen=True)
class DiscreteActions:
    """An integer for each dimension. A choice is commands separated by `;`, or "" for none."""

    choices: tuple[tuple[str, ...], ...]

    @property
    def size(self) -> int:
        """The number of dimensions."""
        return len(self.choices)

    def entries(self, agents: Sequence[AgentSection], role: int = 0) -> Iterator[tuple[Any, ...]]:
        """The rows of `MissionParams.action_table`."""
        for dimension, options in enumerate(self.choices):
            for choice, entry in enumerate(options):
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
        """The number of dimensions."""
        return len(self.verbs)

    def entries(self, agents: Sequence[AgentSection], role: int = 0) -> Iterator[tuple[Any, ...]]:
        """The rows of `MissionParams.action_table`."""
        for dimension, verb in enumerate(self.verbs):
            yield dimension, CONTINUOUS_CHOICE, _parsed(f"{verb} 1", agents, role)


Actions = DiscreteActions | ContinuousActions


def action_table_of(
    team: Sequence[Actions], agents: Sequence[AgentSection]
) -> Iterator[tuple[Any, ...]]:
    """The action table for all agents. Turn-based agents come first, in turn order."""
    starts = [0, *accumulate(actions.size for actions in team)]
    for role in dict.fromkeys([*turn_order(agents), *range(len(team))]):
        for dimension, choice, command in team[role].entries(agents, role):
            yield starts[role] + dimension, choice, command


def turn_order(agents: Sequence[AgentSection]) -> list[int]:
    """The turn-based roles in order. One that requests no position, or a taken one, goes last."""
    positions: dict[float, int] = {}
    for role, agent in enumerate(agents):
        for handler in (each for each in agent.handlers if isinstance(each, TurnBasedCommands)):
            asked = handler.requested_position
            positions[LAST_POSITION + role if asked is None or asked in positions else asked] = role
    return [positions[position] for position in sorted(positions)]


def _parsed(text: str, agents: Sequence[AgentSection], role: int) -> ParsedCommand:
    if text.split()[0].lower() == "chat":
        raise NotSimulatedError("an action cannot chat. To send slash commands, use MalmoPython.")
    return parse_command(text, agents[role].handlers, role)
