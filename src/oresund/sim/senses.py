"""The layout of a mission's observation vector: which number is where, and what it is called."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from oresund import mission as xml
from oresund.game.entity_facts import KIND_NAMES
from oresund.game.item_codes import ITEM_NAMES
from oresund.game.state import HOTBAR_SLOTS, INVENTORY_SLOTS
from oresund.kernels.storage import Storage
from oresund.mission.vocabulary import BLOCK_IDS
from oresund.sim import sensors as s
from oresund.sim.palette import Palette
from oresund.sim.perception import UNLISTED
from oresund.sim.state import Senses
from oresund.sim.wayfinding import observers_of

MOST_NUMBERS = 1_000_000  # in one observation
STAT_NAMES = ("XPos", "YPos", "ZPos", "Yaw", "Pitch", "YawSin", "YawCos", "Life", "Food", "Air")
COMPASS_NAMES = ("set", "relative-x", "relative-y", "relative-z", "normalized-offset", "distance")

_Part = tuple[xml.Element, int, bool, tuple[float, ...], Iterable[str]]
_STATS = xml.ObservationFromFullStats()
_NO_CORNERS = (0,) * 6


@dataclass(frozen=True)
class Layout:
    """A `Senses` record, and the name of each number that it fills in, agent after agent."""

    storage: Storage
    names: tuple[str, ...]
    ends: tuple[int, ...]  # of each agent's part


def lay_out(mission: xml.Mission, palette: Palette) -> Layout:
    """An agent that observes nothing but video gets the full stats."""
    names: list[str] = []
    sensors, ends = [], []
    for role in range(len(mission.agents)):
        handlers = observers_of(mission, role)
        parts = [part for each in handlers for part in _parts(each, palette) if part[-1]]
        for element, kind, absolute, corners, part_names in parts or _parts(_STATS, palette):
            sensors.append((kind, absolute, role, len(names), *corners))
            _extend(names, part_names, element)
        ends.append(len(names))
    storage = Storage.single(
        Senses,
        sensors=sensors,
        block_places=_places([BLOCK_IDS[name] for name in palette.blocks], 256),
        kind_places=_places([KIND_NAMES.index(name) for name in palette.kinds], len(KIND_NAMES)),
        item_places=_places([ITEM_NAMES.index(name) for name in palette.items], len(ITEM_NAMES)),
        block_count=len(palette.blocks),
        kind_count=len(palette.kinds),
        item_count=len(palette.items),
    )
    return Layout(storage, tuple(names), tuple(ends))


def _extend(names: list[str], more: Iterable[str], blame: xml.Element) -> None:
    for name in more:
        names.append(name)
        if len(names) > MOST_NUMBERS:
            raise blame.error(
                f"the observation has more than the limit of {MOST_NUMBERS:,} numbers, one for "
                "each kind of block in each cell of a grid. Make the grid smaller."
            )


def _places(numbers: Sequence[int], size: int) -> Sequence[int]:
    places = np.full(size, UNLISTED)
    places[list(numbers)] = range(len(numbers))
    return list(places)


def _parts(handler: xml.Element, palette: Palette) -> Iterator[_Part]:
    match handler:
        case xml.ObservationFromFullStats():
            yield handler, s.STATS, False, _NO_CORNERS, STAT_NAMES
        case xml.ObservationFromGrid():
            yield from (_grid(grid, palette) for grid in handler.grids)
        case xml.ObservationFromNearbyEntities():
            fields = ("present", *s.ENTITY_FIELDS, *palette.kinds, *palette.items)
            for each in handler.ranges:
                names = [
                    f"{each.name}[{rank}].{name}" for rank in range(s.NEAREST) for name in fields
                ]
                yield each, s.ENTITIES, False, corners_of(each), names
        case xml.ObservationFromRay():
            items = (f"item.{name}" for name in palette.items)
            fields = ("distance", *palette.blocks, *palette.kinds, *items)
            yield handler, s.RAY, False, _NO_CORNERS, [f"LineOfSight.{name}" for name in fields]
        case xml.ObservationFromHotBar() | xml.ObservationFromFullInventory():
            whole = isinstance(handler, xml.ObservationFromFullInventory)
            label, slots = ("Inventory", INVENTORY_SLOTS) if whole else ("Hotbar", HOTBAR_SLOTS)
            names = [f"{label}.{name}" for name in palette.items]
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


def _grid(grid: xml.Grid, palette: Palette) -> _Part:
    corners = tuple(map(int, corners_of(grid)))
    spans = list(zip(corners[:3], corners[3:], strict=True))
    if any(first > last for first, last in spans):
        raise grid.error("the grid is empty: <min> must not be beyond <max> on any axis.")
    xs, ys, zs = (range(a, min(b, a + MOST_NUMBERS) + 1) for a, b in spans)
    cells = product(ys, zs, xs, palette.blocks)
    names = (f"{grid.name}[{x},{y},{z}].{block}" for y, z, x, block in cells)
    return grid, s.GRID, grid.absolute_coords, corners, names
