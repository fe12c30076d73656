"""Drawings that come after a decorator that varies, and so are drawn again at each restart."""

from collections.abc import Iterator, Sequence

import numpy as np

from oresund import mission as xml
from oresund.game.block_facts import CIRCUIT, RAIL, TRAITS
from oresund.game.containers import DISPENSER
from oresund.game.entity_facts import ITEM
from oresund.game.room import reserve
from oresund.kernels import Int32, Rows, kernel, record
from oresund.kernels.storage import Storage
from oresund.sim.circuits import find_circuits, settle
from oresund.sim.decorators.decoration import Decoration, Stock
from oresund.sim.drawing import Sketch
from oresund.sim.painting import FIGURE, STACK, Brush, Picture, paint
from oresund.sim.room import Episodes, Room
from oresund.sim.state import Episode, Word
from oresund.sim.terrain import VOID, flat_terrain


@record
class Wiring:
    """The cells in which drawings have put rails or circuits."""

    cells: Rows[int]  # x, y, z and the state of each


def stock_of(sketch: Sketch) -> Stock:
    """All that is in it."""
    strokes, figures = sketch.strokes, sketch.figures
    blocks, stacks = strokes[strokes["shape"] < FIGURE], strokes[strokes["shape"] == STACK]
    # A container's stacks follow its own stroke.
    holders = np.maximum.accumulate(np.arange(len(strokes)) * (strokes["shape"] != STACK))
    dispensed = (strokes["shape"] == STACK) & (strokes["state"][holders] >> 4 == DISPENSER)
    return Stock(
        frozenset(blocks["state"].tolist() + blocks["step_state"].tolist()),
        frozenset(stacks["state"].tolist() + figures["item"].tolist()),
        frozenset(figures["kind"].tolist()) - {ITEM},
        frozenset(blocks["spawns"].tolist()),
        frozenset(strokes["state"][dispensed].tolist()),
    )


def redrawn(parts: Sequence[Sketch | Decoration], blame: xml.Element) -> Iterator[Decoration]:
    """These, with each sketch as a decoration; and then what settles the sketches' circuits."""
    wired = []
    for part in parts:
        if isinstance(part, Decoration):
            yield part
            continue
        stock = stock_of(part)
        yield Decoration(element=blame, design=part.picture, build=_draw, varies=False, stock=stock)
        wired += [part] if np.any(TRAITS[list(stock.states)] & (CIRCUIT | RAIL)) else []
    if wired:
        wiring = Storage.single(Wiring, cells=find_circuits(_drawn_alone(wired), blame)[0])
        yield Decoration(element=blame, design=wiring, build=_settle, varies=False, stock=Stock())


def _drawn_alone(sketches: list[Sketch]) -> Episodes:
    canvas = Episodes(1, Room(agents=0))
    canvas.point("scene", flat_terrain(VOID).scene)
    for sketch in sketches:
        sketch.draw(canvas)
    return canvas


@kernel
def _draw(episode: Episode, picture: Picture, _: Word, _space: Rows[Int32]) -> None:
    paint(episode.world, picture, 0, Brush(0.0, 0.0, 0.0, False))


@kernel
def _settle(episode: Episode, wiring: Wiring, _: Word, _space: Rows[Int32]) -> None:
    if reserve(episode.world, 0, 0, 0, 0):
        settle(episode.world, wiring.cells.reshape(-1, 4))  # type: ignore[attr-defined]
