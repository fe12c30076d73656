"""From an agent's observation handlers to the sensors and the writers that they need."""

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
from oresund.sim.observations.perception import observers_of
from oresund.sim.observations.spec import MOST_NUMBERS, corners_of
from oresund.sim.state import Senses


class Reporter:
    """One agent's. The writers take the readings in the order in which the sensors make them."""

    def __init__(self, mission: xml.Mission, role: int) -> None:
        self._mission, self._role = mission, role
        self._sensors: list[tuple[float, ...]] = []
        self.cell_count = 0
        self._writers = [
            each for handler in observers_of(mission, role) for each in self._wire(handler)
        ]
        self.senses = Storage.single(Senses, sensors=self._sensors)

    def write(self, numbers: memoryview, cells: NDArray[Any], tick: int, context: Context) -> str:
        """Empty if the agent has no observation handlers."""
        sheet = Reader(numbers, cells, tick, context)
        members = ",".join([text for writer in self._writers if (text := writer(sheet))])
        return f"{{{members}}}" if self._writers else ""

    def _sense(
        self, kind: int, corners: Sequence[float] = (0,) * 6, absolute: bool = False
    ) -> None:
        self._sensors.append((kind, absolute, self._role, self.cell_count, *corners))

    def _wire(self, handler: xml.Element) -> Iterator[Writer]:
        role = self._role
        match handler:
            case xml.ObservationFromFullStats():
                self._sense(s.STATS)
                yield partial(handlers.stats, json.dumps(self._mission.agents[role].name))
            case xml.ObservationFromGrid():
                yield from map(self._wire_grid, handler.grids)
            case xml.ObservationFromNearbyEntities():
                for each in handler.ranges:
                    self._sense(s.ENTITIES, corners_of(each))
                    yield partial(
                        handlers.nearby, json.dumps(each.name), max(each.update_frequency, 1)
                    )
            case xml.ObservationFromRay():
                self._sense(s.RAY)
                yield partial(handlers.line_of_sight, handler.include_nbt)
            case xml.ObservationFromHotBar():
                self._sense(s.INVENTORY, (0, 0, 0, HOTBAR_SLOTS, 0, 0))
                yield handlers.hotbar
            case xml.ObservationFromFullInventory():
                self._sense(s.INVENTORY, (0, 0, 0, INVENTORY_SLOTS, 0, 0))
                yield partial(handlers.inventory, handler.flat)
            case xml.ObservationFromDistance():
                for marker in handler.markers:
                    self._sense(s.DISTANCE, (marker.x, marker.y, marker.z, 0, 0, 0))
                    yield partial(handlers.distance, json.dumps(f"distanceFrom{marker.name}"))
            case xml.ObservationFromDiscreteCell():
                self._sense(s.CELL)
                yield handlers.cell
            case xml.ObservationFromSubgoalPositionList() | xml.AddNavigationObservations():
                self._sense(s.SUBGOAL)
                yield partial(handlers.subgoal, getattr(handler, "subgoals", ()))
            case xml.ObservationFromCompass():
                self._sense(s.COMPASS)
                yield handlers.compass
            case xml.ObservationFromChat():
                yield partial(handlers.news, role, CHAT)
            case xml.ObservationFromRecentCommands():
                yield partial(handlers.news, role, RECENT_COMMANDS)
            case xml.ObservationFromSystem():
                yield partial(handlers.rates, 1000 / self._mission.mod_settings.ms_per_tick)
            case xml.TurnBasedCommands():
                yield partial(handlers.turn, role)

    def _wire_grid(self, grid: xml.Grid) -> Writer:
        corners, first = corners_of(grid), self.cell_count
        self._sense(s.GRID, corners, grid.absolute_coords)
        self.cell_count += math.prod(int(max(corners[a + 3] - corners[a] + 1, 0)) for a in range(3))
        if self.cell_count > MOST_NUMBERS:
            raise grid.error(
                f"the grids have more than the limit of {MOST_NUMBERS:,} cells. Make them smaller."
            )
        return partial(handlers.grid, json.dumps(grid.name), slice(first, self.cell_count))
