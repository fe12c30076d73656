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
from oresund.sim import sensors as s
from oresund.sim.live.news import CHAT, RECENT_COMMANDS
from oresund.sim.live.reporting import gauges, sights, slots
from oresund.sim.live.reporting.sheet import Context, Sheet, Writer
from oresund.sim.senses import MOST_NUMBERS, corners_of
from oresund.sim.state import Senses
from oresund.sim.wayfinding import observers_of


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
        sheet = Sheet(numbers, cells, tick, context)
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
                yield partial(gauges.stats, json.dumps(self._mission.agents[role].name))
            case xml.ObservationFromGrid():
                yield from map(self._wire_grid, handler.grids)
            case xml.ObservationFromNearbyEntities():
                for each in handler.ranges:
                    self._sense(s.ENTITIES, corners_of(each))
                    yield partial(
                        sights.nearby, json.dumps(each.name), max(each.update_frequency, 1)
                    )
            case xml.ObservationFromRay():
                self._sense(s.RAY)
                yield partial(sights.line_of_sight, handler.include_nbt)
            case xml.ObservationFromHotBar():
                self._sense(s.INVENTORY, (0, 0, 0, HOTBAR_SLOTS, 0, 0))
                yield slots.hotbar
            case xml.ObservationFromFullInventory():
                self._sense(s.INVENTORY, (0, 0, 0, INVENTORY_SLOTS, 0, 0))
                yield partial(slots.inventory, handler.flat)
            case xml.ObservationFromDistance():
                for marker in handler.markers:
                    self._sense(s.DISTANCE, (marker.x, marker.y, marker.z, 0, 0, 0))
                    yield partial(gauges.distance, json.dumps(f"distanceFrom{marker.name}"))
            case xml.ObservationFromDiscreteCell():
                self._sense(s.CELL)
                yield gauges.cell
            case xml.ObservationFromSubgoalPositionList() | xml.AddNavigationObservations():
                self._sense(s.SUBGOAL)
                yield partial(gauges.subgoal, getattr(handler, "subgoals", ()))
            case xml.ObservationFromCompass():
                self._sense(s.COMPASS)
                yield gauges.compass
            case xml.ObservationFromChat():
                yield partial(gauges.news, role, CHAT)
            case xml.ObservationFromRecentCommands():
                yield partial(gauges.news, role, RECENT_COMMANDS)
            case xml.ObservationFromSystem():
                yield partial(gauges.rates, 1000 / self._mission.mod_settings.ms_per_tick)
            case xml.TurnBasedCommands():
                yield partial(gauges.turn, role)

    def _wire_grid(self, grid: xml.Grid) -> Writer:
        corners, first = corners_of(grid), self.cell_count
        self._sense(s.GRID, corners, grid.absolute_coords)
        self.cell_count += math.prod(int(max(corners[a + 3] - corners[a] + 1, 0)) for a in range(3))
        if self.cell_count > MOST_NUMBERS:
            raise grid.error(
                f"the grids have more than the limit of {MOST_NUMBERS:,} cells. Make them smaller."
            )
        return partial(gauges.grid, json.dumps(grid.name), slice(first, self.cell_count))
