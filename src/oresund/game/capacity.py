"""Capacity checks made before a world changes. `World.overflow` flags each array that must grow."""

from oresund.game.state import (
    BLOCK_TICK_OVERFLOW,
    BRICK_OVERFLOW,
    CART_OVERFLOW,
    CONTAINER_OVERFLOW,
    EFFECT_OVERFLOW,
    INTERACTION,
    INVENTORY_COMMANDS,
    ITEM_OVERFLOW,
    LIVING_OVERFLOW,
    PROJECTILE_OVERFLOW,
    SUBSYSTEM_MISSING,
    UPDATE_OVERFLOW,
    World,
)
from oresund.game.world.storage import BRICK_CELLS
from oresund.kernels import inlined, kernel
from oresund.kernels.intrinsics import load_acquire

MAX_LOOT = 3  # stacks dropped by one mob or one interaction
BRICKS_PER_CELL = 4  # bricks that a cell and its neighbours can span
BRICKS_PER_INTERACTION, UPDATES_PER_INTERACTION, EFFECTS_PER_INTERACTION = 2, 4, 4


@inlined
def request_subsystem(world: World, subsystem: int) -> None:
    """Request a subsystem, which Python loads before the world ticks much further."""
    world.requested_subsystems |= 1 << subsystem


@inlined
def has_requested(world: World, subsystem: int) -> bool:
    """Whether the world has requested this subsystem."""
    return world.requested_subsystems >> subsystem & 1 != 0


@kernel
def reserve(world: World, bricks: int, items: int, living: int, updates: int) -> bool:
    """Whether this many more of each would fit. If not, sets the overflow bits."""
    if (world.changed_bricks + bricks) * BRICK_CELLS > len(world.changes):
        world.overflow |= BRICK_OVERFLOW
    if world.item_count + items > len(world.items):
        world.overflow |= ITEM_OVERFLOW
    if world.living_count + living > len(world.living):
        world.overflow |= LIVING_OVERFLOW
    if world.update_count + updates > len(world.updates):
        world.overflow |= UPDATE_OVERFLOW
    if world.block_tick_bound > len(world.block_ticks):
        world.overflow |= BLOCK_TICK_OVERFLOW
    return not world.overflow


@inlined
def has_capacity_to_tick(world: World, commands: int) -> bool:
    """Whether the most that a tick and its commands can add would fit, deferred updates aside."""
    if world.item_count + world.living_count + world.container_count > len(world.items):
        world.overflow |= ITEM_OVERFLOW
    if world.projectile_count + world.container_count > len(world.projectiles):
        world.overflow |= PROJECTILE_OVERFLOW
    if world.block_tick_bound > len(world.block_ticks):
        world.overflow |= BLOCK_TICK_OVERFLOW
    if (world.changed_bricks + world.scene.live_bricks) * BRICK_CELLS > len(world.changes):
        world.overflow |= BRICK_OVERFLOW
    if world.sandbox or world.requested_subsystems:
        _reserve_for_subsystems(world, commands)
    return not world.overflow


@kernel
def _reserve_for_subsystems(world: World, commands: int) -> None:
    """An interaction is a click of either button, or a command that moves blocks or items."""
    interactions = 2 * len(world.players) * has_requested(world, INTERACTION)
    interactions += commands * has_requested(world, INVENTORY_COMMANDS)
    actors = interactions + world.living_count + world.container_count
    bricks = world.scene.live_bricks + BRICKS_PER_INTERACTION * interactions
    updates = (
        UPDATES_PER_INTERACTION * interactions
        + world.living_count
        + world.projectile_count
        + actors
    )
    reserve(world, bricks, MAX_LOOT * actors, 0, updates)
    if world.projectile_count + actors > len(world.projectiles):
        world.overflow |= PROJECTILE_OVERFLOW
    if world.container_count + interactions > len(world.containers):
        world.overflow |= CONTAINER_OVERFLOW
    if world.cart_count + interactions > len(world.carts):
        world.overflow |= CART_OVERFLOW
    if world.effect_count + EFFECTS_PER_INTERACTION * interactions > len(world.effects):
        world.overflow |= EFFECT_OVERFLOW
    if world.requested_subsystems & ~load_acquire(world.subsystems, "loaded"):
        world.overflow |= SUBSYSTEM_MISSING
