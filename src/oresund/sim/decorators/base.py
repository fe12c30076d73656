"""MERGED: What every decorator is made into, and the few things that they all need.

Lists of types, colours and variants, from which a decorator picks a block or an item.
"""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

from oresund import mission as xml
from oresund.errors import OresundError
from oresund.game.data.block_states import block_state
from oresund.game.data.items import item_code
from oresund.game.geometry import Point
from oresund.kernels import Int32, Rows, inlined, kernel, record
from oresund.kernels.storage import Storage
from oresund.sim.build.drawing import MOST_DRAWN_BLOCKS, Sketch
from oresund.sim.decorators.java_random import Dice, next_int
from oresund.sim.state import Marker, Word


class Stock(NamedTuple):
    """What a decorator, a save or a command can bring into a world."""

    states: frozenset[int] = frozenset()
    items: frozenset[int] = frozenset()
    kinds: frozenset[int] = frozenset()  # of entities other than items
    spawned: frozenset[int] = frozenset()  # kinds, by its spawners
    dispensed: frozenset[int] = frozenset()  # those of its items that are in dispensers


def pooled(stocks: Iterable[Stock]) -> Stock:
    """Several as one."""
    return Stock(*(frozenset().union(*parts) for parts in zip(*stocks, strict=True)))


@dataclass(frozen=True, kw_only=True)
class Decoration:
    """Its kernels take the `Episode`, its design, its memory and its part of the workspace.

    One that runs short of room just returns. `build` is then called again from the same random
    state, and so must cope with its own half-done work; `update` is called again within the tick.
    """

    element: xml.Element
    design: Storage  # shared by every world
    build: Callable[..., None]
    update: Callable[..., None] | None = None
    memory: type = Word  # a record with no links
    workspace: int = 0  # numbers, of which `build` finds none as it left them
    subgoals: int = 0  # the most that it sets
    varies: bool  # `build` gives each episode something of its own
    stock: Stock
    groundwork: Sketch | None = None  # what `build` always draws, which worlds may as well share


@inlined
def mark(marker: Marker, at: Point, tolerance: float) -> None:
    """Set one."""
    marker.x, marker.y, marker.z = at
    marker.tolerance = tolerance


def region_of(bounds: xml.Bounds) -> tuple[int, ...]:
    """The fields of a `Plot`."""
    first, last = bounds.min, bounds.max
    return first.x, first.y, first.z, last.x + 1, last.y + 1, last.z + 1


def refuse_excess(element: xml.Element, count: int, most: int, what: str) -> None:
    """Before any time is spent on it."""
    if count > most:
        raise element.error(f"it has {count:,} {what}, and the limit is {most:,}. Make it smaller.")


def refuse_volume(element: xml.Element, blocks: int) -> None:
    """By the same limit as drawings have."""
    refuse_excess(element, blocks, MOST_DRAWN_BLOCKS, "blocks")


MOST_COMBINATIONS = 100_000


@record
class Material:
    """How long each list is. Every combination is in a table of codes, from `first` on."""

    first: Int32
    types: Int32
    colours: Int32
    variants: Int32


def add_material(codes: list[int], given: xml.BlockChoice | xml.ItemSpec) -> tuple[int, ...]:
    """Add a choice's block states or item codes to a table. Gives the fields of its `Material`."""
    lengths = len(given.type), len(given.colour), len(given.variant)
    combinations = math.prod(max(length, 1) for length in lengths)
    refuse_excess(given, combinations, MOST_COMBINATIONS, "combinations of its lists")
    first, is_item = len(codes), isinstance(given, xml.ItemSpec)
    for name, colour, variant in product(
        given.type or ("air",), given.colour or ("",), given.variant or ("",)
    ):
        try:
            coded = item_code if is_item else block_state
            codes.append(coded(name, colour=colour or None, variant=variant or None))
        except OresundError as error:
            raise given.error(str(error)) from None
    return first, *lengths


@kernel
def pick(dice: Dice, material: Material, codes: Rows[Int32]) -> int:
    """Even a list of one takes a throw."""
    place = 0
    for length in (material.types, material.colours, material.variants):
        if length:
            place = place * length + next_int(dice, length)
    return codes[material.first + place]
