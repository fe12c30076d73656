"""A mission's ground and drawings, as the blocks of a `Scene`."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any, TypeGuard

import numpy as np
from numpy.typing import NDArray

from oresund import mission as xml
from oresund.errors import OresundError
from oresund.game.block_facts import CIRCUIT, FALLS, GLOWING, LIQUID, SOLID, STATES, TRAITS
from oresund.game.block_states import block_state, describe_state
from oresund.game.blocks import (
    BRICK_CELLS,
    block_at,
    brick_corners,
    cell_key,
    flat_bricks,
)
from oresund.game.entity_facts import FACTS, ITEM, KIND_NAMES
from oresund.game.rails import UNSHAPED
from oresund.game.state import MOST_LAMPS, Scene
from oresund.kernels import dtype_of
from oresund.kernels.compiling import in_python
from oresund.kernels.hashing import table_of
from oresund.kernels.storage import Storage
from oresund.mission.flat_world import WORLD_HEIGHT
from oresund.mission.vocabulary import BLOCK_IDS
from oresund.sim.circuits import settle_circuits, stocked
from oresund.sim.painting import CUBOID, LINE, SPHERE, Stroke, find_loose_block, paint
from oresund.sim.room import Episodes, Room

MOST_DRAWN_BLOCKS = 100_000_000
MOST_BRICKS = 400_000  # of 512 blocks and a kilobyte each
NEVER_COVERED = -1

Drawn = xml.DrawItem | xml.DrawEntity


@dataclass(frozen=True)
class Terrain:
    """The blocks that every world of a batch starts with."""

    scene: Storage
    states: NDArray[np.intp]  # those that occur
    top: int
    ground: int  # the height of feet on the flat layers
    lamps: NDArray[Any]
    lamp_count: int
    containers: NDArray[Any]
    due: NDArray[Any]  # block ticks that drawing has scheduled
    due_bound: int
    survivors: tuple[Drawn, ...]  # drawing a block removes the entities in its cell

    @property
    def traits(self) -> int:
        """Those of all its blocks together."""
        return int(np.bitwise_or.reduce(TRAITS[self.states]))


def drawings_of(mission: xml.Mission) -> list[xml.Drawing]:
    """Everything that a mission draws, in order."""
    return [each for decorator in mission.server.handlers.decorators for each in decorator.drawings]


def build_terrain(mission: xml.Mission) -> Terrain:
    """Draw into an empty world, and make its changes the scene."""
    drawings, layers = drawings_of(mission), _layers(mission.server.handlers.generator)
    fragile = {order: each for order, each in enumerate(drawings) if _is_fragile(each)}
    occupied = table_of({key: NEVER_COVERED for each in fragile.values() for key in _cells(each)})
    canvas = _painted(layers, _strokes(drawings), occupied, drawings)
    world, covered_by = canvas.first["world"], dict(occupied.tolist())
    _refuse_loose_blocks(canvas, mission)
    live_bricks = settle_circuits(canvas, mission.server.handlers)
    left = [
        each
        for order, each in fragile.items()
        if max(map(covered_by.__getitem__, _cells(each))) <= order
    ]
    drawn = canvas.arrays["changes"][0, : world["changed_bricks"] * BRICK_CELLS]
    index, bricks = canvas.arrays["change_index"], np.concatenate([flat_bricks(layers), drawn])
    present = np.zeros(STATES, bool)
    present[bricks] = present[0] = True
    return Terrain(
        scene=Storage.single(Scene, brick_index=index, bricks=bricks, live_bricks=live_bricks),
        states=np.flatnonzero(present),
        top=int(world["top"]),
        ground=int(np.flatnonzero(layers).max(initial=0)) + 1,
        lamps=canvas.arrays["lamps"],
        lamp_count=MOST_LAMPS + 1 if (TRAITS[layers] & GLOWING).any() else int(world["lamp_count"]),
        containers=stocked([each for each in left if isinstance(each, xml.DrawContainer)]),
        due=canvas.arrays["due"][0, : world["due_count"]],
        due_bound=int(world["due_bound"]),
        survivors=tuple(each for each in left if isinstance(each, Drawn)),
    )


def _is_fragile(drawing: xml.Drawing) -> TypeGuard[Drawn | xml.DrawContainer]:
    """Whether a later drawing in the same cell does away with more than a block."""
    stock = isinstance(drawing, xml.DrawContainer) and drawing.type == "dispenser"
    return stock or isinstance(drawing, Drawn)


def _layers(generator: xml.FlatWorldGenerator) -> NDArray[np.uint16]:
    layers = np.zeros(WORLD_HEIGHT, np.uint16)
    for y, (name, metadata) in enumerate(xml.flat_layers(generator.generator_string)):
        layers[y] = BLOCK_IDS[name] << 4 | metadata
        traits, unsupported = TRAITS[layers[y]], y and not TRAITS[layers[y - 1]] & (SOLID | LIQUID)
        if (traits & CIRCUIT) or (traits & (LIQUID | FALLS) and unsupported):
            raise xml.UnsupportedError(
                f"Oresund does not simulate an endless layer of {name} that switches, flows or "
                "falls. Draw as much of it as is needed, on solid ground.",
                line=generator.line,
                element=generator.tag,
            )
    return layers


def _painted(
    layers: NDArray[np.uint16],
    strokes: NDArray[Any],
    occupied: NDArray[Any],
    drawings: Sequence[xml.Drawing],
) -> Episodes:
    canvas = Episodes(1, Room(bricks=64))
    canvas.point(
        "scene", Storage.single(Scene, bricks=flat_bricks(layers), brick_index=table_of({}))
    )
    world = canvas.first["world"]
    world["top"] = np.flatnonzero(layers).max(initial=0)
    world["traits"] = np.bitwise_or.reduce(TRAITS[layers])
    done = 0
    while (done := paint(world, strokes, done, occupied)) < len(strokes):
        if canvas.room.bricks >= MOST_BRICKS:
            raise drawings[strokes[done]["order"]].error(
                f"the drawings are spread over more than {MOST_BRICKS:,} cubes of 8x8x8 blocks. "
                "Make wide floors with the generator's layers, and draw the rest closer together."
            )
        canvas.make_room()
    return canvas


def _strokes(drawings: Sequence[xml.Drawing]) -> NDArray[Any]:
    strokes, blocks = [], 0
    for order, drawing in enumerate(drawings):
        if isinstance(drawing, Drawn):
            continue
        shape, corners, size = _outline(drawing)
        blocks += size
        if blocks > MOST_DRAWN_BLOCKS:
            raise drawing.error(
                f"the mission draws more than the limit of {MOST_DRAWN_BLOCKS:,} blocks. "
                "Check this element's coordinates, and make ground with the generator's layers."
            )
        step_type = getattr(drawing, "steptype", None) or drawing.type
        states = _state(drawing, drawing.type), _state(drawing, step_type)
        strokes.append((shape, *corners, *states, order))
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
    return state | UNSHAPED if name.endswith("rail") and not drawing.variant else state


def kind_and_position(drawn: Drawn) -> tuple[int, tuple[float, float, float]]:
    """What a drawn entity is and where it starts. An item starts in the middle of its cell."""
    if isinstance(drawn, xml.DrawItem):
        return ITEM, (drawn.x + 0.5, drawn.y + 0.5, drawn.z + 0.5)
    return KIND_NAMES.index(drawn.type), (drawn.x, drawn.y, drawn.z)


def _cells(drawn: Drawn | xml.DrawContainer) -> Iterator[int]:
    if isinstance(drawn, xml.DrawContainer):
        yield in_python(cell_key)(drawn.x, drawn.y, drawn.z)
        return
    kind, (x, y, z) = kind_and_position(drawn)
    half, height = float(FACTS[kind]["width"]) / 2, float(FACTS[kind]["height"])
    spans = (x - half, x + half), (y, y + height), (z - half, z + half)
    for cell in product(*(range(math.floor(low), math.ceil(high)) for low, high in spans)):
        yield in_python(cell_key)(*cell)


def _refuse_loose_blocks(canvas: Episodes, mission: xml.Mission) -> None:
    world = canvas.first["world"]
    if not world["traits"] & (LIQUID | FALLS):
        return
    corners, _ = brick_corners(canvas.arrays["change_index"][0])
    found, x, y, z = find_loose_block(world, corners.ravel())
    if found:
        name = describe_state(block_at(world, x, y, z))[0]
        decorator = mission.server.handlers.decorators[0]
        raise xml.UnsupportedError(
            f"the {name} at ({x}, {y}, {z}) would flow or fall, which Oresund does not simulate. "
            "Give it solid blocks underneath and, if it is a liquid, on every side.",
            line=decorator.line,
            element=decorator.tag,
        )
