"""Compiles an agent's observation handlers into sensors and JSON writers."""

import json
import math
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from numpy.typing import NDArray

from oresund import mission as xml
from oresund.game.state import HOTBAR_SLOTS, INVENTORY_SLOTS
from oresund.kernels.storage import Storage
from oresund.sim.live.chat_log import CHAT, RECENT_COMMANDS
from oresund.sim.live.reporting import handlers
from oresund.sim.live.reporting.reader import Context, Reader, Writer
from oresund.sim.observations import vector as s
from oresund.sim.observations.sensors import handlers_of
from oresund.sim.observations.spec import MAX_NUMBERS, corners_of
from oresund.sim.state import SensorTable


class Reporter:
    """One agent's sensors and writers. Writers consume the readings in the sensors' order."""

    def __init__(self, mission: xml.Mission, role: int) -> None:
        self._mission, self._role = mission, role
        self._sensors: list[tuple[float, ...]] = []
        self.cell_count = 0
        self._writers = [
            each for handler in handlers_of(mission, role) for each in self._add_handler(handler)
        ]
        self.sensor_table = Storage.single(SensorTable, sensors=self._sensors)

    def write(self, numbers: memoryview, cells: NDArray[Any], tick: int, context: Context) -> str:
        """The observation as JSON; empty if the agent has no observation handlers."""
        reader = Reader(numbers, cells, tick, context)
        members = ",".join([text for writer in self._writers if (text := writer(reader))])
        return f"{{{members}}}" if self._writers else ""

    def _add_sensor(
        self, kind: int, corners: Sequence[float] = (0,) * 6, absolute: bool = False
    ) -> None:
        self._sensors.append((kind, absolute, self._role, self.cell_count, *corners))

    def _add_handler(self, handler: xml.Element) -> Iterator[Writer]:
        role = self._role
        match handler:
            case xml.ObservationFromFullStats():
                self._add_sensor(s.STATS)
                yield partial(handlers.stats, json.dumps(self._mission.agents[role].name))
            case xml.ObservationFromGrid():
                yield from map(self._add_grid, handler.grids)
            case xml.ObservationFromNearbyEntities():
                for each in handler.ranges:
                    self._add_sensor(s.ENTITIES, corners_of(each))
                    yield partial(
                        handlers.nearby, json.dumps(each.name), max(each.update_frequency, 1)
                    )
            case xml.ObservationFromRay():
                self._add_sensor(s.RAY)
                yield partial(handlers.line_of_sight, handler.include_nbt)
            case xml.ObservationFromHotBar():
                self._add_sensor(s.INVENTORY, (0, 0, 0, HOTBAR_SLOTS, 0, 0))
                yield handlers.hotbar
            case xml.ObservationFromFullInventory():
                self._add_sensor(s.INVENTORY, (0, 0, 0, INVENTORY_SLOTS, 0, 0))
                yield partial(handlers.inventory, handler.flat)
            case xml.ObservationFromDistance():
                for marker in handler.markers:
                    self._add_sensor(s.DISTANCE, (marker.x, marker.y, marker.z, 0, 0, 0))
                    yield partial(handlers.distance, json.dumps(f"distanceFrom{marker.name}"))
            case xml.ObservationFromDiscreteCell():
                self._add_sensor(s.CELL)
                yield handlers.cell
            case xml.ObservationFromSubgoalPositionList() | xml.AddNavigationObservations():
                self._add_sensor(s.SUBGOAL)
                yield partial(handlers.subgoal, getattr(handler, "subgoals", ()))
            case xml.ObservationFromCompass():
                self._add_sensor(s.COMPASS)
                yield handlers.compass
            case xml.ObservationFromChat():
                yield partial(handlers.chat_log, role, CHAT)
            case xml.ObservationFromRecentCommands():
                yield partial(handlers.chat_log, role, RECENT_COMMANDS)
            case xml.ObservationFromSystem():
                yield partial(handlers.rates, 1000 / self._mission.mod_settings.ms_per_tick)
            case xml.TurnBasedCommands():
                yield partial(handlers.turn, role)

    def _add_grid(self, grid: xml.Grid) -> Writer:
        corners, first = corners_of(grid), self.cell_count
        self._add_sensor(s.GRID, corners, grid.absolute_coords)
        self.cell_count += math.prod(int(max(corners[a + 3] - corners[a] + 1, 0)) for a in range(3))
        if self.cell_count > MAX_NUMBERS:
            raise grid.error(
                f"the grids have more than the limit of {MAX_NUMBERS:,} cells. Make them smaller."
            )
        return partial(handlers.grid, json.dumps(grid.name), slice(first, self.cell_count))
