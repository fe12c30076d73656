"""The layout of a mission's observation vector: which number is where, and what it is called."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from oresund import mission as xml
from oresund.game.entity_facts import KIND_NAMES
from oresund.game.item_codes import ITEM_NAMES, SUBTYPE_BITS, item_code
from oresund.game.power import REPEATER_OFF, REPEATER_ON, TORCH_OFF, TORCH_ON
from oresund.game.state import INVENTORY_SLOTS
from oresund.kernels.storage import Storage
from oresund.mission.vocabulary import BLOCK_IDS
from oresund.sim.sensors import ENTITIES, ENTITY_FIELDS, GRID, INVENTORY, NEAREST, RAY, STATS
from oresund.sim.state import Senses
from oresund.sim.terrain import Terrain

MOST_NUMBERS = 1_000_000  # in one observation
HOTBAR_SLOTS = 9
STAT_NAMES = ("XPos", "YPos", "ZPos", "Yaw", "Pitch", "YawSin", "YawCos", "Life", "Food", "Air")

_Part = tuple[xml.Element, int, bool, tuple[float, ...], Iterable[str]]


@dataclass(frozen=True)
class Layout:
    """A `Senses` record, and the name of each number that it fills in."""

    storage: Storage
    names: tuple[str, ...]


@dataclass(frozen=True)
class _Palette:
    """The names that can occur in a mission, which one-hot codes range over."""

    blocks: list[str]
    kinds: list[str]
    items: list[str]


def lay_out(agent: xml.AgentSection, terrain: Terrain) -> Layout:
    """An agent that observes nothing but video gets the full stats."""
    palette = _palette(agent, terrain)
    parts = [part for handler in agent.handlers for part in _parts(handler, palette) if part[-1]]
    names: list[str] = []
    sensors = []
    for element, kind, absolute, corners, part_names in parts or _parts(_STATS, palette):
        sensors.append((kind, absolute, len(names), *corners))
        for name in part_names:
            names.append(name)
            if len(names) > MOST_NUMBERS:
                raise element.error(
                    f"the observation has more than the limit of {MOST_NUMBERS:,} numbers, one for "
                    "each kind of block in each cell of a grid. Make the grid smaller."
                )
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
    return Layout(storage, tuple(names))


_STATS = xml.ObservationFromFullStats()
_NO_CORNERS = (0,) * 6


def _palette(agent: xml.AgentSection, terrain: Terrain) -> _Palette:
    present = set((terrain.states >> 4).tolist())
    for pair in ({REPEATER_OFF, REPEATER_ON}, {TORCH_OFF, TORCH_ON}):
        present |= pair if present & pair else set()
    kinds = {each.type for each in terrain.survivors if isinstance(each, xml.DrawEntity)}
    items = {each.type for each in terrain.survivors if isinstance(each, xml.DrawItem)}
    items |= {each.type for each in (agent.start.inventory or xml.Inventory()).objects}
    items |= {"rotten_flesh"} if "Zombie" in kinds else set()
    items |= {ITEM_NAMES[code >> SUBTYPE_BITS] for code in terrain.containers["items"].flat}
    kinds |= {"Arrow"} if "arrow" in items and len(terrain.containers) else set()
    return _Palette(
        [name for name, block in BLOCK_IDS.items() if block in present],
        sorted(kinds),
        sorted({ITEM_NAMES[item_code(name) >> SUBTYPE_BITS] for name in items} - {"air"}),
    )


def _places(numbers: Sequence[int], size: int) -> Sequence[int]:
    places = np.zeros(size, int)
    places[list(numbers)] = range(len(numbers))
    return list(places)


def _parts(handler: xml.Element, palette: _Palette) -> Iterator[_Part]:
    match handler:
        case xml.ObservationFromFullStats():
            yield handler, STATS, False, _NO_CORNERS, STAT_NAMES
        case xml.ObservationFromGrid():
            yield from (_grid(grid, palette) for grid in handler.grids)
        case xml.ObservationFromNearbyEntities():
            fields = ("present", *ENTITY_FIELDS, *palette.kinds, *palette.items)
            for each in handler.ranges:
                names = [
                    f"{each.name}[{rank}].{name}" for rank in range(NEAREST) for name in fields
                ]
                yield each, ENTITIES, False, (0, 0, 0, each.xrange, each.yrange, each.zrange), names
        case xml.ObservationFromRay():
            fields = (
                "distance",
                *palette.blocks,
                *palette.kinds,
                *(f"item.{name}" for name in palette.items),
            )
            yield handler, RAY, False, _NO_CORNERS, [f"LineOfSight.{name}" for name in fields]
        case xml.ObservationFromHotBar() | xml.ObservationFromFullInventory():
            whole = isinstance(handler, xml.ObservationFromFullInventory)
            label, slots = ("Inventory", INVENTORY_SLOTS) if whole else ("Hotbar", HOTBAR_SLOTS)
            names = [f"{label}.{name}" for name in palette.items]
            yield handler, INVENTORY, False, (0, 0, 0, slots, 0, 0), names


def _grid(grid: xml.Grid, palette: _Palette) -> _Part:
    low, high = ([math.trunc(n) for n in (pos.x, pos.y, pos.z)] for pos in (grid.min, grid.max))
    if any(first > last for first, last in zip(low, high, strict=True)):
        raise grid.error("the grid is empty: <min> must not be beyond <max> on any axis.")
    xs, ys, zs = (range(a, min(b, a + MOST_NUMBERS) + 1) for a, b in zip(low, high, strict=True))
    cells = product(ys, zs, xs, palette.blocks)
    names = (f"{grid.name}[{x},{y},{z}].{block}" for y, z, x, block in cells)
    return grid, GRID, grid.absolute_coords, (*low, *high), names
