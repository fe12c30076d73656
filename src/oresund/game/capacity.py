"""Whether a world has room for what is about to happen. If not, `overflow` says what it lacks."""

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

MOST_LOOT = 3  # stacks that a mob leaves, or that a deed sets loose
BRICKS_PER_CELL = 4  # that it and its neighbours can lie in
BRICKS_PER_INTERACTION, UPDATES_PER_INTERACTION, EFFECTS_PER_INTERACTION = 2, 4, 4


@inlined
def want(world: World, subsystem: int) -> None:
    """Have a mechanic loaded before the world goes much further."""
    world.wants |= 1 << subsystem


@inlined
def has_wanted(world: World, subsystem: int) -> bool:
    """Whether `want` has been called for it."""
    return world.wants >> subsystem & 1 != 0


@kernel
def reserve(world: World, bricks: int, items: int, living: int, updates: int) -> bool:
    """Whether this many more of each would fit."""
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
    """Whether the most that a tick and so many commands can add would fit, chores aside."""
    if world.item_count + world.living_count + world.container_count > len(world.items):
        world.overflow |= ITEM_OVERFLOW
    if world.projectile_count + world.container_count > len(world.projectiles):
        world.overflow |= PROJECTILE_OVERFLOW
    if world.block_tick_bound > len(world.block_ticks):
        world.overflow |= BLOCK_TICK_OVERFLOW
    if (world.changed_bricks + world.scene.live_bricks) * BRICK_CELLS > len(world.changes):
        world.overflow |= BRICK_OVERFLOW
    if world.sandbox or world.wants:
        _check_subsystems(world, commands)
    return not world.overflow


@kernel
def _check_subsystems(world: World, commands: int) -> None:
    """A deed is a click of either button, or a command that handles blocks or items."""
    deeds = 2 * len(world.players) * has_wanted(world, INTERACTION)
    deeds += commands * has_wanted(world, INVENTORY_COMMANDS)
    actors = deeds + world.living_count + world.container_count
    bricks = world.scene.live_bricks + BRICKS_PER_INTERACTION * deeds
    updates = UPDATES_PER_INTERACTION * deeds + world.living_count + world.projectile_count + actors
    reserve(world, bricks, MOST_LOOT * actors, 0, updates)
    if world.projectile_count + actors > len(world.projectiles):
        world.overflow |= PROJECTILE_OVERFLOW
    if world.container_count + deeds > len(world.containers):
        world.overflow |= CONTAINER_OVERFLOW
    if world.cart_count + deeds > len(world.carts):
        world.overflow |= CART_OVERFLOW
    if world.effect_count + EFFECTS_PER_INTERACTION * deeds > len(world.effects):
        world.overflow |= EFFECT_OVERFLOW
    if world.wants & ~load_acquire(world.subsystems, "loaded"):
        world.overflow |= SUBSYSTEM_MISSING
