"""Projection and raster setup, for one quad in each SIMD lane.

In homogeneous coordinates, (column, row, 1) times depth, three things are linear on screen:
w = 1 / depth, u * w and v * w. So each edge bounds a row's span with one multiplication, and
nothing needs clipping, even where a quad passes behind the camera.
"""

from oresund.game.geometry import Point
from oresund.kernels import Rows, inlined, kernel
from oresund.render.simd import (
    LANES,
    Lanes,
    Points,
    absolute,
    bitmask,
    ceil,
    cross,
    dot,
    floor,
    lanewise,
    load,
    load_points,
    maximum,
    minimum,
    moved,
    scaled,
    splat,
    splat_point,
    sqrt,
    store,
    where,
)
from oresund.render.state import FIXED, TWO_SIDED, Canvas, Quad
from oresund.render.vectors import point_of

OVERLAP = 1e-6  # of a quad's size, so that rounding leaves no crack between two
MIN_SLOPE = 1e-14  # the slope given to an edge that runs along a row
FAR_OFF = 1e30  # pixels
SLANT_WEIGHT = 0.25  # of the mip bias for foreshortening: all of it would blur floors too much

# Offsets into `Canvas.setup`. Each number is stored for every lane in turn.
# Inputs:
CORNER, U, V, TEXELS, IS_TWO_SIDED = (LANES * number for number in (0, 3, 6, 9, 10))
# Outputs: the three planes, as coefficients of (column, row, 1); for each edge, the a, b, c and d
# by which columns run from a + b * row to c + d * row; a `Lod`; the first and last rows.
W_PLANE, U_PLANE, V_PLANE, EDGES = (LANES * number for number in (11, 14, 17, 20))
LOD, ROWS, SETUP_SIZE = (LANES * number for number in (36, 38, 40))
EDGE = 4 * LANES  # the stride between edges


@inlined
def store_geometry(setup: Rows[float], lane: int, quad: Quad) -> None:
    """Write a quad's inputs into one lane."""
    given = quad.x, quad.y, quad.z, quad.ux, quad.uy, quad.uz, quad.vx, quad.vy, quad.vz, quad.ds
    for number in range(len(given)):
        setup[CORNER + number * LANES + lane] = given[number]
    setup[IS_TWO_SIDED + lane] = quad.flags & TWO_SIDED


@kernel
def project(canvas: Canvas) -> int:
    """Compute the outputs, and return a bit for each quad that may cover a pixel."""
    setup = canvas.setup
    corner = moved(load_points(setup, CORNER), splat_point(point_of(canvas.eye)), -1.0)
    u, v = load_points(setup, U), load_points(setup, V)
    facing = dot(cross(u, v), corner)
    shown = (facing > 0) | (facing < 0) & (load(setup, IS_TWO_SIDED) > 0)
    _find_lod(canvas, u, v, facing)
    corner, u, v = _projected(canvas, corner), _projected(canvas, u), _projected(canvas, v)
    shown = shown & _reaches(Point(1.0, 0.0, 0.0), corner, u, v)
    shown = shown & _reaches(Point(-1.0, 0.0, canvas.width - 1.0), corner, u, v)
    first, last = _rows(canvas, corner, u, v)
    store(setup, ROWS, first)
    store(setup, ROWS + LANES, last)
    _find_planes(setup, corner, u, v)
    return bitmask(shown & (first <= last))


@lanewise
def _find_lod(canvas: Canvas, u: Points, v: Points, facing: Lanes) -> None:
    setup, normal = canvas.setup, cross(u, v)
    lod = absolute(load(setup, TEXELS)) / sqrt(dot(u, u)) / canvas.focal
    slant = sqrt(dot(normal, normal)) / absolute(facing)
    store(setup, LOD, lod * (1 - SLANT_WEIGHT))
    store(setup, LOD + LANES, lod * SLANT_WEIGHT * slant)


@lanewise
def _projected(canvas: Canvas, offset: Points) -> Points:
    across, down, ahead = point_of(canvas.across), point_of(canvas.down), point_of(canvas.ahead)
    return Points(dot(offset, across), dot(offset, down), dot(offset, ahead))


@lanewise
def _reaches(inward: Point, corner: Points, u: Points, v: Points) -> Lanes:
    """Whether any of a quad is inside the picture's left or right side."""
    return dot(corner, inward) + maximum(dot(u, inward), 0) + maximum(dot(v, inward), 0) >= 0


@lanewise
def _rows(canvas: Canvas, corner: Points, u: Points, v: Points) -> tuple[Lanes, Lanes]:
    right = moved(corner, u, 1.0)
    corners = corner, right, moved(right, v, 1.0), moved(corner, v, 1.0)
    top, bottom, before = splat(FAR_OFF), splat(-FAR_OFF), corners[3]
    for each in corners:
        row, is_ahead = each.y / each.z, each.z > 0
        top, bottom = (
            where(is_ahead, minimum(top, row), top),
            where(is_ahead, maximum(bottom, row), bottom),
        )
        crosses = is_ahead ^ (before.z > 0)  # so it leaves the picture at the top or bottom
        leaving = (each.y * before.z - before.y * each.z) * (before.z - each.z)
        top = where(crosses & (leaving <= 0), -FAR_OFF, top)
        bottom, before = where(crosses & (leaving >= 0), FAR_OFF, bottom), each
    return ceil(maximum(top, 0)), floor(minimum(bottom, canvas.height - 1))


@lanewise
def _find_planes(setup: Rows[float], corner: Points, u: Points, v: Points) -> None:
    scale = 1 / dot(cross(u, v), corner)
    near = scaled(cross(u, v), scale)
    _store_points(setup, W_PLANE, near)
    _find_sides(setup, U_PLANE, EDGES, near, scaled(cross(v, corner), scale))
    _find_sides(setup, V_PLANE, EDGES + 2 * EDGE, near, scaled(cross(corner, u), scale))


@lanewise
def _find_sides(setup: Rows[float], at: int, edges: int, near: Points, way: Points) -> None:
    """The plane of u or of v, and the two edges where that is 0 and 1."""
    _find_edge(setup, edges, moved(way, near, OVERLAP))
    _find_edge(setup, edges + EDGE, moved(scaled(near, 1 + OVERLAP), way, -1.0))
    # Inset slightly, so that no pixel in the overlap wraps round to the texture's other edge.
    _store_points(setup, at, scaled(moved(way, near, 2 * OVERLAP), FIXED * (1 - 4 * OVERLAP)))


@lanewise
def _find_edge(setup: Rows[float], at: int, inside: Points) -> None:
    """The columns where `dot(inside, (column, row, 1))` is not negative."""
    per_column = -1 / where(absolute(inside.x) > MIN_SLOPE, inside.x, MIN_SLOPE)
    start, slope, is_left = inside.z * per_column, inside.y * per_column, per_column < 0
    store(setup, at, where(is_left, start, -FAR_OFF))
    store(setup, at + LANES, where(is_left, slope, 0))
    store(setup, at + 2 * LANES, where(is_left, FAR_OFF, start))
    store(setup, at + 3 * LANES, where(is_left, 0, slope))


@lanewise
def _store_points(setup: Rows[float], at: int, points: Points) -> None:
    store(setup, at, points.x)
    store(setup, at + LANES, points.y)
    store(setup, at + 2 * LANES, points.z)
