"""What every decorator is made into, and the few things that they all need."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple

from oresund import mission as xml
from oresund.game.geometry import Point
from oresund.kernels import inlined
from oresund.kernels.storage import Storage
from oresund.sim.drawing import MOST_DRAWN_BLOCKS, Sketch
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


def plot_of(bounds: xml.Bounds) -> tuple[int, ...]:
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
