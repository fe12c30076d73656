"""The cells that each of Malmo's draw elements covers, and what drawing does to a world."""

import math

from oresund.game import agenda
from oresund.game.block_facts import CONTAINER, CROP, FALLS, LAVA, LIQUID, SOLID, WATER
from oresund.game.blocks import block_at, set_block, traits_at, traits_of
from oresund.game.containers import forget_container
from oresund.game.entities import GROUPS, LIVING, close_gaps, group_of, remove
from oresund.game.entity_facts import NOTHING, PLAYER
from oresund.game.geometry import Box, Cell, box_of, overlap
from oresund.game.power import DOWN, UP, next_to
from oresund.game.riding import dismount
from oresund.game.room import reserve
from oresund.game.state import NOBODY, World
from oresund.game.stirring import STILL, STIRRED_CELLS, can_fall_into, stir_round
from oresund.kernels import Int32, Rows, f32, inlined, kernel, record
from oresund.kernels.intrinsics import copy_values
from oresund.mission.flat_world import WORLD_HEIGHT

CUBOID, SPHERE, LINE = range(3)
FIRST_SPAWN_TICKS = 20


@record
class Stroke:
    """A drawing of blocks. A sphere's centre is the first corner and its radius is `x2`."""

    shape: Int32
    x1: Int32
    y1: Int32
    z1: Int32
    x2: Int32
    y2: Int32
    z2: Int32
    state: Int32
    step_state: Int32  # where a line changes height
    spawns: Int32  # of a spawner: the kind of mob


@kernel
def paint(world: World, strokes: Rows[Stroke], first: int) -> int:
    """Draw from stroke `first` on, and return the one at which room ran out, or their number."""
    for index in range(first, len(strokes)):
        stroke = strokes[index]
        if stroke.shape == LINE:
            _line(world, stroke)
        else:
            _solid(world, stroke)
        if world.short_of:
            return index
    return len(strokes)


@kernel
def clear_entities(world: World, first: Cell, last: Cell) -> None:
    """Remove all but the players from a box of cells."""
    (x0, y0, z0), (x1, y1, z1) = first, last
    box, any_gone = Box(float(x0), float(y0), float(z0), x1 + 1.0, y1 + 1.0, z1 + 1.0), False
    for group in range(GROUPS):
        entities, count = group_of(world, group)
        for slot in range(len(world.players) if group == LIVING else 0, count):
            entity = entities[slot]
            if entity.kind != PLAYER and overlap(box, box_of(entity)):
                remove(entity)
                any_gone = True
    if any_gone:
        tidy_entities(world)


@kernel
def tidy_entities(world: World) -> None:
    """After some have been removed between ticks."""
    while world.living_count and world.living[world.living_count - 1].kind == NOTHING:
        world.living_count -= 1
    for slot in range(world.living_count):
        world.living[slot].x_order = slot
    world.item_count = close_gaps(world.items, world.item_count)
    world.arrow_count = close_gaps(world.arrows, world.arrow_count)
    for cart in range(world.cart_count):
        if not world.carts[cart].health and world.carts[cart].rider != NOBODY:
            dismount(world, world.carts[cart].rider)
    world.cart_count = close_gaps(world.carts, world.cart_count)
    for cart in range(world.cart_count):
        if world.carts[cart].rider != NOBODY:
            world.players[world.carts[cart].rider].cart = cart


@kernel
def draw_block(world: World, cell: Cell, state: int, spawns: int) -> None:
    """Draw one cell, wholly or not at all. Liquids and sand round it are set going."""
    old = block_at(world, *cell)
    if (old == state and not spawns) or not reserve(world, 4, 0, 0, STIRRED_CELLS + 1):
        return
    if traits_of(old) & CONTAINER:
        forget_container(world, cell)
    set_block(world, cell, state)
    stir_round(world, cell)
    if traits_of(state) & CROP:
        agenda.add_chore(world, agenda.GROW, cell, 1, 0)
    if spawns:
        _start_spawner(world, cell, spawns)


@kernel
def _start_spawner(world: World, cell: Cell, kind: int) -> None:
    for number in range(world.chore_count):
        chore = world.chores[number]
        if chore.kind == agenda.SPAWNER and (int(chore.x), int(chore.y), int(chore.z)) == cell:
            chore.detail = kind
            return
    agenda.add_chore(world, agenda.SPAWNER, cell, FIRST_SPAWN_TICKS, kind)


@inlined
def _has_entities(world: World) -> bool:
    mobs = world.living_count > len(world.players)
    return mobs or world.item_count + world.cart_count + world.arrow_count > 0


@kernel
def _dab(world: World, cell: Cell, state: int, stroke: Stroke) -> None:
    draw_block(world, cell, state, stroke.spawns)
    if stroke.shape != CUBOID and _has_entities(world):
        clear_entities(world, cell, cell)


@kernel
def _solid(world: World, stroke: Stroke) -> None:
    x1, y1, z1, x2, y2, z2 = stroke.x1, stroke.y1, stroke.z1, stroke.x2, stroke.y2, stroke.z2
    radius = stroke.x2
    if stroke.shape == SPHERE:
        x2, y2, z2 = x1 + radius, y1 + radius, z1 + radius
        x1, y1, z1 = x1 - radius, y1 - radius, z1 - radius
    else:
        clear_entities(world, (x1, y1, z1), (x2, y2, z2))
    for x in range(x1, x2 + 1):
        for y in range(max(y1, 0), min(y2 + 1, WORLD_HEIGHT)):
            for z in range(z1, z2 + 1):
                offset = (x - stroke.x1) ** 2 + (y - stroke.y1) ** 2 + (z - stroke.z1) ** 2
                if stroke.shape == SPHERE and offset <= radius**2:
                    _dab(world, (x, y, z), stroke.state, stroke)
                elif stroke.shape == CUBOID and (
                    stroke.spawns or block_at(world, x, y, z) != stroke.state
                ):
                    draw_block(world, (x, y, z), stroke.state, stroke.spawns)
                if world.short_of:
                    return


@kernel
def _along(start: int, end: int, steps: int, step: int) -> int:
    return math.floor(f32(start) + f32(step) * (f32(end - start) / f32(steps)) + 0.5)


@kernel
def _line(world: World, stroke: Stroke) -> None:
    x1, y1, z1, x2, y2, z2 = stroke.x1, stroke.y1, stroke.z1, stroke.x2, stroke.y2, stroke.z2
    steps = max(abs(x2 - x1), abs(y2 - y1), abs(z2 - z1), 1)
    last_x, last_y, last_z = int(x1), int(y1), int(z1)
    for step in range(steps + 1):
        x, y = _along(x1, x2, steps, step), _along(y1, y2, steps, step)
        z, state = _along(z1, z2, steps, step), stroke.state if y == last_y else stroke.step_state
        _dab(world, (x, y, z), state, stroke)
        if x != last_x and z != last_z:  # Malmo fills corners, so that a line can be walked along
            _dab(world, (x, y, last_z), state, stroke)
        if world.short_of:
            return
        last_x, last_y, last_z = x, y, z


@kernel
def _is_loose(world: World, cell: Cell) -> bool:
    """Whether anything could come of a liquid's or a falling block's chore."""
    state = block_at(world, *cell)
    traits = traits_of(state)
    if not traits & LIQUID:
        return traits & FALLS != 0 and can_fall_into(world, next_to(cell, DOWN))
    for side in range(6):
        other = next_to(cell, side)
        beside = traits_at(world, *other)
        if traits & LAVA and beside & WATER:
            return True
        if side != UP and other[1] >= 0 and not beside & (SOLID | LIQUID):
            return True
    return state & 15 != 0


@kernel
def drop_idle_chores(world: World) -> None:
    """Those that nothing could come of. In Malmo they are over before a mission begins.

    What is left is no longer a heap.
    """
    kept = 0
    for number in range(world.chore_count):
        chore = world.chores[number]
        cell = int(chore.x), int(chore.y), int(chore.z)
        state = block_at(world, *cell)
        if chore.kind not in (agenda.FLOW, agenda.FALL) or _is_loose(world, cell):
            if kept < number:
                copy_values(world.chores[kept], chore)
            kept += 1
        elif traits_of(state) & LIQUID:
            set_block(world, cell, state | STILL)
    world.chore_count = kept
