"""What the agent senses: its surroundings and its own footprints, and never the route."""

import math

from oresund.game.ai.navigation import cell_of
from oresund.game.geometry import FACINGS, clamp, sin_cos, squared_distance
from oresund.game.state import NOBODY, Entity, World
from oresund.game.world.light import FULL_LIGHT, light_at
from oresund.game.world.raycast import can_see, first_crossing
from oresund.kernels import Float32, Rows, inlined, kernel
from oresund.sim.state import Episode
from oresund.tasks.common import ahead_and_right, turn_towards
from oresund.tasks.stealth.maze import PITCH, SENSE_RANGE, centre_of
from oresund.tasks.stealth.rules import PIT, WALL, WIDTH, Escape, cell_under

RAYS = 16
FOOTPRINT_STEPS = 150  # after which a footprint has faded by half
GOAL_IN_SIGHT = 6  # blocks
GUARDS_LISTED, GUARD_FIELDS = 2, 7

# Where each part of the default view starts.
GOAL, OWN, GUARDS = 0, 3, 6
WALLS = GUARDS + GUARDS_LISTED * GUARD_FIELDS
LAVA, FRESH, THREATS = WALLS + RAYS, WALLS + 2 * RAYS, WALLS + 3 * RAYS
EXITS = THREATS + RAYS
VIEW_SIZE = EXITS + RAYS // 2

# The published views. The write-up names their parts but gives no layout.
BASELINE_RAYS = 8
BASELINE_SIZE = 4 + GUARDS_LISTED * GUARD_FIELDS + BASELINE_RAYS
ENHANCED_SIZE = BASELINE_SIZE + BASELINE_RAYS + 4


@inlined
def _nearness(distance: float) -> float:
    return 1.5 / (distance + 1.2)


@kernel
def _probe(escape: Escape, body: Entity, degrees: float, now: int) -> tuple[float, float, float]:
    """Along a ray: how near a wall is, how near lava is, and how much floor is not yet trodden."""
    sin, cos = sin_cos(body.yaw + degrees)
    step_x, next_x, each_x = first_crossing(body.x, -sin)
    step_z, next_z, each_z = first_crossing(body.z, cos)
    cell = cell_under(body)
    distance, lava, fresh = 0.0, 0.0, 0.0
    while escape.ground[cell] != WALL and distance < SENSE_RANGE:
        if escape.ground[cell] == PIT and not lava:
            lava = _nearness(distance)
        age, crossed = now - escape.trodden[cell], min(next_x, next_z) - distance
        fresh += crossed * (0.8 * age / (age + FOOTPRINT_STEPS) if escape.trodden[cell] else 1)
        if next_x < next_z:
            distance, next_x, cell = next_x, next_x + each_x, cell + step_x * WIDTH
        else:
            distance, next_z, cell = next_z, next_z + each_z, cell + step_z
    return _nearness(distance), lava, min(fresh / 6, 1.5)


@kernel
def _exits_beyond(escape: Escape, body: Entity, degrees: float) -> float:
    """Seen through the glass: -1 if the next room that way is a dead end, else by its exits."""
    sin, cos = sin_cos(body.yaw + degrees)
    x, z = math.floor(body.x / PITCH), math.floor(body.z / PITCH)
    way = 2 * (cos > 0) - 1 if abs(cos) > abs(sin) else WIDTH * (1 - 2 * (sin > 0))
    room, onward = (x * WIDTH + z) * PITCH + (WIDTH + 1) * (PITCH // 2), way * (PITCH // 2)
    if escape.ground[room + onward] == WALL:
        return 0
    exits = 0
    for dx, dz in FACINGS:
        exits += escape.ground[room + 2 * onward + (dx * WIDTH + dz) * (PITCH // 2)] != WALL
    return -1 if exits == 1 else exits / 4


@kernel
def _see_goal(escape: Escape, body: Entity, view: Rows[Float32], at: int) -> None:
    x, z = centre_of(escape.maze, escape.maze.goal)
    ahead, right = ahead_and_right(body, x + 0.5 - body.x, z + 0.5 - body.z)
    distance = max(math.sqrt(ahead * ahead + right * right), 1e-6)
    view[at], view[at + 1] = ahead / distance, right / distance
    view[at + 2] = max(1 - distance / GOAL_IN_SIGHT, 0)


@kernel
def _see_guards(world: World, view: Rows[Float32], at: int) -> None:
    """The nearest in range. The walls are glass: the agent sees through them, as a player does."""
    body, listed = world.living[0], 0
    for _ in range(GUARDS_LISTED):
        nearest, least = NOBODY, float(SENSE_RANGE**2)
        for slot in range(1, world.living_count):
            squared = squared_distance(body, world.living[slot])
            if squared < least and not listed >> slot & 1:
                nearest, least = slot, squared
        if nearest == NOBODY:
            return
        guard, distance = world.living[nearest], max(math.sqrt(least), 1e-6)
        ahead, right = ahead_and_right(body, guard.x - body.x, guard.z - body.z)
        sin, cos = sin_cos(guard.yaw)
        view[at], view[at + 1], view[at + 2] = (
            min(2.5 / distance, 2),
            ahead / distance,
            right / distance,
        )
        view[at + 3], view[at + 4] = ahead_and_right(body, -sin, cos)
        view[at + 5] = guard.forward > 0
        view[at + 6] = can_see(world, body, guard)  # no wall is between them
        listed, at = listed | 1 << nearest, at + GUARD_FIELDS


@inlined
def _see_threats(world: World, view: Rows[Float32]) -> None:
    """For each ray, how near a guard is that stands by it with no wall between."""
    body = world.living[0]
    for slot in range(1, world.living_count):
        guard = world.living[slot]
        distance = math.sqrt(squared_distance(body, guard))
        if distance < SENSE_RANGE and can_see(world, body, guard):
            bearing = turn_towards(body, guard.x, guard.z) * RAYS / 360
            for ray in range(round(bearing) - 1, round(bearing) + 2):
                threat = min(3 / max(distance, 1e-6), 2) * (1 - abs(ray - bearing) / 2)
                view[THREATS + ray % RAYS] = max(view[THREATS + ray % RAYS], threat)


@kernel
def observe(episode: Episode, escape: Escape, view: Rows[Float32]) -> None:
    """The goal's bearing, light, own motion, guards, and sixteen rays all round."""
    world, body = episode.world, episode.world.living[0]
    for at in range(VIEW_SIZE):
        view[at] = 0
    _see_goal(escape, body, view, GOAL)
    ahead, right = ahead_and_right(body, body.vx, body.vz)
    view[OWN], view[OWN + 1] = clamp(8 * ahead, -2, 2), clamp(8 * right, -2, 2)
    view[OWN + 2] = light_at(world, cell_of(body)) / FULL_LIGHT
    _see_guards(world, view, GUARDS)
    _see_threats(world, view)
    for ray in range(RAYS):
        probed = _probe(escape, body, ray * 360 / RAYS, episode.steps)
        view[WALLS + ray], view[LAVA + ray], view[FRESH + ray] = probed
    for way in range(RAYS // 2):
        view[EXITS + way] = _exits_beyond(escape, body, way * 720 / RAYS)


@kernel
def observe_as_published(episode: Episode, escape: Escape, view: Rows[Float32]) -> None:
    """Position, nearby zombies and lava. A longer view adds walls, the goal's bearing and light."""
    world, body, enhanced = episode.world, episode.world.living[0], len(view) == ENHANCED_SIZE
    for at in range(len(view)):
        view[at] = 0
    view[0], view[1] = body.x / (escape.maze.side * PITCH), body.z / (escape.maze.side * PITCH)
    view[2], view[3] = sin_cos(body.yaw)
    _see_guards(world, view, 4)
    for ray in range(BASELINE_RAYS):
        wall, lava, _ = _probe(escape, body, ray * 360 / BASELINE_RAYS, episode.steps)
        view[BASELINE_SIZE - BASELINE_RAYS + ray] = lava
        if enhanced:
            view[BASELINE_SIZE + ray] = wall
    if enhanced:
        _see_goal(escape, body, view, ENHANCED_SIZE - 4)
        view[ENHANCED_SIZE - 1] = light_at(world, cell_of(body)) / FULL_LIGHT
