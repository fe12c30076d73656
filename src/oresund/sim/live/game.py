"""What lasts from one mission to the next."""

import random
from collections.abc import Callable
from pathlib import Path

from oresund import mission as xml
from oresund.game.ai.pathfinding import new_scratch
from oresund.game.rng import seed_world
from oresund.sim.build.compiled import blamed_on
from oresund.sim.build.generators import WorldSource
from oresund.sim.build.world import INITIAL_CAPACITIES, WorldBuilder
from oresund.sim.live.calls import TickBuffers
from oresund.sim.live.config import MissionConfig, Timing
from oresund.sim.live.mission_run import MissionRun
from oresund.sim.live.slash import Records, Tell

KEPT_CONFIGS = 8  # for programs that start the same few missions over and over
# A new world starts with the room of the last, but not with what one flood of commands took.
FLOODED, MOST_KEPT = ("items", "projectiles", "commands", "effects", "carts", "containers"), 1024
MOST_KINDS_TOLD = 200  # so that a program that makes up commands cannot fill the memory


class GameInstance:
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
        self._configs: dict[int, MissionConfig] = {}  # by the mission's id, the latest last
        self._scratch = new_scratch()
        self._builder: WorldBuilder | None = None
        self._wiring: TickBuffers | None = None
        self._origins = WorldSource(self._tell, saves)
        self._records = Records(0)

    def start(self, mission: xml.Mission) -> MissionRun:
        """Begin a mission. Any that was running must not be played further."""
        with blamed_on(mission):
            config = self._configs.pop(id(mission), None) or MissionConfig(mission, self._timing)
            self._configs[id(mission)] = config
            for stale in list(self._configs)[:-KEPT_CONFIGS]:
                del self._configs[stale]
            builder = self._stage_for(mission)
            self._builder = None  # a world that is half drawn is of no use to the next mission
            builder.set_up(mission, config.decor)
            self._builder = builder
        for note in config.notes:
            self._tell(note)
        if not self._wiring or (self._wiring.config, self._wiring.builder) != (config, builder):
            self._wiring = TickBuffers(config, builder)
        return MissionRun(self._wiring, self._records, self._random, self._tell)

    def _stage_for(self, mission: xml.Mission) -> WorldBuilder:
        if self._builder and self._origins.can_reuse(mission):
            return self._builder
        capacities = self._builder.episodes.capacities if self._builder else INITIAL_CAPACITIES
        capacities = capacities._replace(
            **{name: min(getattr(capacities, name), MOST_KEPT) for name in FLOODED}
        )
        seed, records = self._random.getrandbits(62), Records(self._random.getrandbits(32))
        builder = self._origins.new_builder(mission, capacities, self._scratch, records)
        builder.world["sandbox"], self._records = True, records
        seed_world(builder.world, seed)
        return builder


def _once_for_each_kind(tell: Callable[[str], None]) -> Tell:
    told: set[str] = set()

    def tell_once(message: str, kind: str = "") -> None:
        if (kind or message) not in told and len(told) < MOST_KINDS_TOLD:
            told.add(kind or message)
            tell(message)

    return tell_once
