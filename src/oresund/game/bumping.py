"""Minecarts push what they meet."""

import math

from oresund.game.blocks import cell_key
from oresund.game.entities import is_alive
from oresund.game.geometry import Box, box_of, grown, overlap
from oresund.game.minecart import speed_of
from oresund.game.state import NOBODY, Entity, World
from oresund.kernels import inlined, kernel
from oresund.kernels.hashing import scatter

BUMPER, BUMP = 0.2, 0.05  # blocks round the cart; the push, in blocks a tick
LEAST_ALIGNMENT = 0.8  # the cosine between a cart's course and another that it collides with
FEW_CARTS = 24  # among which it is quickest to try every pair
PATCH = 4  # blocks along a side of the squares that more carts are listed by
HALF_CART = 0.5  # blocks, or a little more


@inlined
def _are_listed(world: World) -> bool:
    return FEW_CARTS < world.cart_count <= len(world.scratch.heap) // 2


@inlined
def _list_of(world: World, patch_x: int, patch_z: int) -> int:
    return world.cart_count + scatter(cell_key(patch_x, 0, patch_z), world.cart_count)


@kernel
def list_carts(world: World) -> None:
    """Note where they stand, so that a fleet does not cost the square of its size.

    The scratch holds, for each cart, the next in its list; and after those, each list's first.
    """
    if _are_listed(world):
        links = world.scratch.heap
        for index in range(world.cart_count):
            links[world.cart_count + index] = NOBODY
        for index in range(world.cart_count):
            cart = world.carts[index]
            at = _list_of(world, math.floor(cart.x / PATCH), math.floor(cart.z / PATCH))
            links[index], links[at] = links[at], index


@inlined
def _next_met(world: World, near: Box, after: int) -> int:
    """The first later cart in a box, or the number of carts. Those have yet to move this tick."""
    if _are_listed(world):
        return _next_listed(world, near, after)
    for later in range(after + 1, world.cart_count):
        if overlap(near, box_of(world.carts[later])):
            return later
    return world.cart_count


@kernel
def _next_listed(world: World, near: Box, after: int) -> int:
    links, first, wide = world.scratch.heap, int(world.cart_count), grown(near, HALF_CART, 0)
    for x in range(math.floor(wide.x0 / PATCH), math.floor(wide.x1 / PATCH) + 1):
        for z in range(math.floor(wide.z0 / PATCH), math.floor(wide.z1 / PATCH) + 1):
            later = links[_list_of(world, x, z)]
            while later > after:
                if later < first and overlap(near, box_of(world.carts[later])):
                    first = later
                later = links[later]
    return first


@inlined
def bumper_of(cart: Entity) -> Box:
    """The space in which it meets others."""
    return grown(box_of(cart), BUMPER, 0)


@kernel
def bump(world: World, index: int) -> None:
    """A cart and the walkers beside it push one another; two carts also share their velocity."""
    cart = world.carts[index]
    near = bumper_of(cart)
    for slot in range(world.living_count):
        other = world.living[slot]
        if overlap(near, box_of(other)) and is_alive(other) and not other.riding:
            _push(cart, other, 0.25)
    later = _next_met(world, near, index)
    while later < world.cart_count:
        other = world.carts[later]
        if is_alive(other) and _is_in_line(cart, other):
            cart.vx = other.vx = (cart.vx + other.vx) / 2
            cart.vz = other.vz = (cart.vz + other.vz) / 2
            _push(cart, other, 1)
        later = _next_met(world, near, later)


@inlined
def _is_in_line(cart: Entity, other: Entity) -> bool:
    """Carts on tracks that lie side by side pass one another."""
    faster = cart if speed_of(cart) > speed_of(other) else other
    dx, dz = other.x - cart.x, other.z - cart.z
    along = abs(dx * faster.vx + dz * faster.vz)
    return along >= LEAST_ALIGNMENT * speed_of(faster) * math.sqrt(dx * dx + dz * dz)


@inlined
def _push(cart: Entity, other: Entity, share: float) -> None:
    dx, dz = other.x - cart.x, other.z - cart.z
    distance = math.sqrt(dx * dx + dz * dz)
    if distance >= 0.01:
        strength = BUMP * min(1, 1 / distance) / distance
        cart.vx, cart.vz = cart.vx - dx * strength, cart.vz - dz * strength
        other.vx, other.vz = other.vx + dx * strength * share, other.vz + dz * strength * share
