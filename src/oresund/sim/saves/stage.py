"""A world that starts as a save has it."""

from collections.abc import Callable

from oresund import mission as xml
from oresund.game.geometry import Point
from oresund.kernels.storage import Storage
from oresund.sim.live.slash.laws import set_rule
from oresund.sim.live.slash.scope import Records
from oresund.sim.live.slash.stacks import stock_of_goods
from oresund.sim.room import Room
from oresund.sim.saves.archive import Archive
from oresund.sim.saves.exploring import Explorer
from oresund.sim.stage import Stage


class SavedStage(Stage):
    """Copies of its episodes go on exploring that save."""

    def __init__(
        self,
        archive: Archive,
        room: Room,
        scratch: Storage | None,
        records: Records | None,
        tell: Callable[[str], object],
    ) -> None:
        super().__init__(archive.terrain, room, scratch, tell)
        self._level = level = archive.level
        self._explorer = Explorer(archive, records or Records(0), self.signs, self.shortfalls, tell)
        self.episodes.explore = self._explorer.explore
        self.episodes.first["compass"] = (*level.spawn, 0)
        self.spawn_point = Point(level.spawn.x + 0.5, level.spawn.y, level.spawn.z + 0.5)
        for field, value in level.fields.items():
            set_rule(self.world, field, value)
        for note in level.notes:
            tell(note)

    def _populate(self, mission: xml.Mission) -> None:
        """The first agent is the save's own player, until the mission says otherwise."""
        level, arrays = self._level, self.episodes.arrays
        bodies = arrays["living"][0]
        if not self.episodes.first["visit_count"] and level.player_at:
            if not mission.agents[0].start.inventory:
                self.shortfalls.add(stock_of_goods(level.inventory.values()))
            body = bodies[0]
            body["x"], body["y"], body["z"] = level.player_at
            body["yaw"], body["pitch"] = level.player_angles
            for slot, goods in level.inventory.items():
                arrays["inventory"][0, slot] = goods
        for role, agent in enumerate(mission.agents):
            if at := agent.start.placement:
                bodies[role]["x"], bodies[role]["z"] = at.x, at.z
        self._explorer.explore(self.episodes, 0)
