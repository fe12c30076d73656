"""The stealth maze's observations: surroundings and visited cells, and never the route."""

import math

from oresund.game.ai.navigation import cell_of
from oresund.game.geometry import FACINGS, clamp, sin_cos
from oresund.game.state import NOBODY, Entity, World
from oresund.game.world.light import FULL_LIGHT, light_at
from oresund.game.world.raycast import first_crossing
from oresund.kernels import Float32, Rows, inlined, kernel
from oresund.sim.state import Episode
from oresund.tasks.common import Observation, ahead_and_right, offsets_of
from oresund.tasks.stealth import guards
from oresund.tasks.stealth.maze import PITCH, SENSE_RANGE, centre_of
from oresund.tasks.stealth.rules import PIT, WALL, WIDTH, StealthState, cell_under

RAYS = guards.SECTORS
FOOTPRINT_STEPS = 150  # after which a footprint has faded by half
GOAL_IN_SIGHT = 6  # blocks
GUARDS_LISTED, GUARD_FIELDS = 2, guards.FIELDS + 1

ARRAYS = {
    "goal": (3,),
    "agent": (3,),
    "guards": (GUARDS_LISTED, GUARD_FIELDS),
    **dict.fromkeys(("walls", "lava", "untrodden", "threats"), (RAYS,)),
    "exits": (RAYS // 2,),
}
GOAL, OWN, GUARDS, WALLS, LAVA, FRESH, THREATS, EXITS, OBSERVATION_SIZE = offsets_of(ARRAYS)

# The published observations. The write-up names their parts but gives no layout.
BASELINE_RAYS = 8
BASELINE_ARRAYS = {"pose": (4,), "guards": ARRAYS["guards"], "lava": (BASELINE_RAYS,)}
ENHANCED_ARRAYS = {**BASELINE_ARRAYS, "walls": (BASELINE_RAYS,), "goal": (3,), "light": (1,)}
BASELINE_SIZE, ENHANCED_SIZE = offsets_of(BASELINE_ARRAYS)[-1], offsets_of(ENHANCED_ARRAYS)[-1]


@inlined
def proximity(distance: float) -> float:
    return 1.5 / (distance + 1.2)


@kernel
def _cast_ray(
    escape: StealthState, body: Entity, degrees: float, now: int
) -> tuple[float, float, float]:
    """Cast a ray: the proximity of a wall, that of lava, and how much floor is unvisited."""
    sin, cos = sin_cos(body.yaw + degrees)
    step_x, next_x, each_x = first_crossing(body.x, -sin)
    step_z, next_z, each_z = first_crossing(body.z, cos)
    cell = cell_under(body)
    distance, lava, fresh = 0.0, 0.0, 0.0
    while escape.ground[cell] != WALL and distance < SENSE_RANGE:
        if escape.ground[cell] == PIT and not lava:
            lava = proximity(distance)
        age, crossed = now - escape.trodden[cell], min(next_x, next_z) - distance
        fresh += crossed * (0.8 * age / (age + FOOTPRINT_STEPS) if escape.trodden[cell] else 1)
        if next_x < next_z:
            distance, next_x, cell = next_x, next_x + each_x, cell + step_x * WIDTH
        else:
            distance, next_z, cell = next_z, next_z + each_z, cell + step_z
    return proximity(distance), lava, min(fresh / 6, 1.5)


@kernel
def _exits_beyond(escape: StealthState, body: Entity, degrees: float) -> float:
    """The next room that way: 0 behind a wall, -1 for a dead end, else its exits / 4."""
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


@inlined
def way_to(escape: StealthState, body: Entity, room: int) -> tuple[float, float, float]:
    """The offset of a room's middle, ahead and to the right, and its length, which is never 0."""
    x, z = centre_of(escape.maze, room)
    ahead, right = ahead_and_right(body, x + 0.5 - body.x, z + 0.5 - body.z)
    return ahead, right, max(math.sqrt(ahead * ahead + right * right), guards.MIN_DISTANCE)


@kernel
def _observe_goal(escape: StealthState, body: Entity, obs: Rows[Float32], at: int) -> None:
    """Its direction, ahead and to the right, and its nearness."""
    ahead, right, distance = way_to(escape, body, escape.maze.goal)
    obs[at], obs[at + 1] = ahead / distance, right / distance
    obs[at + 2] = max(1 - distance / GOAL_IN_SIGHT, 0)


@kernel
def observe_agent(world: World, obs: Rows[Float32], at: int) -> None:
    """Its velocity, ahead and to the right, and the light where it stands."""
    body = world.living[0]
    ahead, right = ahead_and_right(body, body.vx, body.vz)
    obs[at], obs[at + 1] = clamp(8 * ahead, -2, 2), clamp(8 * right, -2, 2)
    obs[at + 2] = light_at(world, cell_of(body)) / FULL_LIGHT


@kernel
def _observe_guards(world: World, escape: StealthState, obs: Rows[Float32], at: int) -> None:
    """The nearest guards in range. The agent sees through glass, as a player does."""
    unlisted = guards.visible(world) if escape.maze.dark else guards.ALL
    for _ in range(GUARDS_LISTED):
        nearest = guards.nearest(world, unlisted, float(SENSE_RANGE))
        if nearest == NOBODY:
            return
        guards.describe(world, world.living[nearest], obs, at)
        obs[at + guards.FIELDS] = guards.is_in_sight(world, world.living[nearest])
        unlisted, at = unlisted & ~(1 << nearest), at + GUARD_FIELDS


@kernel
def observe(episode: Episode, escape: StealthState, obs: Rows[Float32]) -> None:
    """The goal's bearing, light, own motion, guards, and sixteen rays all round."""
    world, body = episode.world, episode.world.living[0]
    for at in range(OBSERVATION_SIZE):
        obs[at] = 0
    _observe_goal(escape, body, obs, GOAL)
    observe_agent(world, obs, OWN)
    _observe_guards(world, escape, obs, GUARDS)
    for slot in range(1, world.living_count):
        guard = world.living[slot]
        if guards.distance_to(world, guard) < SENSE_RANGE and guards.is_in_sight(world, guard):
            guards.mark_sectors(world, guard, obs, THREATS)
    for ray in range(RAYS):
        probed = _cast_ray(escape, body, ray * 360 / RAYS, episode.steps)
        obs[WALLS + ray], obs[LAVA + ray], obs[FRESH + ray] = probed
    for way in range(RAYS // 2):
        obs[EXITS + way] = _exits_beyond(escape, body, way * 720 / RAYS)


@kernel
def observe_as_published(episode: Episode, escape: StealthState, obs: Rows[Float32]) -> None:
    """Position, nearby zombies and lava; if enhanced, also walls, the goal's bearing and light."""
    world, body, enhanced = episode.world, episode.world.living[0], len(obs) == ENHANCED_SIZE
    for at in range(len(obs)):
        obs[at] = 0
    obs[0], obs[1] = body.x / (escape.maze.side * PITCH), body.z / (escape.maze.side * PITCH)
    obs[2], obs[3] = sin_cos(body.yaw)
    _observe_guards(world, escape, obs, 4)
    for ray in range(BASELINE_RAYS):
        wall, lava, _ = _cast_ray(escape, body, ray * 360 / BASELINE_RAYS, episode.steps)
        obs[BASELINE_SIZE - BASELINE_RAYS + ray] = lava
        if enhanced:
            obs[BASELINE_SIZE + ray] = wall
    if enhanced:
        _observe_goal(escape, body, obs, ENHANCED_SIZE - 4)
        obs[ENHANCED_SIZE - 1] = light_at(world, cell_of(body)) / FULL_LIGHT


DEFAULT = Observation(observe, ARRAYS, -2, 2)
BASELINE = Observation(observe_as_published, BASELINE_ARRAYS, -2, 2)
ENHANCED = Observation(observe_as_published, ENHANCED_ARRAYS, -2, 2)
