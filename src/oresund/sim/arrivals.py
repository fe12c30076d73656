"""Adding entities to a world from outside it."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from oresund import mission as xml
from oresund.game.entities import add_cart, drop_item, launch, spawn
from oresund.game.entity_facts import ARROW, CHICKEN, ITEM, KIND_NAMES, MINECART, PLAYER
from oresund.game.geometry import Point
from oresund.game.item_codes import item_code
from oresund.game.patrol import PATTERNS
from oresund.game.state import World
from oresund.kernels import kernel
from oresund.sim.room import Episodes

Drawn = xml.DrawItem | xml.DrawEntity
STILL = Point(0.0, 0.0, 0.0)


def add_drawn(canvas: Episodes, drawings: Sequence[Drawn]) -> None:
    """An item starts in the middle of its cell."""
    for each in drawings:
        if isinstance(each, xml.DrawEntity):
            kind, at = KIND_NAMES.index(each.type), Point(each.x, each.y, each.z)
            velocity = Point(each.x_vel, each.y_vel, each.z_vel)
            slot = canvas.call(arrive, kind, at, velocity, each.yaw % 360, 0)
            if each.patrol:
                _set_patrol(canvas.arrays["minds"][0, slot]["patrol"], each.patrol)
        elif item := item_code(each.type, each.colour, each.variant):
            canvas.call(
                arrive, ITEM, Point(each.x + 0.5, each.y + 0.5, each.z + 0.5), STILL, 0.0, item
            )


def _set_patrol(patrol: Any, given: xml.Patrol) -> None:
    patrol["pattern"], patrol["pause"] = PATTERNS.index(given.pattern), given.pause_ticks
    patrol["count"] = len(given.waypoints)
    for axis in "xyz":
        patrol[axis][: patrol["count"]] = [getattr(each, axis) for each in given.waypoints]


def array_for(kind: int) -> str:
    """The name of the world's array that holds entities of a kind."""
    if ARROW <= kind < CHICKEN:
        return "arrows"
    return {ITEM: "items", MINECART: "carts"}.get(kind, "living")


@kernel
def arrive(world: World, kind: int, at: Point, velocity: Point, yaw: float, item: int) -> int:
    """Add an entity of any kind, and give its slot in `array_for` that kind."""
    if kind == ITEM:
        drop_item(world, item, 1, at, velocity)
        return world.item_count - 1
    if kind == MINECART:
        add_cart(world, at, velocity)
        return world.cart_count - 1
    if ARROW <= kind < CHICKEN:
        return launch(world, kind, at, velocity)
    slot = spawn(world, kind, at, yaw)
    if not world.short_of:
        world.living[slot].vx, world.living[slot].vy, world.living[slot].vz = velocity
    return slot


def seat_players(canvas: Episodes, count: int, spawn_point: Point) -> None:
    """Have the world hold this many players, who come before any mob. Those it had stay on."""
    world = canvas.first["world"]
    had = int((canvas.arrays["living"][0, : world["living_count"]]["kind"] == PLAYER).sum())
    if had == count:
        return
    rows = slice(had, world["living_count"])
    mobs = {name: canvas.arrays[name][0, rows].copy() for name in ("living", "minds")}
    total = count + len(mobs["living"])
    canvas.resize(canvas.room._replace(agents=count, living=max(total, canvas.room.living)))
    world["living_count"], world["effect_count"] = min(had, count), 0
    for _ in range(had, count):
        arrive(world, PLAYER, spawn_point, STILL, 0.0, 0)
    for name, kept in mobs.items():
        canvas.arrays[name][0, count:total] = kept
    living, minds = canvas.arrays["living"][0, :total], canvas.arrays["minds"][0, :total]
    world["living_count"], living["x_order"], living["effects"] = total, np.arange(total), 0
    living["riding"], minds["target"], minds["wounded_until"] = False, -1, 0
    canvas.arrays["arrows"]["rider"] = canvas.arrays["carts"]["rider"] = -1
