"""`SCATTER`: random start positions for the agent, mobs and items in every episode."""

import math
from collections.abc import Mapping
from numbers import Integral
from typing import Annotated, Any

from oresund import mission as xml
from oresund.errors import OresundError, unknown_name
from oresund.game.data.blocks import SOLID
from oresund.game.data.items import SUBTYPE_BITS, item_code
from oresund.game.data.mobs import ITEM, KIND_NAMES, PLAYER
from oresund.game.entities.pool import place
from oresund.game.geometry import Point
from oresund.game.rng import below
from oresund.game.state import Entity, World
from oresund.game.world.storage import flags_at
from oresund.kernels import Int32, Rows, kernel, record
from oresund.mission.values import WORLD_RADIUS
from oresund.sim.build.compiled import CompiledMission
from oresund.sim.diagnostics.unsupported import drawings_of
from oresund.sim.state import Episode

AGENT = "agent"
MAX_AREAS = 16
FIELDS = 6  # of an area: an entity's kind, an item's number, x1, z1, x2, z2
TRIES = 100  # to find a cell with room to stand, before the entity is left where it was drawn


@record
class Scattering:
    """The areas, one after another."""

    count: Int32
    areas: Annotated[Rows[Int32], MAX_AREAS * FIELDS]


def scattering(areas: Any, compiled: CompiledMission) -> dict[str, Any]:
    """The initial values of a `Scattering`, from a user's `SCATTER`."""
    if not isinstance(areas, Mapping) or len(areas) > MAX_AREAS:
        raise OresundError(
            f'SCATTER must map up to {MAX_AREAS} names to areas, as in {{"agent": (0, 0, 9, 9)}}.'
        )
    codes = {AGENT: (PLAYER, 0)}
    for each in drawings_of(compiled.mission):
        if isinstance(each, xml.DrawItem):
            codes[each.type] = ITEM, item_code(each.type) >> SUBTYPE_BITS
        elif isinstance(each, xml.DrawEntity) and each.type in xml.vocabulary.MOBS:
            codes[each.type] = KIND_NAMES.index(each.type), 0
    numbers: list[int] = []
    for name, area in areas.items():
        if name not in codes:
            raise OresundError(unknown_name("name in SCATTER", name, codes))
        numbers += *codes[name], *_corners(name, area)
    return {"count": len(areas), "areas": numbers + [0] * (MAX_AREAS * FIELDS - len(numbers))}


def _corners(name: str, area: Any) -> tuple[int, ...]:
    match area:
        case (x1, z1, x2, z2) if all(
            isinstance(each, Integral) and abs(int(each)) < WORLD_RADIUS for each in area
        ):
            return min(x1, x2), min(z1, z2), max(x1, x2), max(z1, z2)
    raise OresundError(
        f"SCATTER[{name!r}] must be the blocks at two corners, (x1, z1, x2, z2); got {area!r}."
    )


@kernel
def scatter(episode: Episode, layout: Scattering) -> None:
    """Move each entity that has an area to the middle of a cell in it, at its own height."""
    world = episode.world
    for at in range(0, layout.count * FIELDS, FIELDS):
        for slot in range(world.living_count):
            if world.living[slot].kind == layout.areas[at]:
                _move(world, world.living[slot], layout, at + 2)
        for slot in range(world.item_count if layout.areas[at] == ITEM else 0):
            if world.items[slot].item >> SUBTYPE_BITS == layout.areas[at + 1]:
                _move(world, world.items[slot], layout, at + 2)


@kernel
def _move(world: World, entity: Entity, layout: Scattering, at: int) -> None:
    x1, z1, x2, z2 = (
        layout.areas[at],
        layout.areas[at + 1],
        layout.areas[at + 2],
        layout.areas[at + 3],
    )
    y = math.floor(entity.y)
    for _ in range(TRIES):
        x, z = x1 + below(world, x2 - x1 + 1), z1 + below(world, z2 - z1 + 1)
        blocked = (flags_at(world, x, y, z) | flags_at(world, x, y + 1, z)) & SOLID
        if flags_at(world, x, y - 1, z) & SOLID and not blocked:
            place(entity, Point(x + 0.5, entity.y, z + 0.5))
            return
