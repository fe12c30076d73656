"""What lasts from one mission to the next."""

import random
from collections.abc import Callable
from pathlib import Path

from oresund import mission as xml
from oresund.game.ai.pathfinding import new_scratch
from oresund.game.rng import seed_world
from oresund.sim.build.compiled import blamed_on
from oresund.sim.build.generators import Origins
from oresund.sim.build.world import FIRST_ROOM, Stage
from oresund.sim.live.calls import Wiring
from oresund.sim.live.config import Briefing, Timing
from oresund.sim.live.mission_run import Match
from oresund.sim.live.slash import Records, Tell

KEPT_BRIEFINGS = 8  # for programs that start the same few missions over and over
# A new world starts with the room of the last, but not with what one flood of commands took.
FLOODED, MOST_KEPT = ("items", "arrows", "commands", "effects", "carts", "containers"), 1024
MOST_KINDS_TOLD = 200  # so that a program that makes up commands cannot fill the memory


class Game:
    """Stands in for one running Minecraft, which keeps its world for as long as missions let it.

    `tell` gets each note once. With `saves`, a mission may name a saved world only in that folder.
    """

    def __init__(
        self,
        seed: int | None,
        *,
        tell: Callable[[str], None],
        saves: Path | None = None,
        lag: int = 0,
        lag_jitter: int = 0,
        turn_jitter: bool = False,
    ) -> None:
        self._random, self._tell = random.Random(seed), _once_for_each_kind(tell)
        self._timing = Timing(lag, lag_jitter, turn_jitter)
        self._briefings: dict[int, Briefing] = {}  # by the mission's id, the latest last
        self._scratch = new_scratch()
        self._stage: Stage | None = None
        self._wiring: Wiring | None = None
        self._origins = Origins(self._tell, saves)
        self._records = Records(0)

    def start(self, mission: xml.Mission) -> Match:
        """Begin a mission. Any that was running must not be played further."""
        with blamed_on(mission):
            briefing = self._briefings.pop(id(mission), None) or Briefing(mission, self._timing)
            self._briefings[id(mission)] = briefing
            for stale in list(self._briefings)[:-KEPT_BRIEFINGS]:
                del self._briefings[stale]
            stage = self._stage_for(mission)
            self._stage = None  # a world that is half drawn is of no use to the next mission
            stage.set_up(mission, briefing.decor)
            self._stage = stage
        for note in briefing.notes:
            self._tell(note)
        if not self._wiring or (self._wiring.briefing, self._wiring.stage) != (briefing, stage):
            self._wiring = Wiring(briefing, stage)
        return Match(self._wiring, self._records, self._random, self._tell)

    def _stage_for(self, mission: xml.Mission) -> Stage:
        if self._stage and self._origins.can_reuse(mission):
            return self._stage
        room = self._stage.episodes.room if self._stage else FIRST_ROOM
        room = room._replace(**{name: min(getattr(room, name), MOST_KEPT) for name in FLOODED})
        seed, records = self._random.getrandbits(62), Records(self._random.getrandbits(32))
        stage = self._origins.new_stage(mission, room, self._scratch, records)
        stage.world["sandbox"], self._records = True, records
        seed_world(stage.world, seed)
        return stage


def _once_for_each_kind(tell: Callable[[str], None]) -> Tell:
    told: set[str] = set()

    def tell_once(message: str, kind: str = "") -> None:
        if (kind or message) not in told and len(told) < MOST_KINDS_TOLD:
            told.add(kind or message)
            tell(message)

    return tell_once
