"""Doing a world's chores, as one mechanic."""

import math

from oresund.game.blocks.attachment import has_lost_support
from oresund.game.blocks.breaking import break_block, scatter_yield
from oresund.game.blocks.containers import find_container, forget_container, stack_within
from oresund.game.blocks.crops import GROWTH_PERIOD, grow
from oresund.game.blocks.explosions import MOST_POWER, explode
from oresund.game.blocks.fluids import flow, quench
from oresund.game.capacity import BRICKS_PER_CELL, reserve
from oresund.game.data.blocks import AIR, CIRCUIT, CONTAINER, CROP, FALLS, LIQUID, SOLID
from oresund.game.data.mining import BLOCKS
from oresund.game.data.mobs import FALLING_BLOCK
from oresund.game.entities.pool import drop_stack, launch
from oresund.game.entities.spawning import MOST_ANIMALS, MOST_MONSTERS, PACK, run_spawner, run_wave
from oresund.game.geometry import DOWN, Cell, Point, next_to
from oresund.game.inventory import count_armour, stack_in
from oresund.game.minecarts.rails import is_unshaped, lay_rail
from oresund.game.redstone.circuits import EVERY_SIDE, switch, wake
from oresund.game.rng import between
from oresund.game.state import (
    CHEST_SLOTS,
    INVENTORY_SLOTS,
    NOBODY,
    PROJECTILE_OVERFLOW,
    Stack,
    World,
)
from oresund.game.world import scheduler as a
from oresund.game.world.neighbours import STIRRED_CELLS, can_fall_into, update_neighbours
from oresund.game.world.storage import block_at, flags_at, flags_of
from oresund.kernels import inlined, kernel

ITEMS_PER_UPDATE = 2 * STIRRED_CELLS
UPDATES_PER_UPDATE = 3 * STIRRED_CELLS
MOBS_A_WAVE = MOST_MONSTERS + MOST_ANIMALS + 2 * PACK
DEATH_TOSS, SPILL_TOSS = 0.35, 0.05  # blocks a tick, at most


@kernel
def run_updates(world: World) -> None:
    """All that are due, or as many as there is room for."""
    while a.is_update_due(world):
        update = world.updates[0]
        at = Point(update.x, update.y, update.z)
        if update.kind == a.BLAST:
            griefing = update.detail > 0 or not world.game_rules.no_griefing
            if not explode(world, at, min(abs(update.detail), MOST_POWER), griefing):
                return
        elif _has_room(world, update.kind, at):
            _do(world, update.kind, at, update.detail)
        else:
            return
        a.strike_off(world)  # whatever it has added comes later, so it is still the first


@inlined
def _cell_of(at: Point) -> Cell:
    return math.floor(at.x), math.floor(at.y), math.floor(at.z)


@inlined
def _has_room(world: World, kind: int, at: Point) -> bool:
    spills = kind == a.SPILL or (
        kind == a.CHANGED and find_container(world, _cell_of(at)) != NOBODY
    )
    mobs = MOBS_A_WAVE if kind == a.WILD_SPAWNS else PACK if kind == a.SPAWNER else 0
    bricks = 0 if kind >= a.SPILL else BRICKS_PER_CELL + world.scene.live_bricks
    if kind == a.FALL and world.projectile_count == len(world.projectiles):
        world.overflow |= PROJECTILE_OVERFLOW
    return reserve(
        world, bricks, ITEMS_PER_UPDATE + INVENTORY_SLOTS * spills, mobs, UPDATES_PER_UPDATE
    )


@inlined
def _do(world: World, kind: int, at: Point, detail: int) -> None:
    cell = _cell_of(at)
    if kind == a.CHANGED:
        _respond(world, cell)
    elif kind == a.FLOW:
        flow(world, cell)
    elif kind == a.FALL:
        _fall(world, cell)
    elif kind == a.LAND:
        _land(world, cell, detail)
    elif kind == a.GROW:
        grow(world, cell)
    elif kind == a.SPILL:
        for slot in range(INVENTORY_SLOTS):
            _spill(world, stack_in(world, detail, slot), at, DEATH_TOSS)
        count_armour(world, detail)
    elif kind == a.SPAWNER:
        run_spawner(world, cell, detail)
    else:
        run_wave(world)


@kernel
def _respond(world: World, cell: Cell) -> None:
    """To a change of the block in a cell."""
    block_flags = flags_at(world, *cell)
    if not block_flags & CONTAINER:
        _spill_container(world, cell)
    if block_flags & CROP:
        a.queue_update(world, a.GROW, cell, GROWTH_PERIOD, 0)
    if is_unshaped(block_at(world, *cell)):
        lay_rail(world, cell)
    update_neighbours(world, cell)
    for side in range(STIRRED_CELLS):
        other = next_to(cell, side)  # the last is the cell itself
        state = block_at(world, *other)
        if flags_of(state) & LIQUID:
            quench(world, other)
        elif side < 6 and not block_flags & SOLID and has_lost_support(world, other, state, side):
            break_block(world, other, True)
    if world.block_flags & CIRCUIT:
        switch(world, cell, block_at(world, *cell), EVERY_SIDE)
        wake(world, cell)


@kernel
def _spill_container(world: World, cell: Cell) -> None:
    container = find_container(world, cell)
    for slot in range(0 if container == NOBODY else CHEST_SLOTS):
        middle = Point(cell[0] + 0.5, cell[1] + 0.5, cell[2] + 0.5)
        _spill(world, stack_within(world, container, slot), middle, SPILL_TOSS)
    forget_container(world, cell)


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
        a.change_block(world, cell, AIR)


@inlined
def _land(world: World, cell: Cell, state: int) -> None:
    if BLOCKS[block_at(world, *cell) >> 4].replaceable:
        a.change_block(world, cell, state)
    else:
        scatter_yield(world, cell, state)
