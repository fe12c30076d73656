"""The world as a mission starts: its clock, its weather and who is in it."""

from typing import Any

import numpy as np

from oresund import mission as xml
from oresund.game.collision import is_free
from oresund.game.entities import add_cart, drop_item, spawn
from oresund.game.entity_facts import ITEM, KIND_NAMES, MINECART, PLAYER
from oresund.game.geometry import Point, box_of, shifted
from oresund.game.inventory import count_armour
from oresund.game.item_codes import item_code
from oresund.game.patrol import PATTERNS
from oresund.game.player import add_player
from oresund.game.sky import TICKS_PER_SECOND, set_time
from oresund.game.state import INVENTORY_SLOTS, World
from oresund.game.walking import RESTING_VY
from oresund.kernels import Rows, dtype_of, kernel, record
from oresund.sim.room import Episodes, Room
from oresund.sim.terrain import Drawn, Terrain, kind_and_position

FOOTHOLD = 0.001  # blocks: an agent placed this near the ground starts on it


@record
class Arrival:
    """An entity to add."""

    kind: int
    x: float
    y: float
    z: float
    vx: float
    vy: float
    vz: float
    yaw: float
    pitch: float
    item: int


def starting_episode(mission: xml.Mission, terrain: Terrain, room: Room) -> Episodes:
    """The one episode that all others are copied from."""
    arrivals = [_player(agent, terrain) for agent in mission.agents]
    arrivals += [arrival for drawn in terrain.survivors if (arrival := _drawn(drawn))]
    items = sum(arrival[0] == ITEM for arrival in arrivals)
    carts = sum(arrival[0] == MINECART for arrival in arrivals)
    living = len(arrivals) - items - carts
    room = room._replace(carts=carts, due=len(terrain.due), containers=len(terrain.containers))
    start = Episodes(
        1, room._replace(agents=len(mission.agents), living=living, items=len(arrivals))
    )
    start.point("scene", terrain.scene)
    world = start.first["world"]
    world["traits"], world["top"] = terrain.traits, terrain.top
    start.arrays["due"][0], start.arrays["containers"][0] = terrain.due, terrain.containers
    world["due_count"], world["container_count"] = room.due, room.containers
    world["due_bound"] = terrain.due_bound
    world["lamp_count"], start.arrays["lamps"][:] = terrain.lamp_count, terrain.lamps
    _set_conditions(world, mission.server.initial_conditions)
    for role, agent in enumerate(mission.agents):
        _equip(start, role, agent)
    _populate(world, np.array(arrivals, dtype_of(Arrival)))
    for role, agent in enumerate(mission.agents):
        start.arrays["living"]["invulnerable"][0, role] = agent.mode == "Creative"
    mobs = [each for each in terrain.survivors if isinstance(each, xml.DrawEntity)]
    mobs = [each for each in mobs if each.type != KIND_NAMES[MINECART]]
    for mind, mob in zip(start.arrays["minds"][0, len(mission.agents) :], mobs, strict=True):
        if mob.patrol:
            _set_patrol(mind["patrol"], mob.patrol)
    return start


def _set_patrol(patrol: Any, given: xml.Patrol) -> None:
    patrol["pattern"], patrol["pause"] = PATTERNS.index(given.pattern), given.pause_ticks
    patrol["count"] = len(given.waypoints)
    for axis in "xyz":
        patrol[axis][: patrol["count"]] = [getattr(each, axis) for each in given.waypoints]


def _player(agent: xml.AgentSection, terrain: Terrain) -> tuple[float, ...]:
    at = agent.start.placement or xml.Placement(x=0.5, y=terrain.ground, z=0.5)
    return PLAYER, at.x, at.y, at.z, 0, 0, 0, at.yaw, at.pitch, 0


def _drawn(drawn: Drawn) -> tuple[float, ...] | None:
    kind, position = kind_and_position(drawn)
    if isinstance(drawn, xml.DrawEntity):
        return kind, *position, drawn.x_vel, drawn.y_vel, drawn.z_vel, drawn.yaw % 360, 0, 0
    item = item_code(drawn.type, drawn.colour, drawn.variant)
    return (kind, *position, 0, 0, 0, 0, 0, item) if item else None


def _set_conditions(world: Any, conditions: xml.ServerInitialConditions) -> None:
    time = conditions.time or xml.Time()
    world["time"], world["time_passes"] = time.start_time or 0, time.allow_passage_of_time
    world["raining"] = conditions.weather in ("rain", "thunder")
    world["thundering"] = conditions.weather == "thunder"
    world["natural_healing"] = True


def _equip(start: Episodes, role: int, section: xml.AgentSection) -> None:
    for each in section.start.inventory.objects if section.start.inventory else ():
        item = item_code(each.type, each.colour, each.variant)
        stack = item, each.quantity if item else 0, 0
        start.arrays["inventory"][0, role * INVENTORY_SLOTS + each.slot] = stack
    agent = start.arrays["agents"][0, role]
    for handler in section.handlers:
        if isinstance(handler, xml.ContinuousMovementCommands):
            agent["turn_speed"] = handler.turn_speed_degs / TICKS_PER_SECOND
        elif isinstance(handler, xml.DiscreteMovementCommands):
            agent["auto_jump"], agent["auto_fall"] = handler.auto_jump, handler.auto_fall


@kernel
def _populate(world: World, arrivals: Rows[Arrival]) -> None:
    set_time(world, world.time)
    for new in arrivals:
        position, velocity = Point(new.x, new.y, new.z), Point(new.vx, new.vy, new.vz)
        if new.kind == ITEM:
            drop_item(world, new.item, 1, position, velocity)
        elif new.kind == MINECART:
            add_cart(world, position, velocity)
        elif new.kind == PLAYER:
            add_player(world, position, new.yaw, new.pitch)
        else:
            mob = world.living[spawn(world, new.kind, position, new.yaw)]
            mob.vx, mob.vy, mob.vz = velocity
    for role in range(len(world.players)):  # Malmo lets its agents settle before a mission begins
        count_armour(world, role)
        body = world.living[role]
        if not is_free(world, shifted(box_of(body), 0, -FOOTHOLD, 0)):
            body.on_ground, body.vy = True, RESTING_VY
