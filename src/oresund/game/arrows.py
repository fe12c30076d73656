"""Arrows: flight, hits, sticking in blocks, and being picked up again."""

import math

from oresund.game.block_facts import WATER
from oresund.game.blocks import is_in
from oresund.game.damage import SHOT, strike
from oresund.game.dispenser import ARROW_ITEM
from oresund.game.entities import close_gaps, is_alive, remove
from oresund.game.geometry import Point, box_of, entry_into, grown, overlap
from oresund.game.hazards import VOID_HEIGHT
from oresund.game.inventory import give
from oresund.game.items import PICKUP_REACH, PICKUP_RISE
from oresund.game.sight import cast_ray
from oresund.game.state import NOBODY, Entity, World
from oresund.kernels import f32, inlined, kernel

DRAG, WATER_DRAG, GRAVITY = float(f32(0.99)), float(f32(0.6)), float(f32(0.05))
TARGET_MARGIN = float(f32(0.3))  # blocks round a victim's box
DAMAGE_PER_SPEED = 2
REBOUND = -0.1
STICKING_GAP = float(f32(0.05))  # blocks short of the face that it hits
SHAKING_TICKS, STUCK_LIFETIME = 7, 1200  # before it can be picked up, and before it goes


@kernel
def update_arrows(world: World) -> None:
    """A stuck arrow is `on_ground`, since the tick that is in `born`."""
    any_gone = False
    for slot in range(world.arrow_count):
        arrow = world.arrows[slot]
        if arrow.on_ground:
            _stay_stuck(world, arrow)
        else:
            _fly(world, arrow)
        any_gone |= not is_alive(arrow)
    if any_gone:
        world.arrow_count = close_gaps(world.arrows, world.arrow_count)


@inlined
def _stay_stuck(world: World, arrow: Entity) -> None:
    stuck_for = world.tick - arrow.born
    if stuck_for >= STUCK_LIFETIME:
        remove(arrow)
    for role in range(len(world.players) if stuck_for >= SHAKING_TICKS else 0):
        body = world.living[role]
        if overlap(grown(box_of(body), PICKUP_REACH, PICKUP_RISE), box_of(arrow)):
            if is_alive(body) and is_alive(arrow) and give(world, role, ARROW_ITEM, 1) == 0:
                remove(arrow)


@kernel
def _fly(world: World, arrow: Entity) -> None:
    start, step = Point(arrow.x, arrow.y, arrow.z), Point(arrow.vx, arrow.vy, arrow.vz)
    to_block = cast_ray(world, start, step)[0]
    victim = _first_in_way(world, start, step, min(to_block, 1))
    speed = math.sqrt(step.x**2 + step.y**2 + step.z**2)
    share = short_by = 1.0
    if victim != NOBODY:
        if strike(world, arrow, victim, math.ceil(DAMAGE_PER_SPEED * speed), SHOT):
            remove(arrow)
        share = short_by = REBOUND
    elif to_block <= 1:
        arrow.on_ground, arrow.born = True, world.tick
        share, short_by = to_block, to_block - STICKING_GAP / max(speed, STICKING_GAP)
    arrow.x, arrow.y, arrow.z = (
        start.x + step.x * short_by,
        start.y + step.y * short_by,
        start.z + step.z * short_by,
    )
    share *= WATER_DRAG if is_in(world, start.x, start.y, start.z, WATER) else DRAG
    arrow.vx, arrow.vy, arrow.vz = step.x * share, step.y * share - GRAVITY, step.z * share
    if arrow.y < VOID_HEIGHT:
        remove(arrow)


@inlined
def _first_in_way(world: World, start: Point, step: Point, nearest: float) -> int:
    victim = NOBODY
    for slot in range(world.living_count):
        other = world.living[slot]
        if is_alive(other) and abs(other.x - start.x) < abs(step.x) + 1:
            entry = entry_into(grown(box_of(other), TARGET_MARGIN, TARGET_MARGIN), start, step)
            if entry <= nearest:
                victim, nearest = slot, entry
    return victim
