"""Where a mission's world comes from: flat layers, or a save."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from oresund import mission as xml
from oresund.kernels.storage import Storage
from oresund.sim.capacity import Capacities
from oresund.sim.build.world import INITIAL_CAPACITIES
from oresund.sim.build.world import WorldBuilder
from oresund.sim.build.terrain import flat_terrain

if TYPE_CHECKING:
    from oresund.sim.live.slash import Records
    from oresund.sim.saves.world_file import Archive


class WorldSource:
    """Makes worlds. `tell` gets notes. With `fence`, a mission may name a save only within it."""

    def __init__(self, tell: Callable[[str], object], fence: Path | None = None) -> None:
        self._tell, self._fence = tell, fence
        self._archive: Archive | None = None  # the last save, which is read only once
        self._last: object = None  # what the last world was made from, if it can be reused

    def can_reuse(self, mission: xml.Mission) -> bool:
        """Whether Malmo would play this mission in the world that was made last."""
        generator = mission.server.handlers.generator
        return not generator.force_reset and self._origin_of(mission) == self._last

    def new_builder(
        self,
        mission: xml.Mission,
        capacities: Capacities = INITIAL_CAPACITIES,
        scratch: Storage | None = None,
        records: "Records | None" = None,
    ) -> WorldBuilder:
        """A world as the mission's generator makes it. A save's names go into `records`."""
        generator, origin = mission.server.handlers.generator, self._origin_of(mission)
        if isinstance(generator, xml.FlatWorldGenerator):
            builder, self._last = WorldBuilder(flat_terrain(generator), capacities, scratch, self._tell), origin
            return builder
        from oresund.sim import saves  # with its library, which other missions need not load

        assert isinstance(origin, Path)
        if not (self._archive and self._archive.is_of(origin)):
            self._archive = saves.open_save(origin, self._fence, generator)
        builder = saves.SavedWorldBuilder(self._archive, capacities, scratch, records, self._tell)
        # Malmo tells a save by the name of its world, which it expects to be that of its folder.
        self._last = origin if self._archive.level.name.lower() == origin.name.lower() else None
        return builder

    def _origin_of(self, mission: xml.Mission) -> object:
        generator = mission.server.handlers.generator
        if isinstance(generator, xml.FlatWorldGenerator):
            return generator.generator_string, generator.seed
        from oresund.sim.saves import find_save

        return find_save(mission, self._fence, self._tell)
