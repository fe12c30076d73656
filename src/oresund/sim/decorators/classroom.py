"""`ClassroomDecorator`: a building from `classroom_layout.py`, with a start and a goal block."""

from typing import Any

from oresund import mission as xml
from oresund.game.geometry import Point
from oresund.game.state import World
from oresund.kernels import Int32, Rows, inlined, kernel, record
from oresund.kernels.intrinsics import copy_values
from oresund.kernels.storage import Storage
from oresund.mission.elements.decorators import LARGEST_BUILDING, SMALLEST_ROOM
from oresund.sim.build.shapes import clear_entities, draw_block, draw_box
from oresund.sim.decorators import classroom_layout as p
from oresund.sim.decorators import classroom_styles as f
from oresund.sim.decorators.base import CompiledDecorator, ContentSet, mark
from oresund.sim.decorators.classroom_layout import (
    ALONG_X,
    ALONG_Z,
    ROOM_HEIGHT,
    UPWARDS,
    FloorPlan,
)
from oresund.sim.decorators.classroom_walls import Wall, build_wall
from oresund.sim.decorators.java_random import (
    ANY_SEED,
    JavaRandom,
    Urn,
    counted_urn,
    graded_urn,
    next_gaussians,
    next_int,
    seed_of,
    seed_rng,
)
from oresund.sim.state import Episode

GROUND_FLOOR = 55  # the y of an agent's feet; the building's corner is at x=0, z=0
ANY_STYLE = -1
GROWTH, SPREAD = 24, 2  # blocks: what full complexity adds to a side, and its standard deviation
PATH_CUT = 0.25  # the share of the rooms that full path complexity takes off the path


@record
class ClassroomParams:
    """Fixed parameters. The size is 0 if the mission gives a complexity instead."""

    seed: int
    style: int
    width: int
    height: int
    length: int
    path_length: int  # 0 if it follows from `path_complexity`
    building_complexity: float
    path_complexity: float
    hint_likelihood: float
    divisions: Urn
    in_walls: Urn
    in_floors: Urn


@record
class ClassroomState:
    """Per-world state."""

    rng: JavaRandom
    style: int
    plan: FloorPlan


def prepare(classroom: xml.ClassroomDecorator, _: xml.Mission) -> CompiledDecorator:
    """Compile the element."""
    seed = ANY_SEED if classroom.fixed_seed is None else seed_of(classroom.fixed_seed)
    named = classroom.palette.replace("default", f.STYLE_NAMES[0])
    style = ANY_STYLE if named == "random" else f.STYLE_NAMES.index(named)
    states = f.STYLES.ravel() if style == ANY_STYLE else f.STYLES[style]
    return CompiledDecorator(
        element=classroom,
        params=Storage.single(
            ClassroomParams, seed=seed, style=style, **_fields_of(classroom.design)
        ),
        build=_build,
        state_type=ClassroomState,
        varies=seed == ANY_SEED,
        content=ContentSet(frozenset(states.tolist())),
    )


def _fields_of(given: xml.Complexity | xml.Specification) -> dict[str, Any]:
    if isinstance(given, xml.Complexity):
        return {
            "building_complexity": given.building,
            "path_complexity": given.path,
            "hint_likelihood": 1 - given.hint,
            "divisions": graded_urn(3, given.division),
            "in_walls": graded_urn(5, given.obstacle),
            "in_floors": graded_urn(3, given.obstacle),
        }
    cuts, walls, floors = given.divisions, given.horizontal_obstacles, given.vertical_obstacles
    plain = ("width", "height", "length", "path_length", "hint_likelihood")
    return {
        **{name: getattr(given, name) for name in plain},
        "divisions": counted_urn((cuts.south_north, cuts.east_west, cuts.above_below)),
        "in_walls": counted_urn((walls.gap, walls.bridge, walls.door, walls.puzzle, walls.jump)),
        "in_floors": counted_urn((floors.stairs, floors.ladder, floors.jump)),
    }


@kernel
def _build(
    episode: Episode, params: ClassroomParams, building: ClassroomState, _: Rows[Int32]
) -> None:
    world, rng, plan = episode.world, building.rng, building.plan
    seed_rng(rng, params.seed, world)
    building.style = next_int(rng, len(f.STYLES)) if params.style == ANY_STYLE else params.style
    width, height, length = _plan(params, rng, plan)
    clear_entities(
        world, (-1, GROUND_FLOOR - 1, -1), (width - 1, GROUND_FLOOR + height - 1, length - 1)
    )
    draw_box(
        world, (0, GROUND_FLOOR, 0), (width - 1, GROUND_FLOOR + height - 1, length - 1), f.AIR, 0
    )
    for room in range(p.room_count(plan)):
        for side in (0, 1, 2, 3, 5, 4):
            if side % 2 == 0 or p.room_beside(plan, room, side) == p.NO_ROOM:
                _build_divider(world, building, room, side)
    x, y, z, width, length = _extent(plan, plan.goal_room)
    goal = x + 2 + next_int(rng, width - 4), y, z + length - 2
    draw_block(world, goal, f.STYLES[building.style, f.GOAL], 0)
    x, y, z, _width, _length = _extent(plan, plan.start_room)
    mark(episode.start, Point(x + next_int(rng, width - 2) + 0.5, y + 1.0, z + 0.5), 1)


@inlined
def _plan(params: ClassroomParams, rng: JavaRandom, plan: FloorPlan) -> tuple[int, int, int]:
    """Fill in the floor plan, and return the building's width, height and length."""
    size = params.width, params.height, params.length
    if not params.width:
        one, other = next_gaussians(rng)
        width, length = _side(params, one), _side(params, other)
        size = width, max(width, length) * ROOM_HEIGHT // SMALLEST_ROOM, length
    copy_values(plan.divisions, params.divisions)
    copy_values(plan.in_walls, params.in_walls)
    copy_values(plan.in_floors, params.in_floors)
    p.divide(rng, plan, size, params.width != 0)
    longest = int((1 - PATH_CUT * params.path_complexity) * p.room_count(plan)) - 1
    p.join_rooms(rng, plan, min(params.path_length or longest, longest), params.hint_likelihood)
    return size


@inlined
def _side(params: ClassroomParams, deviation: float) -> int:
    blocks = int(deviation * SPREAD + params.building_complexity * GROWTH + SMALLEST_ROOM)
    return min(max(blocks, SMALLEST_ROOM), LARGEST_BUILDING)


@kernel
def _extent(plan: FloorPlan, room: int) -> tuple[int, int, int, int, int]:
    """A room's lowest corner, its width and its length."""
    across, down = p.index_along(plan, room, ALONG_X), p.index_along(plan, room, ALONG_Z)
    x, z = int(plan.along_x.starts[across]), int(plan.along_z.starts[down])
    y = GROUND_FLOOR + p.STOREY * p.index_along(plan, room, UPWARDS)
    return x, y, z, p.size_in(plan.along_x, across), p.size_in(plan.along_z, down)


@kernel
def _build_divider(world: World, building: ClassroomState, room: int, side: int) -> None:
    plan, style, axis, is_near = building.plan, building.style, side // 2, side % 2 == 1
    (x, y, z, width, length), divider = _extent(plan, room), p.divider_at(room, axis)
    outer = p.room_beside(plan, room, side) == p.NO_ROOM
    obstacle = p.NO_OBSTACLE if outer else int(plan.obstacles[divider])
    hinted, forwards = bool(plan.hinted[divider]), bool(plan.forwards[divider])
    if axis == UPWARDS:
        low = y - p.FLOOR_THICKNESS if is_near else y + ROOM_HEIGHT
        last = x + width - 1, low + p.FLOOR_THICKNESS - 1, z + length - 1
        draw_box(world, (x, low, z), last, f.STYLES[style, f.EXTERIOR if outer else f.FLOOR], 0)
        for way, dx, dy, dz, part in f.WAYS_UP:
            if way == obstacle and (hinted or part != f.HINT):
                cell = x + width // 2 - 1 + dx, y + dy, z + length // 2 - 1 + dz
                draw_block(world, cell, f.STYLES[style, part], 0)
        return
    line, depth, first, span = (x, width, z, length) if axis == ALONG_X else (z, length, x, width)
    line = line - 1 if is_near else line + depth
    wall = Wall(axis, line, first, span, y, style, outer, hinted, forwards)
    build_wall(world, building.rng, wall, obstacle)
