"""The cells that each of Malmo's draw elements covers, and what drawing does to a world."""

import math
from typing import NamedTuple

from oresund.game.world import scheduler
from oresund.game.data.blocks import AIR
from oresund.game.data.blocks import CONTAINER
from oresund.game.data.blocks import CROP
from oresund.game.world.storage import block_at
from oresund.game.world.storage import set_block
from oresund.game.world.storage import flags_of
from oresund.game.blocks.containers import forget_container
from oresund.game.blocks.containers import open_container
from oresund.game.blocks.containers import stack_within
from oresund.game.entities.pool import GROUPS
from oresund.game.entities.pool import LIVING
from oresund.game.entities.pool import close_gaps
from oresund.game.entities.pool import group_of
from oresund.game.entities.pool import remove
from oresund.game.data.mobs import NOTHING
from oresund.game.data.mobs import PLAYER
from oresund.game.geometry import Box, Cell, Point, box_of, overlap
from oresund.game.minecarts.riding import dismount
from oresund.game.capacity import BRICKS_PER_CELL
from oresund.game.capacity import reserve
from oresund.game.state import NOBODY, Patrol, World
from oresund.game.world.neighbours import STIRRED_CELLS
from oresund.game.world.neighbours import update_neighbours
from oresund.game.minecarts.rails import is_unshaped
from oresund.kernels import Int32, Rows, f32, inlined, kernel, record
from oresund.kernels.intrinsics import copy_values
from oresund.mission.flat_world import WORLD_HEIGHT
from oresund.sim.build.entities import arrive

CUBOID, SPHERE, LINE, FIGURE, STACK = range(5)
FIRST_SPAWN_TICKS = 20


@record
class Stroke:
    """A drawing of blocks; or an entity, or a stack for the container at the first corner.

    A sphere's centre is the first corner. `x2` is its radius, a figure's number or a stack's slot.
    """

    shape: Int32
    x1: Int32
    y1: Int32
    z1: Int32
    x2: Int32
    y2: Int32  # of a stack, its size
    z2: Int32
    state: Int32  # of a stack, the item
    step_state: Int32  # where a line changes height
    spawns: Int32  # of a spawner: the kind of mob


@record
class Figure:
    """An entity that is drawn."""

    kind: Int32
    item: Int32
    x: float
    y: float
    z: float
    vx: float
    vy: float
    vz: float
    yaw: float
    patrol: Patrol


@record
class Picture:
    """A list of drawings."""

    strokes: Rows[Stroke]
    figures: Rows[Figure]


class Brush(NamedTuple):
    """Where a picture's origin goes, and whether its blocks are to be turned to air instead."""

    x: float
    y: float
    z: float
    erasing: bool


AS_GIVEN = Brush(0.0, 0.0, 0.0, False)


@kernel
def paint(world: World, picture: Picture, first: int, brush: Brush) -> int:
    """Draw from stroke `first` on, and return the one at which room ran out, or their number."""
    for index in range(first, len(picture.strokes)):
        stroke = picture.strokes[index]
        if stroke.shape == LINE:
            _line(world, stroke, brush)
        elif stroke.shape < LINE:
            _solid(world, stroke, brush)
        elif stroke.shape == FIGURE and not brush.erasing:
            _add_figure(world, picture.figures[stroke.x2], brush)
        elif not brush.erasing:
            _stock(world, _moved(brush, stroke.x1, stroke.y1, stroke.z1), stroke)
        if world.overflow:
            return index
    return len(picture.strokes)


@inlined
def _moved(brush: Brush, x: int, y: int, z: int) -> Cell:
    return x + math.floor(brush.x), y + math.floor(brush.y), z + math.floor(brush.z)


@inlined
def _add_figure(world: World, figure: Figure, brush: Brush) -> None:
    at = Point(figure.x + brush.x, figure.y + brush.y, figure.z + brush.z)
    velocity = Point(figure.vx, figure.vy, figure.vz)
    slot = arrive(world, figure.kind, at, velocity, figure.yaw, figure.item)
    if figure.patrol.count and not world.overflow:
        copy_values(world.ai_states[slot].patrol, figure.patrol)


@inlined
def _stock(world: World, cell: Cell, stroke: Stroke) -> None:
    """The first stack empties the container."""
    if stroke.x2 == 0:
        forget_container(world, cell)
    container = open_container(world, cell)
    if container != NOBODY:
        stack = stack_within(world, container, stroke.x2)
        stack.item, stack.count = stroke.state, stroke.y2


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
    world.projectile_count = close_gaps(world.projectiles, world.projectile_count)
    for cart in range(world.cart_count):
        rider = world.carts[cart].rider
        if rider != NOBODY and not (world.carts[cart].health and world.living[rider].health):
            dismount(world, rider)
    world.cart_count = close_gaps(world.carts, world.cart_count)


@inlined
def has_capacity_to_draw(world: World, cells: int) -> bool:
    """Whether so many would fit, with all that they can set going."""
    return reserve(world, cells * BRICKS_PER_CELL, 0, 0, cells * (STIRRED_CELLS + 1))


@kernel
def draw_block(world: World, cell: Cell, state: int, spawns: int) -> None:
    """Draw one cell, wholly or not at all. Liquids and sand round it are set going."""
    old = block_at(world, *cell)
    if (old == state and not spawns) or not has_capacity_to_draw(world, 1):
        return
    if flags_of(old) & CONTAINER:
        forget_container(world, cell)
    set_block(world, cell, state)
    update_neighbours(world, cell)
    if flags_of(state) & CROP:
        scheduler.queue_update(world, scheduler.GROW, cell, 1, 0)
    if is_unshaped(state):
        scheduler.queue_update(world, scheduler.CHANGED, cell, 0, 0)
    if spawns:
        start_spawner(world, cell, spawns)


@kernel
def start_spawner(world: World, cell: Cell, kind: int) -> None:
    """Have the spawner in a cell make this kind of mob."""
    scheduler.queue_update(world, scheduler.SPAWNER, cell, FIRST_SPAWN_TICKS, kind)


@inlined
def _has_entities(world: World) -> bool:
    mobs = world.living_count > len(world.players)
    return mobs or world.item_count + world.cart_count + world.projectile_count > 0


@kernel
def draw_box(world: World, first: Cell, last: Cell, state: int, spawns: int) -> None:
    """Draw every cell from one corner to the other, or until room runs out."""
    top = min(last[1], world.top if state == AIR else WORLD_HEIGHT - 1)
    for x in range(first[0], last[0] + 1):
        for z in range(first[2], last[2] + 1):
            for y in range(max(first[1], 0), top + 1):
                if spawns or block_at(world, x, y, z) != state:
                    draw_block(world, (x, y, z), state, spawns)
            if world.overflow:
                return


@kernel
def _dab(world: World, cell: Cell, state: int, stroke: Stroke, brush: Brush) -> None:
    at = _moved(brush, cell[0], cell[1], cell[2])
    if brush.erasing:
        draw_block(world, at, AIR, 0)
    else:
        draw_block(world, at, state, stroke.spawns)
        if _has_entities(world):
            clear_entities(world, at, at)


@kernel
def _solid(world: World, stroke: Stroke, brush: Brush) -> None:
    if stroke.shape == SPHERE:
        _sphere(world, stroke, brush)
        return
    first = _moved(brush, stroke.x1, stroke.y1, stroke.z1)
    last = _moved(brush, stroke.x2, stroke.y2, stroke.z2)
    if brush.erasing:
        draw_box(world, first, last, AIR, 0)
    else:
        clear_entities(world, first, last)
        draw_box(world, first, last, stroke.state, stroke.spawns)


@inlined
def _sphere(world: World, stroke: Stroke, brush: Brush) -> None:
    x, y, z, radius = int(stroke.x1), int(stroke.y1), int(stroke.z1), int(stroke.x2)
    height = y + math.floor(brush.y)
    for dx in range(-radius, radius + 1):
        for dy in range(max(-radius, -height), min(radius + 1, WORLD_HEIGHT - height)):
            for dz in range(-radius, radius + 1):
                if dx**2 + dy**2 + dz**2 <= radius**2:
                    _dab(world, (x + dx, y + dy, z + dz), stroke.state, stroke, brush)
                if world.overflow:
                    return


@kernel
def _along(start: int, end: int, steps: int, step: int) -> int:
    return math.floor(f32(start) + f32(step) * (f32(end - start) / f32(steps)) + 0.5)


@kernel
def _line(world: World, stroke: Stroke, brush: Brush) -> None:
    x1, y1, z1, x2, y2, z2 = stroke.x1, stroke.y1, stroke.z1, stroke.x2, stroke.y2, stroke.z2
    steps = max(abs(x2 - x1), abs(y2 - y1), abs(z2 - z1), 1)
    last_x, last_y, last_z = int(x1), int(y1), int(z1)
    for step in range(steps + 1):
        x, y = _along(x1, x2, steps, step), _along(y1, y2, steps, step)
        z, state = _along(z1, z2, steps, step), stroke.state if y == last_y else stroke.step_state
        _dab(world, (x, y, z), state, stroke, brush)
        if x != last_x and z != last_z:  # Malmo fills corners, so that a line can be walked along
            _dab(world, (x, y, last_z), state, stroke, brush)
        if world.overflow:
            return
        last_x, last_y, last_z = x, y, z
