"""Drawing a mission's elements into a world."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import groupby
from typing import Any

import numpy as np
from numpy.typing import NDArray

from oresund import mission as xml
from oresund.errors import OresundError
from oresund.game.block_states import block_state
from oresund.game.containers import open_container, slots_of
from oresund.game.entity_facts import KIND_NAMES
from oresund.game.geometry import Cell
from oresund.game.item_codes import FULL_STACK, item_code
from oresund.game.rails import UNSHAPED
from oresund.game.state import CHEST_SLOTS
from oresund.kernels import dtype_of
from oresund.mission.flat_world import WORLD_HEIGHT
from oresund.sim.arrivals import Drawn, add_drawn
from oresund.sim.painting import CUBOID, LINE, SPHERE, Stroke, paint
from oresund.sim.room import Episodes

MOST_DRAWN_BLOCKS = 100_000_000
MOST_BRICKS = 400_000  # of 512 blocks and a kilobyte each
MOST_DRAWN_CHORES = 2_000_000  # one for each block of liquid
DEFAULT_SPAWN = "Pig"


class Sketch:
    """Drawings that have been checked and turned into strokes, to be drawn any number of times."""

    def __init__(self, drawings: Sequence[xml.Drawing]) -> None:
        _refuse_excess(drawings)
        self._steps: list[Callable[[Episodes], None]] = []
        for kind, run in groupby(drawings, _kind_of):
            group: list[Any] = list(run)
            if kind is Drawn:
                self._steps.append(partial(add_drawn, drawings=group))
                continue
            for batch in [[each] for each in group] if kind else [group]:
                self._steps.append(partial(_paint, drawings=batch, strokes=strokes_of(batch)))
                self._steps += [partial(_stock, drawing=batch[0])] if kind else []
        signs = [each for each in drawings if isinstance(each, xml.DrawSign)]
        self.signs = {(s.x, s.y, s.z): (s.line1, s.line2, s.line3, s.line4) for s in signs}

    def draw(self, canvas: Episodes) -> None:
        """In order: a block that is drawn removes the entities in its cell."""
        for step in self._steps:
            step(canvas)


def _kind_of(drawing: xml.Drawing) -> object:
    if isinstance(drawing, Drawn):
        return Drawn
    return xml.DrawContainer if isinstance(drawing, xml.DrawContainer) else None


def _refuse_excess(drawings: Sequence[xml.Drawing]) -> None:
    blocks = 0
    for drawing in drawings:
        blocks += 0 if isinstance(drawing, Drawn) else _outline(drawing)[2]
        if blocks > MOST_DRAWN_BLOCKS:
            raise drawing.error(
                f"the mission draws more than the limit of {MOST_DRAWN_BLOCKS:,} blocks. "
                "Check this element's coordinates, and make ground with the generator's layers."
            )


def _paint(canvas: Episodes, drawings: Sequence[xml.Drawing], strokes: NDArray[Any]) -> None:
    done = 0
    while (done := paint(canvas.first["world"], strokes, done)) < len(strokes):
        if canvas.room.bricks >= MOST_BRICKS:
            raise drawings[done].error(
                f"the drawings are spread over more than {MOST_BRICKS:,} cubes of 8x8x8 blocks. "
                "Make wide floors with the generator's layers, and draw the rest closer together."
            )
        if canvas.room.chores >= MOST_DRAWN_CHORES:
            raise drawings[done].error(
                f"the mission draws more than the limit of {MOST_DRAWN_CHORES:,} blocks of liquid. "
                "Make seas with the generator's layers."
            )
        canvas.make_room()


def strokes_of(drawings: Iterable[xml.Drawing]) -> NDArray[Any]:
    """A `Stroke` for each drawing of blocks."""
    strokes = []
    for drawing in drawings:
        shape, corners, _ = _outline(drawing)
        state = _state(drawing, drawing.type)
        step_type = getattr(drawing, "steptype", None)
        step_state = _state(drawing, step_type) if step_type else state
        strokes.append((shape, *corners, state, step_state, _spawned_by(drawing)))
    return np.array(strokes, dtype_of(Stroke))


def _outline(drawing: xml.Drawing) -> tuple[int, tuple[int, ...], int]:
    """A stroke's shape and corners, and how many cells it visits."""
    if isinstance(drawing, xml.DrawSphere):
        width = max(2 * drawing.radius + 1, 0)
        corners = (drawing.x, drawing.y, drawing.z, drawing.radius, 0, 0)
        return SPHERE, corners, width**2 * min(width, WORLD_HEIGHT)
    if isinstance(drawing, xml.DrawCuboid | xml.DrawLine):
        one, other = (drawing.x1, drawing.y1, drawing.z1), (drawing.x2, drawing.y2, drawing.z2)
        x, y, z = (abs(a - b) + 1 for a, b in zip(one, other, strict=True))
        if isinstance(drawing, xml.DrawLine):
            return LINE, (*one, *other), max(x, y, z)
        return CUBOID, (*map(min, one, other), *map(max, one, other)), x * min(y, WORLD_HEIGHT) * z
    assert not isinstance(drawing, Drawn)
    return CUBOID, (drawing.x, drawing.y, drawing.z) * 2, 1


def _state(drawing: Any, name: str) -> int:
    face = None if isinstance(drawing, xml.DrawSphere) else drawing.face
    try:
        state = block_state(name, drawing.colour, face, drawing.variant)
    except OresundError as error:
        raise drawing.error(str(error)) from None
    if name == "standing_sign":
        return state | (getattr(drawing, "rotation", None) or 0) & 15
    return state | UNSHAPED if name.endswith("rail") and not drawing.variant else state


def _spawned_by(drawing: Any) -> int:
    if drawing.type != "mob_spawner":
        return 0
    return KIND_NAMES.index(drawing.variant if drawing.variant in KIND_NAMES else DEFAULT_SPAWN)


def _stock(canvas: Episodes, drawing: xml.DrawContainer) -> None:
    size = slots_of(block_state(drawing.type))
    if len(drawing.objects) > size:
        raise drawing.error(f"a {drawing.type} has only {size} slots.")
    stacks = contents_at(canvas, (drawing.x, drawing.y, drawing.z))
    stacks[:] = 0
    for slot, stack in enumerate(drawing.objects):
        if not 0 <= stack.quantity <= FULL_STACK:
            raise stack.error(f"quantity must be from 0 to {FULL_STACK}.")
        stacks[slot] = stack_of(stack)


def contents_at(canvas: Episodes, cell: Cell) -> NDArray[Any]:
    """A view of the stacks of the container in a cell, good until the world next grows."""
    first = canvas.call(open_container, cell) * CHEST_SLOTS
    return canvas.arrays["contents"][0, first : first + CHEST_SLOTS]


def stack_of(given: xml.ContainedObject | xml.InventoryObject) -> tuple[int, int, int, int]:
    """The fields of a `Stack`."""
    item = item_code(given.type, given.colour, given.variant) if given.quantity else 0
    return item, given.quantity if item else 0, 0, 0
