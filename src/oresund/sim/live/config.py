"""All that can be worked out from a mission before there is a world to play it in."""

from collections.abc import Sequence
from functools import lru_cache, partial
from typing import NamedTuple

from oresund import mission as xml
from oresund.errors import LackingError, OresundError
from oresund.kernels.storage import Storage
from oresund.sim.commands.actions import turn_order
from oresund.sim.commands.parser import Parsed, Phrasebook
from oresund.sim.decorators import Decor
from oresund.sim.diagnostics.unsupported import notes_on, refuse_unsupported
from oresund.sim.live.reporting import Reporter
from oresund.sim.rewards import rules
from oresund.sim.rewards.chat_patterns import ChatPattern
from oresund.sim.rewards.compiler import compile_rules
from oresund.sim.simulation import NO_STEP_LIMIT
from oresund.sim.state import MissionParams

KEPT_COMMANDS, LONGEST_KEPT = 4096, 256  # the second in characters


class Timing(NamedTuple):
    """The game's races, for those who want them. These are fields of a `MissionParams`."""

    lag: int
    lag_jitter: int
    turn_jitter: bool


class MissionConfig:
    """A checked mission, with its drawings, rules and observation handlers made ready."""

    def __init__(self, mission: xml.Mission, timing: Timing) -> None:
        refuse_unsupported(mission)
        self.mission, self.notes = mission, tuple(notes_on(mission))
        self.decor = Decor(mission, for_batch=False)
        self.rules = compile_rules(mission, stoppable=True)
        self.reporters = [Reporter(mission, role) for role in range(len(mission.agents))]
        self.turn_order = turn_order(mission.agents)
        self.chat_rules = [
            (index, draft.role, ChatPattern(draft.description))
            for index, draft in enumerate(self.rules.drafts)
            if draft.trigger == rules.CHAT
        ]
        self.params = Storage.single(
            MissionParams,
            **self.rules.params,
            **self.decor.params,
            **timing._asdict(),
            ticks_per_step=1,
            max_steps=NO_STEP_LIMIT,
        )
        books = [Phrasebook(agent.handlers, role) for role, agent in enumerate(mission.agents)]
        self._parse = partial(_parse, books)
        self._parse_again = lru_cache(KEPT_COMMANDS)(self._parse)

    def parse(self, text: str, role: int, in_turn: bool) -> Parsed:
        """Programs send the same few commands over and over, and some that are always refused."""
        found = (self._parse if len(text) > LONGEST_KEPT else self._parse_again)(
            text, role, in_turn
        )
        if isinstance(found, str):
            raise OresundError(found)
        return found


def _parse(books: Sequence[Phrasebook], text: str, role: int, in_turn: bool) -> Parsed | str:
    """The command, or why Malmo would ignore it."""
    try:
        return books[role].parse(text, in_turn)
    except LackingError:
        raise
    except OresundError as error:
        return str(error)
