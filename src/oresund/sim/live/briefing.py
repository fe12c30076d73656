"""All that can be worked out from a mission before there is a world to play it in."""

import re
from functools import lru_cache, partial
from typing import NamedTuple

from oresund import mission as xml
from oresund.kernels.storage import Storage
from oresund.sim import rules
from oresund.sim.actions import turn_order
from oresund.sim.decorators import Decor
from oresund.sim.live.reporting import Reporter
from oresund.sim.rulebook import rulebook
from oresund.sim.simulation import NO_STEP_LIMIT
from oresund.sim.state import Plan
from oresund.sim.support import notes_on, refuse_unsupported
from oresund.sim.verbs import Parsed, parse_command

KEPT_COMMANDS = 4096


class Timing(NamedTuple):
    """The game's races, for those who want them. These are fields of a `Plan`."""

    lag: int
    lag_jitter: int
    turn_jitter: bool


class Briefing:
    """A checked mission, with its drawings, rules and observation handlers made ready."""

    def __init__(self, mission: xml.Mission, timing: Timing) -> None:
        refuse_unsupported(mission)
        self.mission, self.notes = mission, tuple(notes_on(mission))
        self.decor = Decor(mission, for_batch=False)
        self.rules = rulebook(mission, stoppable=True)
        self.reporters = [Reporter(mission, role) for role in range(len(mission.agents))]
        self.turn_order = turn_order(mission.agents)
        self.chat_rules = [
            (index, draft.role, re.compile(draft.description, re.IGNORECASE))
            for index, draft in enumerate(self.rules.drafts)
            if draft.trigger == rules.CHAT
        ]
        self.plan = Storage.single(
            Plan,
            **self.rules.plan,
            **self.decor.plan,
            **timing._asdict(),
            ticks_per_step=1,
            max_steps=NO_STEP_LIMIT,
        )
        self.parse = lru_cache(KEPT_COMMANDS)(partial(_parse, mission))


def _parse(mission: xml.Mission, text: str, role: int, in_turn: bool) -> Parsed:
    return parse_command(text, mission.agents[role].handlers, role, in_turn)
