"""One twentieth of a second."""

from oresund.game.arrows import update_arrows
from oresund.game.attack import handle_click
from oresund.game.block_facts import PLATE, SWITCH
from oresund.game.blocks import block_at, traits_of
from oresund.game.crowding import push_apart
from oresund.game.entities import is_alive, remove, wake_all
from oresund.game.entity_facts import NOTHING, PLAYER, ZOMBIE
from oresund.game.hazards import suffer_contact, suffer_surroundings
from oresund.game.hunger import digest
from oresund.game.items import update_items
from oresund.game.liquids import notice_liquids
from oresund.game.player import move_player
from oresund.game.redstone import tick_circuit
from oresund.game.riding import update_carts
from oresund.game.schedule import is_any_due, take_due
from oresund.game.sky import set_time
from oresund.game.state import Entity, World
from oresund.game.switches import press_plates, tick_switch
from oresund.game.using import handle_use
from oresund.game.walking import stride
from oresund.game.zombie import drop_loot, think
from oresund.kernels import inlined, kernel

DYING_TICKS = 20  # for which a body stays in the world


@kernel
def tick(world: World) -> None:
    """Advance a world. The players' clients act first, then the server."""
    world.event_count = 0
    if world.blocks_changed:
        wake_all(world)
    for role in range(len(world.players)):
        _obey_player(world, role)
    if world.time_passes:
        set_time(world, world.time + 1)
    while is_any_due(world):
        _tick_block(world)
    if world.cart_count:
        update_carts(world)
    for slot in range(world.living_count):
        _live(world, slot)
    if world.living_count > 1:
        push_apart(world)
    if world.arrow_count:
        update_arrows(world)
    update_items(world)
    if world.traits & PLATE:
        press_plates(world)
    for role in range(len(world.players)):
        if is_alive(world.living[role]):
            digest(world, role)
    world.tick += 1


@inlined
def _obey_player(world: World, role: int) -> None:
    if is_alive(world.living[role]):
        handle_use(world, role)
        handle_click(world, role)
    move_player(world, role)


@kernel
def _tick_block(world: World) -> None:
    cell, is_tick = take_due(world)
    state = block_at(world, *cell)
    if is_tick and traits_of(state) & (SWITCH | PLATE):
        tick_switch(world, cell, state)
    elif is_tick:
        tick_circuit(world, cell, state)


@inlined
def _live(world: World, slot: int) -> None:
    entity = world.living[slot]
    if entity.kind == NOTHING:
        return
    if entity.kind != PLAYER:
        notice_liquids(world, entity)
    suffer_surroundings(world, slot)
    if not is_alive(entity):
        _die(world, entity)
    elif entity.kind == ZOMBIE:
        think(world, slot)
    if entity.kind != PLAYER:
        stride(world, entity)
    suffer_contact(world, slot)


@kernel
def _die(world: World, entity: Entity) -> None:
    entity.forward, entity.jumping = 0, False
    if entity.dead_ticks == 0 and entity.kind == ZOMBIE:
        drop_loot(world, entity)
    entity.dead_ticks = min(entity.dead_ticks + 1, DYING_TICKS)
    if entity.dead_ticks == DYING_TICKS and entity.kind != PLAYER:
        remove(entity)
