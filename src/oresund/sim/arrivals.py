"""Adding entities to a world from outside it."""

import numpy as np

from oresund import mission as xml
from oresund.game.collision import Y, clip
from oresund.game.entities import add_cart, drop_item, launch, place, spawn
from oresund.game.entity_facts import ARROW, CHICKEN, ITEM, MINECART, PLAYER
from oresund.game.geometry import Point, box_of
from oresund.game.state import World
from oresund.game.walking import RESTING_VY
from oresund.kernels import kernel
from oresund.sim.room import Episodes
from oresund.sim.state import Episode

Drawn = xml.DrawItem | xml.DrawEntity
FOOTHOLD = 0.001  # blocks: an agent placed this near the ground starts on it
STILL = Point(0.0, 0.0, 0.0)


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


@kernel
def stand_at_start(episode: Episode, role: int, position: Point) -> None:
    """Put an agent there, or where a decorator says. Malmo lets it settle before the mission."""
    world, body, start = episode.world, episode.world.living[role], episode.start
    place(body, Point(start.x, start.y, start.z) if start.tolerance else position)
    if not body.ghostly and clip(world, box_of(body), Y, -FOOTHOLD) > -FOOTHOLD:
        body.on_ground, body.vy = True, RESTING_VY
    else:
        body.on_ground, body.vy = False, 0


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
