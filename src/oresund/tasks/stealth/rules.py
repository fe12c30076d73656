"""The stealth maze's reset, reward and termination."""

import math
from typing import Annotated, NamedTuple

from oresund.game.data.blocks import LAVA, SOLID
from oresund.game.entities.damage import MELEE_HIT
from oresund.game.entities.pool import place
from oresund.game.geometry import Point, squared_distance
from oresund.game.rng import below
from oresund.game.state import NOBODY, Entity, World
from oresund.game.world.search import FIELD_BITS, FIELD_MASK, begin_search, pop, push
from oresund.game.world.storage import flags_at
from oresund.kernels import Int16, Int32, Rows, UInt8, inlined, kernel, record
from oresund.sim.state import Episode
from oresund.tasks.stealth.layout import Maze, generate
from oresund.tasks.stealth.maze import FEET, PITCH, build, centre_of

WIDTH = 5 * PITCH + 1  # cells along a side of the largest maze; a cell's number is x * WIDTH + z
OPEN, WALL, PIT = range(3)
STRAIGHT, DIAGONAL, FAR = 70, 99, 30_000  # a block is 70, so that a diagonal is a whole number
DIRECTIONS = (
    (0, 1),
    (-1, 1),
    (-1, 0),
    (-1, -1),
    (0, -1),
    (1, -1),
    (1, 0),
    (1, 1),
)  # at yaws 0, 45, ...
WALKING_SPEED = 4.317 / 20  # blocks a tick


class Shaping(NamedTuple):
    """The weights of the default reward, besides 1 for the goal."""

    progress: float  # a block, along the shortest way
    novelty: float  # a cell
    harm: float
    detection: float
    step: float


BEHIND_GLASS = Shaping(progress=0.01, novelty=0.003, harm=-1.5, detection=-0.02, step=-0.001)
IN_THE_DARK = Shaping(progress=0.03, novelty=0.015, harm=-3.0, detection=-0.1, step=-0.005)
UNSEEN_BONUS = 1.0  # a penalty of this size for being seen teaches the agent to stand still
DANGER_RANGE, DANGER_COST = 3.0, 0.06  # blocks; a step, for each that a chasing guard is within it
PUBLISHED_REWARD = 100.0  # for the goal; lava and a guard cost as much
PUBLISHED_PROGRESS, PUBLISHED_NOVELTY = 1.0, 0.1  # the write-up gives no values for these


@record
class StealthState:
    """The maze's per-world state. Only rewards, metrics and baselines may read `to_goal`."""

    maze: Maze
    shaped: bool  # the published reward also pays for progress and for exploring
    hunters: Int32  # a bit for each guard that is giving chase
    detections: Int32
    detections_paid: Int32
    caught: bool
    burnt: bool
    shortest: float  # blocks from the start to the goal
    straight: float  # the same as the crow flies
    detour: float  # time taken over the time to walk the shortest way; NaN unless it is won
    unseen: float  # 1 if no guard noticed the agent, else 0; NaN unless it is won
    remaining: float  # blocks, as last scored
    new_ground: Int32  # cells that this step came beside for the first time
    heading: Int32  # in the dark, the yaw that the agent was last told to take
    aim: Int32  # the wall follower's next cell, and its direction
    way: Int32
    ground: Annotated[Rows[UInt8], WIDTH**2]  # the world's blocks, as OPEN, WALL or PIT
    trodden: Annotated[Rows[Int16], WIDTH**2]  # the step after which the agent was last beside it
    to_goal: Annotated[Rows[Int16], WIDTH**2]


@inlined
def cell_under(body: Entity) -> int:
    """The index of the cell that an entity stands in."""
    return math.floor(body.x) * WIDTH + math.floor(body.z)


@kernel
def reset(episode: Episode, escape: StealthState) -> None:
    """Build a maze, post its guards, and put the agent at its start, facing any way."""
    world, maze, body = episode.world, escape.maze, episode.world.living[0]
    generate(world, maze)
    build(world, maze)
    if world.overflow:
        return
    (x, z), (goal_x, goal_z) = centre_of(maze, maze.start), centre_of(maze, maze.goal)
    place(body, Point(x + 0.5, float(FEET), z + 0.5))
    body.yaw = escape.heading = 90 * below(world, 4)
    _compute_distances(world, escape, goal_x * WIDTH + goal_z)
    escape.shortest = escape.remaining = escape.to_goal[cell_under(body)] / STRAIGHT
    escape.straight = math.hypot(goal_x - x, goal_z - z)
    escape.detour = escape.unseen = math.nan


@kernel
def can_step(escape: StealthState, cell: int, way: int) -> bool:
    """Whether the next cell that way is open, with no corner cut to reach it."""
    ground, (dx, dz) = escape.ground, DIRECTIONS[way]
    return max(ground[cell + dx * WIDTH + dz], ground[cell + dx * WIDTH], ground[cell + dz]) == OPEN


@kernel
def _compute_distances(world: World, escape: StealthState, goal: int) -> None:
    """Classify the cells, and find each one's distance from the goal by Dijkstra's algorithm."""
    for cell in range(WIDTH**2):
        x, z = divmod(cell, WIDTH)
        pit = flags_at(world, x, FEET - 1, z) & LAVA
        escape.ground[cell] = WALL if flags_at(world, x, FEET, z) & SOLID else PIT if pit else OPEN
        escape.to_goal[cell] = FAR
    scratch, distances = world.scratch, escape.to_goal
    begin_search(scratch, 0)  # only its queue is used
    distances[goal] = 0
    push(scratch, goal)
    while scratch.heap_size:
        entry = pop(scratch)
        distance, cell = entry >> FIELD_BITS, entry & FIELD_MASK
        for way in range(len(DIRECTIONS) if distance == distances[cell] else 0):
            other, onward = (
                cell + DIRECTIONS[way][0] * WIDTH + DIRECTIONS[way][1],
                distance + (DIAGONAL if way % 2 else STRAIGHT),
            )
            if onward < distances[other] and can_step(escape, cell, way):
                distances[other] = onward
                push(scratch, onward << FIELD_BITS | other)


@kernel
def watch(episode: Episode, escape: StealthState) -> None:
    """Any damage is a loss. The mission's own handler ends the episode at the goal."""
    world, body, hunters = episode.world, episode.world.living[0], 0
    for slot in range(1, world.living_count):
        if world.ai_states[slot].target != NOBODY:
            hunters |= 1 << slot
            escape.detections += not escape.hunters >> slot & 1
    escape.hunters = hunters
    if world.players[0].damage_taken > 0:
        escape.caught, escape.burnt = (
            body.last_damage_source == MELEE_HIT,
            body.last_damage_source != MELEE_HIT,
        )
        episode.terminated = True
    elif episode.agents[0].reached_goal:
        episode.success, escape.detour = True, world.tick * WALKING_SPEED / escape.shortest
        escape.unseen = escape.detections == 0


@kernel
def _progress(episode: Episode, escape: StealthState) -> float:
    """Mark the cells round the agent as visited, and return this step's progress in blocks."""
    here, before = cell_under(episode.world.living[0]), escape.remaining
    escape.new_ground = 0
    escape.trodden[here] = min(episode.steps, FAR)
    for dx, dz in DIRECTIONS:
        other = here + dx * WIDTH + dz
        escape.new_ground += not escape.trodden[other] and escape.ground[other] == OPEN
        escape.trodden[other] = escape.trodden[here]
    if escape.to_goal[here] < FAR:
        escape.remaining = escape.to_goal[here] / STRAIGHT
    return before - escape.remaining


@inlined
def _shaped_reward(episode: Episode, escape: StealthState, weights: Shaping) -> float:
    """Reward progress, new cells and the goal; penalise damage, detection and time."""
    reward = weights.progress * _progress(episode, escape) + weights.step
    reward += weights.novelty * escape.new_ground
    reward += episode.success + weights.harm * (escape.caught or escape.burnt)
    reward += weights.detection * (escape.detections - escape.detections_paid)
    escape.detections_paid = escape.detections
    return reward


@kernel
def score(episode: Episode, escape: StealthState) -> None:
    """The default reward."""
    episode.agents[0].reward += _shaped_reward(episode, escape, BEHIND_GLASS)


@kernel
def score_in_the_dark(episode: Episode, escape: StealthState) -> None:
    """Also reward an unseen win, and penalise letting a chasing guard come near."""
    world, reward = episode.world, _shaped_reward(episode, escape, IN_THE_DARK)
    for slot in range(1, world.living_count):
        if escape.hunters >> slot & 1:
            distance = math.sqrt(squared_distance(world.living[0], world.living[slot]))
            reward -= DANGER_COST * max(DANGER_RANGE - distance, 0)
    episode.agents[0].reward += reward + UNSEEN_BONUS * (episode.success and not escape.detections)


@kernel
def score_as_published(episode: Episode, escape: StealthState) -> None:
    """The baseline's reward; with `shaped`, the enhanced agent's."""
    agent, progress = episode.agents[0], _progress(episode, escape)
    agent.reward += PUBLISHED_REWARD * (int(episode.success) - int(escape.caught or escape.burnt))
    if escape.shaped:
        agent.reward += PUBLISHED_PROGRESS * progress
        agent.reward += PUBLISHED_NOVELTY * escape.new_ground * (not escape.hunters)
