"""Whether a world has room for what is about to happen. If not, `short_of` says what it lacks."""

from oresund.game.state import (
    ARROW_ROOM,
    CART_ROOM,
    CHANGE_ROOM,
    CHORE_ROOM,
    CONTAINER_ROOM,
    DUE_ROOM,
    EFFECT_ROOM,
    HANDLING,
    HANDS,
    ITEM_ROOM,
    LIVING_ROOM,
    MECHANIC,
    World,
)
from oresund.game.world.storage import BRICK_CELLS
from oresund.kernels import inlined, kernel
from oresund.kernels.intrinsics import load_acquire

MOST_LOOT = 3  # stacks that a mob leaves, or that a deed sets loose
BRICKS_A_CELL = 4  # that it and its neighbours can lie in
BRICKS_A_DEED, CHORES_A_DEED, EFFECTS_A_DEED = 2, 4, 4


@inlined
def want(world: World, mechanic: int) -> None:
    """Have a mechanic loaded before the world goes much further."""
    world.wants |= 1 << mechanic


@inlined
def has_wanted(world: World, mechanic: int) -> bool:
    """Whether `want` has been called for it."""
    return world.wants >> mechanic & 1 != 0


@kernel
def reserve(world: World, bricks: int, items: int, living: int, chores: int) -> bool:
    """Whether this many more of each would fit."""
    if (world.changed_bricks + bricks) * BRICK_CELLS > len(world.changes):
        world.short_of |= CHANGE_ROOM
    if world.item_count + items > len(world.items):
        world.short_of |= ITEM_ROOM
    if world.living_count + living > len(world.living):
        world.short_of |= LIVING_ROOM
    if world.chore_count + chores > len(world.chores):
        world.short_of |= CHORE_ROOM
    if world.due_bound > len(world.due):
        world.short_of |= DUE_ROOM
    return not world.short_of


@inlined
def has_room_to_tick(world: World, commands: int) -> bool:
    """Whether the most that a tick and so many commands can add would fit, chores aside."""
    if world.item_count + world.living_count + world.container_count > len(world.items):
        world.short_of |= ITEM_ROOM
    if world.arrow_count + world.container_count > len(world.arrows):
        world.short_of |= ARROW_ROOM
    if world.due_bound > len(world.due):
        world.short_of |= DUE_ROOM
    if (world.changed_bricks + world.scene.live_bricks) * BRICK_CELLS > len(world.changes):
        world.short_of |= CHANGE_ROOM
    if world.sandbox or world.wants:
        _check_mechanics(world, commands)
    return not world.short_of


@kernel
def _check_mechanics(world: World, commands: int) -> None:
    """A deed is a click of either button, or a command that handles blocks or items."""
    deeds = 2 * len(world.players) * has_wanted(world, HANDS)
    deeds += commands * has_wanted(world, HANDLING)
    actors = deeds + world.living_count + world.container_count
    bricks = world.scene.live_bricks + BRICKS_A_DEED * deeds
    chores = CHORES_A_DEED * deeds + world.living_count + world.arrow_count + actors
    reserve(world, bricks, MOST_LOOT * actors, 0, chores)
    if world.arrow_count + actors > len(world.arrows):
        world.short_of |= ARROW_ROOM
    if world.container_count + deeds > len(world.containers):
        world.short_of |= CONTAINER_ROOM
    if world.cart_count + deeds > len(world.carts):
        world.short_of |= CART_ROOM
    if world.effect_count + EFFECTS_A_DEED * deeds > len(world.effects):
        world.short_of |= EFFECT_ROOM
    if world.wants & ~load_acquire(world.mechanics, "loaded"):
        world.short_of |= MECHANIC
