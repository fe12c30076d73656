"""The subsystem that runs deferred updates: block updates, fluids, explosions and spawning."""

import math

from oresund.game.blocks.attachment import has_lost_support
from oresund.game.blocks.breaking import break_block, scatter_drops
from oresund.game.blocks.containers import container_stack, find_container, remove_container
from oresund.game.blocks.crops import GROWTH_PERIOD, grow
from oresund.game.blocks.explosions import MAX_POWER, explode
from oresund.game.blocks.fluids import flow, harden_lava
from oresund.game.capacity import BRICKS_PER_CELL, reserve
from oresund.game.data.blocks import AIR, CIRCUIT, CONTAINER, CROP, FALLS, LIQUID, SOLID
from oresund.game.data.mining import BLOCKS
from oresund.game.data.mobs import FALLING_BLOCK
from oresund.game.entities.pool import drop_stack, launch
from oresund.game.entities.spawning import (
    MAX_ANIMALS,
    MAX_MONSTERS,
    PACK,
    run_spawner,
    spawn_naturally,
)
from oresund.game.geometry import DOWN, Cell, Point, next_to
from oresund.game.inventory import stack_in, update_armour
from oresund.game.minecarts.rails import is_unshaped, lay_rail
from oresund.game.redstone.circuits import EVERY_SIDE, set_source, update_placed
from oresund.game.rng import between
from oresund.game.state import (
    CHEST_SLOTS,
    INVENTORY_SLOTS,
    NOBODY,
    PROJECTILE_OVERFLOW,
    Stack,
    World,
)
from oresund.game.world import scheduler
from oresund.game.world.neighbours import UPDATED_CELLS, can_fall_into, update_neighbours
from oresund.game.world.scheduler import NATURAL_SPAWNS, SPAWNER
from oresund.game.world.storage import block_at, flags_at, flags_of
from oresund.kernels import inlined, kernel

ITEMS_PER_UPDATE = 2 * UPDATED_CELLS
MAX_QUEUED_PER_UPDATE = 3 * UPDATED_CELLS
MOBS_PER_WAVE = MAX_MONSTERS + MAX_ANIMALS + 2 * PACK
DEATH_TOSS, SPILL_TOSS = 0.35, 0.05  # blocks a tick, at most


@kernel
def run_updates(world: World) -> None:
    """Run every update that is due, stopping early on overflow."""
    while scheduler.is_update_due(world):
        update = world.updates[0]
        at = Point(update.x, update.y, update.z)
        if update.kind == scheduler.EXPLODE:
            griefing = update.detail > 0 or not world.game_rules.no_griefing
            if not explode(world, at, min(abs(update.detail), MAX_POWER), griefing):
                return
        elif _has_capacity(world, update.kind, at):
            _run_update(world, update.kind, at, update.detail)
        else:
            return
        scheduler.pop_update(world)  # what it queued sorts later, so it is still the earliest


@inlined
def _cell_of(at: Point) -> Cell:
    return math.floor(at.x), math.floor(at.y), math.floor(at.z)


@inlined
def _has_capacity(world: World, kind: int, at: Point) -> bool:
    spills = kind == scheduler.DROP_INVENTORY or (
        kind == scheduler.CHANGED and find_container(world, _cell_of(at)) != NOBODY
    )
    mobs = MOBS_PER_WAVE if kind == NATURAL_SPAWNS else PACK if kind == SPAWNER else 0
    bricks = 0 if kind >= scheduler.DROP_INVENTORY else BRICKS_PER_CELL + world.scene.live_bricks
    if kind == scheduler.FALL and world.projectile_count == len(world.projectiles):
        world.overflow |= PROJECTILE_OVERFLOW
    return reserve(
        world, bricks, ITEMS_PER_UPDATE + INVENTORY_SLOTS * spills, mobs, MAX_QUEUED_PER_UPDATE
    )


@inlined
def _run_update(world: World, kind: int, at: Point, detail: int) -> None:
    cell = _cell_of(at)
    if kind == scheduler.CHANGED:
        _block_update(world, cell)
    elif kind == scheduler.FLOW:
        flow(world, cell)
    elif kind == scheduler.FALL:
        _fall(world, cell)
    elif kind == scheduler.LAND:
        _land(world, cell, detail)
    elif kind == scheduler.GROW:
        grow(world, cell)
    elif kind == scheduler.DROP_INVENTORY:
        for slot in range(INVENTORY_SLOTS):
            _spill(world, stack_in(world, detail, slot), at, DEATH_TOSS)
        update_armour(world, detail)
    elif kind == SPAWNER:
        run_spawner(world, cell, detail)
    else:
        spawn_naturally(world)


@kernel
def _block_update(world: World, cell: Cell) -> None:
    """Respond to a change of the block in a cell."""
    block_flags = flags_at(world, *cell)
    if not block_flags & CONTAINER:
        _spill_container(world, cell)
    if block_flags & CROP:
        scheduler.queue_update(world, scheduler.GROW, cell, GROWTH_PERIOD, 0)
    if is_unshaped(block_at(world, *cell)):
        lay_rail(world, cell)
    update_neighbours(world, cell)
    for side in range(UPDATED_CELLS):
        other = next_to(cell, side)  # the last is the cell itself
        state = block_at(world, *other)
        if flags_of(state) & LIQUID:
            harden_lava(world, other)
        elif side < 6 and not block_flags & SOLID and has_lost_support(world, other, state, side):
            break_block(world, other, True)
    if world.block_flags & CIRCUIT:
        set_source(world, cell, block_at(world, *cell), EVERY_SIDE)
        update_placed(world, cell)


@kernel
def _spill_container(world: World, cell: Cell) -> None:
    container = find_container(world, cell)
    for slot in range(0 if container == NOBODY else CHEST_SLOTS):
        middle = Point(cell[0] + 0.5, cell[1] + 0.5, cell[2] + 0.5)
        _spill(world, container_stack(world, container, slot), middle, SPILL_TOSS)
    remove_container(world, cell)


@kernel
def _spill(world: World, stack: Stack, at: Point, speed: float) -> None:
    if stack.count:
        toss = Point(between(world, -speed, speed), 0.2, between(world, -speed, speed))
        drop_stack(world, stack, stack.count, at, toss)


@inlined
def _fall(world: World, cell: Cell) -> None:
    state = block_at(world, *cell)
    if flags_of(state) & FALLS and can_fall_into(world, next_to(cell, DOWN)):
        start = Point(cell[0] + 0.5, cell[1] + 0.01, cell[2] + 0.5)
        world.projectiles[launch(world, FALLING_BLOCK, start, Point(0.0, 0.0, 0.0))].item = state
        scheduler.change_block(world, cell, AIR)


@inlined
def _land(world: World, cell: Cell, state: int) -> None:
    if BLOCKS[block_at(world, *cell) >> 4].replaceable:
        scheduler.change_block(world, cell, state)
    else:
        scatter_drops(world, cell, state)
