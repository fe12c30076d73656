"""What lasts from one mission to the next."""

import random
from collections.abc import Callable
from pathlib import Path

from oresund import mission as xml
from oresund.game.chance import seed_world
from oresund.game.frontier import new_scratch
from oresund.sim.live.briefing import Briefing, Timing
from oresund.sim.live.match import Match
from oresund.sim.live.slash import Records
from oresund.sim.setting import blamed_on
from oresund.sim.stage import FIRST_ROOM, Stage

KEPT_BRIEFINGS = 8  # for programs that start the same few missions over and over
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
        self._random, self._listener, self._saves = random.Random(seed), tell, saves
        self._timing = Timing(lag, lag_jitter, turn_jitter)
        self._told: set[str] = set()
        self._briefings: dict[int, Briefing] = {}  # by the mission's id, the latest last
        self._scratch = new_scratch()
        self._stage: Stage | None = None
        self._origin: object = None  # what the stage was generated from
        self._records = Records(0)

    def start(self, mission: xml.Mission) -> Match:
        """Begin a mission. Any that was running must not be played further."""
        with blamed_on(mission):
            briefing = self._briefings.pop(id(mission), None) or Briefing(mission, self._timing)
            self._briefings[id(mission)] = briefing
            for stale in list(self._briefings)[:-KEPT_BRIEFINGS]:
                del self._briefings[stale]
            stage = self._stage_for(mission.server.handlers.generator)
            self._stage = None  # a world that is half drawn is of no use to the next mission
            stage.set_up(mission, briefing.decor)
            self._stage = stage
        for note in briefing.notes:
            self._tell(note, note)
        return Match(briefing, stage, self._records, self._random, self._tell)

    def _stage_for(self, generator: xml.FlatWorldGenerator) -> Stage:
        origin = generator.generator_string, generator.seed
        if self._stage and origin == self._origin and not generator.force_reset:
            return self._stage
        room = self._stage.episodes.room if self._stage else FIRST_ROOM
        stage = Stage(generator, room, self._scratch)
        stage.world["sandbox"] = True
        seed_world(stage.world, self._random.getrandbits(62))
        self._origin, self._records = origin, Records(self._random.getrandbits(32))
        return stage

    def _tell(self, kind: str, message: str) -> None:
        if kind not in self._told and len(self._told) < MOST_KINDS_TOLD:
            self._told.add(kind)
            self._listener(message)
