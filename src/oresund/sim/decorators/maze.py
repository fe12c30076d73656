"""`MazeDecorator`: a plan from `labyrinth.py` in blocks, with a start, a goal and subgoals."""

from typing import Annotated

from oresund import mission as xml
from oresund.game.capacity import reserve
from oresund.game.data.blocks import AIR
from oresund.game.entities.pool import drop_item
from oresund.game.geometry import Point
from oresund.game.state import World
from oresund.kernels import Int32, Rows, inlined, kernel, record
from oresund.kernels.storage import Storage
from oresund.mission.flat_world import WORLD_HEIGHT
from oresund.sim.build.drawing import Sketch
from oresund.sim.build.shapes import clear_entities, draw_box
from oresund.sim.decorators import maze_layout as plan
from oresund.sim.decorators.base import (
    Decoration,
    Material,
    Stock,
    add_material,
    mark,
    pick,
    refuse_excess,
    refuse_volume,
)
from oresund.sim.decorators.java_random import (
    FRESH,
    Dice,
    Odds,
    next_int,
    seed_both,
    seed_of,
    settle_odds,
)
from oresund.sim.decorators.maze_layout import GAP, OPTIMAL, PATH, SUBGOAL, Ends, Grid
from oresund.sim.diagnostics.unsupported import MOST_ENTITIES
from oresund.sim.observations.perception import mazes_of
from oresund.sim.state import Episode

MOST_CELLS = 40_000  # the time to cut the gaps grows with the square of this
START, END, FLOOR, MARKER = range(4, 8)  # parts, after those that are the roles of cells
PARTS = 8
PICKING_ORDER = (START, END, FLOOR, PATH, OPTIMAL, SUBGOAL, GAP, MARKER)
RAISING_ORDER = (START, END, PATH, OPTIMAL, SUBGOAL, GAP)
SUBGOAL_TOLERANCE = 1.0  # blocks


@record
class Part:
    """One that is not given is the same as the part before it."""

    given: bool
    material: Material
    height: Int32
    variance: Int32


@record
class Maze:
    """The design."""

    parts: Rows[Part]
    codes: Rows[Int32]
    grid: Grid
    gaps: Odds
    seed: int
    material_seed: int
    x: int  # the lowest corner of the floor
    y: int
    z: int
    height: int
    scale: int
    waypoints: int
    drops_items: bool  # on the waypoints, which are otherwise blocks
    sets_goal: bool
    sets_subgoals: bool


@record
class Choices:
    """The memory."""

    dice: Dice
    materials: Dice
    ends: Ends
    codes: Annotated[Rows[Int32], PARTS]
    heights: Annotated[Rows[Int32], PARTS]


def prepare(maze: xml.MazeDecorator, mission: xml.Mission) -> Decoration:
    """Check it, and make it data."""
    size, cells = maze.size, maze.size.width * maze.size.length
    refuse_excess(size, cells, MOST_CELLS, "cells")
    marker = maze.waypoints.marker if maze.waypoints else None
    waypoints = maze.waypoints.quantity if maze.waypoints else 0
    drops_items = isinstance(marker, xml.WaypointItem)
    refuse_excess(maze, min(waypoints, cells) * drops_items, MOST_ENTITIES, "waypoint items")
    codes: list[int] = []
    parts = [_part(codes, each) for each in (*_blocks_of(maze), marker)]
    tallest = max(size.height, *(height + variance + 1 for _, _, height, variance in parts))
    refuse_volume(size, cells * size.scale**2 * min(tallest, WORLD_HEIGHT))
    guides = [each for each in mazes_of(mission) if each.navigation][-1:]
    seed, material_seed = seed_of(maze.seed), seed_of(maze.material_seed)
    design = Storage.single(
        Maze,
        parts=parts,
        codes=codes,
        **_dimensions_of(maze),
        seed=seed,
        material_seed=material_seed,
        waypoints=waypoints,
        drops_items=drops_items,
        sets_goal=maze.quit is not None,
        sets_subgoals=maze in guides,
    )
    blocks = parts[MARKER][1][0] if drops_items else len(codes)
    has_choices = len(codes) > sum(part[0] for part in parts)
    return Decoration(
        element=maze,
        design=design,
        build=_build,
        memory=Choices,
        workspace=plan.ARRAYS * cells,
        subgoals=cells * (maze in guides),
        varies=seed == FRESH or (material_seed == FRESH and has_choices),
        stock=Stock(frozenset(codes[:blocks]), frozenset(codes[blocks:])),
        groundwork=_groundwork(size),
    )


def _blocks_of(maze: xml.MazeDecorator) -> tuple[xml.MazeBlock | None, ...]:
    """In the order of the design's parts."""
    paths = maze.gap_block, maze.path_block, maze.optimal_path_block, maze.subgoal_block
    return *paths, maze.start_block, maze.end_block, maze.floor_block


def _dimensions_of(maze: xml.MazeDecorator) -> dict[str, object]:
    """The fields of the design that say where it is, and how it is laid out."""
    size, edges = maze.size, (maze.start_block.fixed_to_edge, maze.end_block.fixed_to_edge)
    return {
        "grid": (size.width, size.length, maze.allow_diagonal_movement, *edges),
        "gaps": (maze.gap_probability.value, maze.gap_probability.variance),
        "x": size.x_origin,
        "y": size.y_origin,
        "z": size.z_origin,
        "height": size.height,
        "scale": size.scale,
    }


def _part(
    codes: list[int], given: xml.MazeBlock | xml.WaypointItem | None
) -> tuple[bool, tuple[int, ...], int, int]:
    if given is None:
        return False, (0, 0, 0, 0), 0, 0
    heights = getattr(given, "height", 0), getattr(given, "height_variance", 0)
    return True, add_material(codes, given), *heights


def _groundwork(size: xml.MazeSize) -> Sketch | None:
    top = min(size.y_origin + size.height, WORLD_HEIGHT) - 1
    x, y, z = size.x_origin, size.y_origin, size.z_origin
    x2, z2 = x + size.width * size.scale - 1, z + size.length * size.scale - 1
    if top <= y:
        return None
    return Sketch([xml.DrawCuboid(x1=x, y1=y + 1, z1=z, x2=x2, y2=top, z2=z2, type="air")])


@kernel
def _build(episode: Episode, maze: Maze, chosen: Choices, numbers: Rows[Int32]) -> None:
    space = numbers.reshape(plan.ARRAYS, -1)  # type: ignore[attr-defined]
    world, dice, grid, ends = episode.world, chosen.dice, maze.grid, chosen.ends
    seed_both(dice, chosen.materials, maze.seed, maze.material_seed, world)
    _choose_parts(maze, chosen)
    plan.choose_ends(dice, grid, ends, settle_odds(dice, maze.gaps))
    plan.cut_gaps(dice, grid, ends, space)
    walled = chosen.heights[GAP] > chosen.heights[OPTIMAL] and chosen.codes[GAP] != AIR
    corners = plan.straighten_path(grid, ends, space, walled)
    plan.scatter_waypoints(dice, grid, ends, space, maze.waypoints)
    _raise(world, maze, chosen, space[plan.ROLES])
    mark(episode.start, _above(maze, ends.start, chosen.heights[START]), 1)
    if maze.sets_goal:
        mark(episode.goal, _above(maze, ends.end, chosen.heights[OPTIMAL]), 0.5 + maze.scale / 2)
    if maze.sets_subgoals:
        path = space[plan.ORDER]
        for number in range(corners):
            at = _above(maze, path[number], chosen.heights[OPTIMAL])
            mark(episode.subgoals[number], at, SUBGOAL_TOLERANCE)
        for agent in episode.agents:
            agent.subgoal, agent.end_subgoal = 0, corners


@inlined
def _choose_parts(maze: Maze, chosen: Choices) -> None:
    for number in PICKING_ORDER:
        part = maze.parts[number]
        code = (
            pick(chosen.materials, part.material, maze.codes)
            if part.given
            else chosen.codes[number - 1]
        )
        chosen.codes[number] = code
    for number in RAISING_ORDER:
        part = maze.parts[number]
        throw = next_int(chosen.dice, 2 * part.variance + 1) - part.variance if part.variance else 0
        chosen.heights[number] = part.height + throw if part.given else chosen.heights[number - 1]


@kernel
def _above(maze: Maze, cell: int, height: int) -> Point:
    """Where feet are in the middle of a cell that is this high."""
    x, z = cell % maze.grid.width + 0.5, cell // maze.grid.width + 0.5
    return Point(maze.x + maze.scale * x, maze.y + height + 1.0, maze.z + maze.scale * z)


@kernel
def _raise(world: World, maze: Maze, chosen: Choices, roles: Rows[Int32]) -> None:
    width, length = maze.grid.width * maze.scale, maze.grid.length * maze.scale
    last = maze.x + width - 1, maze.y + maze.height - 1, maze.z + length - 1
    clear_entities(world, (maze.x, maze.y, maze.z), last)
    for x in range(width):
        for z in range(length):
            cell = x // maze.scale + z // maze.scale * maze.grid.width
            part = roles[cell] & plan.ROLE_BITS
            state, height = chosen.codes[part], chosen.heights[part]
            is_middle = x % maze.scale == z % maze.scale == maze.scale // 2
            if is_middle and roles[cell] & plan.WAYPOINT and not maze.drops_items:
                state, height = chosen.codes[MARKER], chosen.heights[PATH]
            if cell == chosen.ends.start or cell == chosen.ends.end:
                part = END if cell == chosen.ends.end else START
                state, height = chosen.codes[part], chosen.heights[part]
            _column(world, maze, (maze.x + x, maze.z + z), chosen.codes[FLOOR], state, height)
            if world.overflow:
                return
    if maze.drops_items and chosen.codes[MARKER]:
        _drop_items(world, maze, chosen, roles)


@kernel
def _column(
    world: World, maze: Maze, at: tuple[int, int], floor: int, state: int, height: int
) -> None:
    (x, z), y = at, maze.y
    draw_box(world, (x, y, z), (x, y, z), floor, 0)
    draw_box(world, (x, y + 1, z), (x, y + height, z), state, 0)
    draw_box(world, (x, y + max(height, 0) + 1, z), (x, y + maze.height - 1, z), AIR, 0)


@inlined
def _drop_items(world: World, maze: Maze, chosen: Choices, roles: Rows[Int32]) -> None:
    """All or none. Over a middle block, an item starts half a block up."""
    if reserve(world, 0, min(maze.waypoints, len(roles)), 0, 0):
        for cell in range(len(roles)):
            if roles[cell] & plan.WAYPOINT:
                x, y, z = _above(maze, cell, chosen.heights[roles[cell] & plan.ROLE_BITS])
                at = Point(x, y + maze.scale % 2 / 2, z)
                drop_item(world, chosen.codes[MARKER], 1, at, Point(0.0, 0.0, 0.0))
