"""The layout of a mission's observation vector: the index and the name of each number."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from oresund import mission as xml
from oresund.game.data.items import ITEM_NAMES
from oresund.game.data.mobs import (
    KIND_NAMES,
)
from oresund.game.state import HOTBAR_SLOTS, INVENTORY_SLOTS
from oresund.kernels.storage import Storage
from oresund.mission.vocabulary import BLOCK_IDS
from oresund.sim.observations import vector as s
from oresund.sim.observations.sensors import NO_INDEX, handlers_of
from oresund.sim.observations.vocabulary import Vocabulary
from oresund.sim.state import SensorTable

MAX_NUMBERS = 1_000_000  # in one observation
STAT_NAMES = ("XPos", "YPos", "ZPos", "Yaw", "Pitch", "YawSin", "YawCos", "Life", "Food", "Air")
COMPASS_NAMES = ("set", "relative-x", "relative-y", "relative-z", "normalized-offset", "distance")

_Part = tuple[xml.Element, int, bool, tuple[float, ...], Iterable[str]]
_STATS = xml.ObservationFromFullStats()
_NO_CORNERS = (0,) * 6


@dataclass(frozen=True)
class ObservationSpec:
    """A `SensorTable`, and the name of each number that it fills in, agent after agent."""

    storage: Storage
    names: tuple[str, ...]
    ends: tuple[int, ...]  # the end index of each agent's part


def observation_spec_of(mission: xml.Mission, vocabulary: Vocabulary) -> ObservationSpec:
    """Lay out every agent's sensors. One that would observe no numbers gets the full stats."""
    names: list[str] = []
    sensors, ends = [], []
    for role in range(len(mission.agents)):
        handlers = handlers_of(mission, role)
        parts = [part for each in handlers for part in _parts(each, vocabulary) if part[-1]]
        for element, kind, absolute, corners, part_names in parts or _parts(_STATS, vocabulary):
            sensors.append((kind, absolute, role, len(names), *corners))
            _extend(names, part_names, element)
        ends.append(len(names))
    storage = Storage.single(
        SensorTable,
        sensors=sensors,
        block_indices=_one_hot_indices([BLOCK_IDS[name] for name in vocabulary.blocks], 256),
        kind_indices=_one_hot_indices(
            [KIND_NAMES.index(name) for name in vocabulary.kinds], len(KIND_NAMES)
        ),
        item_indices=_one_hot_indices(
            [ITEM_NAMES.index(name) for name in vocabulary.items], len(ITEM_NAMES)
        ),
        block_count=len(vocabulary.blocks),
        kind_count=len(vocabulary.kinds),
        item_count=len(vocabulary.items),
    )
    return ObservationSpec(storage, tuple(names), tuple(ends))


def _extend(names: list[str], more: Iterable[str], blame: xml.Element) -> None:
    for name in more:
        names.append(name)
        if len(names) > MAX_NUMBERS:
            raise blame.error(
                f"the observation has more than the limit of {MAX_NUMBERS:,} numbers, one for "
                "each kind of block in each cell of a grid. Make the grid smaller."
            )


def _one_hot_indices(numbers: Sequence[int], size: int) -> Sequence[int]:
    indices = np.full(size, NO_INDEX)
    indices[list(numbers)] = range(len(numbers))
    return list(indices)


def _parts(handler: xml.Element, vocabulary: Vocabulary) -> Iterator[_Part]:
    match handler:
        case xml.ObservationFromFullStats():
            yield handler, s.STATS, False, _NO_CORNERS, STAT_NAMES
        case xml.ObservationFromGrid():
            yield from (_grid(grid, vocabulary) for grid in handler.grids)
        case xml.ObservationFromNearbyEntities():
            fields = ("present", *s.ENTITY_FIELDS, *vocabulary.kinds, *vocabulary.items)
            for each in handler.ranges:
                names = [
                    f"{each.name}[{rank}].{name}" for rank in range(s.NEAREST) for name in fields
                ]
                yield each, s.ENTITIES, False, corners_of(each), names
        case xml.ObservationFromRay():
            items = (f"item.{name}" for name in vocabulary.items)
            fields = ("distance", *vocabulary.blocks, *vocabulary.kinds, *items)
            yield handler, s.RAY, False, _NO_CORNERS, [f"LineOfSight.{name}" for name in fields]
        case xml.ObservationFromHotBar() | xml.ObservationFromFullInventory():
            whole = isinstance(handler, xml.ObservationFromFullInventory)
            label, slots = ("Inventory", INVENTORY_SLOTS) if whole else ("Hotbar", HOTBAR_SLOTS)
            names = [f"{label}.{name}" for name in vocabulary.items]
            yield handler, s.INVENTORY, False, (0, 0, 0, slots, 0, 0), names
        case xml.ObservationFromDistance():
            for marker in handler.markers:
                corners = (marker.x, marker.y, marker.z, 0, 0, 0)
                yield marker, s.DISTANCE, False, corners, [f"distanceFrom{marker.name}"]
        case xml.ObservationFromCompass():
            yield handler, s.COMPASS, False, _NO_CORNERS, [f"compass.{n}" for n in COMPASS_NAMES]
        case xml.ObservationFromSubgoalPositionList() | xml.AddNavigationObservations():
            yield handler, s.SUBGOAL, False, _NO_CORNERS, ["yawDelta"]
        case xml.ObservationFromDiscreteCell():
            yield handler, s.CELL, False, _NO_CORNERS, ["cell.x", "cell.z"]


def corners_of(part: xml.Grid | xml.Range) -> tuple[float, ...]:
    """The corners of a `Sensor`."""
    if isinstance(part, xml.Range):
        return 0, 0, 0, part.xrange, part.yrange, part.zrange
    return tuple(math.trunc(n) for pos in (part.min, part.max) for n in (pos.x, pos.y, pos.z))


def _grid(grid: xml.Grid, vocabulary: Vocabulary) -> _Part:
    corners = tuple(map(int, corners_of(grid)))
    spans = list(zip(corners[:3], corners[3:], strict=True))
    if any(first > last for first, last in spans):
        raise grid.error("the grid is empty: <min> must not be beyond <max> on any axis.")
    xs, ys, zs = (range(a, min(b, a + MAX_NUMBERS) + 1) for a, b in spans)
    cells = product(ys, zs, xs, vocabulary.blocks)
    names = (f"{grid.name}[{x},{y},{z}].{block}" for y, z, x, block in cells)
    return grid, s.GRID, grid.absolute_coords, corners, names
