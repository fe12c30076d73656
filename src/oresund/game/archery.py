"""Loosing an arrow from a bow, and throwing things."""

import math

from oresund.game.chance import normal
from oresund.game.enchantments import INFINITY, POWER, charm
from oresund.game.entities import ARROW_ITEM, launch
from oresund.game.entity_facts import ARROW
from oresund.game.geometry import Point
from oresund.game.inventory import held_stack, stack_in, use_up, wear_out
from oresund.game.item_codes import item_code
from oresund.game.sight import gaze
from oresund.game.state import CREATIVE, INVENTORY_SLOTS, NOBODY, Entity, World
from oresund.kernels import kernel

BOW = item_code("bow")
FULL_DRAW_TICKS, FULL_SPEED, WEAKEST_DRAW = 20, 3, 0.1  # ticks; blocks a tick; a share of full
SCATTER = 0.0075  # of the course, on each axis, for each unit of inaccuracy
BELOW_EYE = 0.1  # blocks


@kernel
def shoot(
    world: World, slot: int, kind: int, course: Point, speed: float, inaccuracy: float
) -> Entity:
    """Send a missile from a living thing's eyes. The tick has made room for it."""
    body, spread = world.living[slot], SCATTER * inaccuracy
    length = max(math.sqrt(course.x**2 + course.y**2 + course.z**2), 1e-4)
    velocity = Point(
        (course.x / length + spread * normal(world)) * speed,
        (course.y / length + spread * normal(world)) * speed,
        (course.z / length + spread * normal(world)) * speed,
    )
    start = Point(body.x, body.y + body.eye_height - BELOW_EYE, body.z)
    missile = world.arrows[launch(world, kind, start, velocity)]
    missile.rider = slot
    return missile


@kernel
def _quiver_of(world: World, role: int) -> int:
    for slot in range(INVENTORY_SLOTS):
        if stack_in(world, role, slot).item == ARROW_ITEM:
            return slot
    return NOBODY


@kernel
def can_draw(world: World, role: int) -> bool:
    """Whether a player has anything to shoot."""
    return world.players[role].mode == CREATIVE or _quiver_of(world, role) != NOBODY


@kernel
def release_bow(world: World, role: int, ticks: int) -> None:
    """Let go of a bow that has been drawn for so many ticks."""
    bow, seconds = held_stack(world, role), ticks / FULL_DRAW_TICKS
    draw = min((seconds**2 + 2 * seconds) / 3, 1)
    if draw < WEAKEST_DRAW or not can_draw(world, role):
        return
    arrow = shoot(world, role, ARROW, gaze(world.living[role], 1), FULL_SPEED * draw, 1)
    power = charm(bow.charms, POWER)
    arrow.critical, arrow.strength = draw == 1, arrow.strength + (power + 1) / 2 * (power > 0)
    if world.players[role].mode == CREATIVE or charm(bow.charms, INFINITY):
        arrow.item = 0  # it cannot be picked up
    else:
        use_up(world, role, stack_in(world, role, _quiver_of(world, role)))
    wear_out(world, role, bow, 1)
