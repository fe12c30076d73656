"""Where quads fall in the picture, worked out for a batch of them at once.

In the coordinates (column, row, 1) times depth, three things are linear across the picture:
nearness (1 / depth), and u and v times nearness. So each edge bounds a row's span with one
multiplication, and nothing needs clipping, even where a quad passes behind the camera.
"""

from oresund.game.geometry import Point
from oresund.kernels import Rows, inlined, kernel
from oresund.render.simd import (
    LANES,
    Lanes,
    Points,
    bits_of,
    ceiling,
    cross,
    dot,
    floats,
    floor,
    lanewise,
    least,
    load,
    load_points,
    magnitude,
    most,
    moved,
    save,
    scaled,
    spread,
    square_root,
    where,
)
from oresund.render.state import FIXED, TWO_SIDED, Canvas, Quad
from oresund.render.vectors import point_of

OVERLAP = 1e-6  # of a quad's size, so that rounding leaves no crack between two
LEVEL = 1e-14  # the slope given to an edge that runs along a row
FAR_OFF = 1e30  # pixels
SLANT_SHARE = 0.25  # of the blur that foreshortening asks for: all of it turns floors to mush

# Where each thing starts in `Canvas.figures`. Each of its numbers is there for every lane in turn.
# These are given:
CORNER, U, V, TEXELS, IS_TWO_SIDED = (LANES * number for number in (0, 3, 6, 9, 10))
# These are found: the three linear things, as factors of (column, row, 1); for each edge, the a, b,
# c and d by which columns run from a + b * row to c + d * row; a `Blur`; the first and last rows.
NEAR, ALONG, DOWN, EDGES, BLUR, ROWS, FIGURES = (LANES * n for n in (11, 14, 17, 20, 36, 38, 40))
EDGE = 4 * LANES  # from one to the next


@inlined
def note_outline(figures: Rows[float], lane: int, quad: Quad) -> None:
    """Give a quad to be projected."""
    given = quad.x, quad.y, quad.z, quad.ux, quad.uy, quad.uz, quad.vx, quad.vy, quad.vz, quad.ds
    for number in range(len(given)):
        figures[CORNER + number * LANES + lane] = given[number]
    figures[IS_TWO_SIDED + lane] = quad.flags & TWO_SIDED


@kernel
def project(canvas: Canvas) -> int:
    """Fill in the rest of the figures, and give a bit for each quad that may cover a pixel."""
    figures = canvas.figures
    corner = moved(load_points(figures, CORNER), spread(point_of(canvas.eye)), -1.0)
    u, v = load_points(figures, U), load_points(figures, V)
    facing = dot(cross(u, v), corner)
    shown = (facing > 0) | (facing < 0) & (load(figures, IS_TWO_SIDED) > 0)
    _find_blur(canvas, u, v, facing)
    corner, u, v = _projected(canvas, corner), _projected(canvas, u), _projected(canvas, v)
    shown = shown & _reaches(Point(1.0, 0.0, 0.0), corner, u, v)
    shown = shown & _reaches(Point(-1.0, 0.0, canvas.width - 1.0), corner, u, v)
    first, last = _rows(canvas, corner, u, v)
    save(figures, ROWS, first)
    save(figures, ROWS + LANES, last)
    _find_planes(figures, corner, u, v)
    return bits_of(shown & (first <= last))


@lanewise
def _find_blur(canvas: Canvas, u: Points, v: Points, facing: Lanes) -> None:
    figures, normal = canvas.figures, cross(u, v)
    blur = magnitude(load(figures, TEXELS)) / square_root(dot(u, u)) / canvas.focal
    slant = square_root(dot(normal, normal)) / magnitude(facing)
    save(figures, BLUR, blur * (1 - SLANT_SHARE))
    save(figures, BLUR + LANES, blur * SLANT_SHARE * slant)


@lanewise
def _projected(canvas: Canvas, offset: Points) -> Points:
    across, down, ahead = point_of(canvas.across), point_of(canvas.down), point_of(canvas.ahead)
    return Points(dot(offset, across), dot(offset, down), dot(offset, ahead))


@lanewise
def _reaches(inward: Point, corner: Points, u: Points, v: Points) -> Lanes:
    """Whether any of a quad is inside the picture's left or right side."""
    return dot(corner, inward) + most(dot(u, inward), 0) + most(dot(v, inward), 0) >= 0


@lanewise
def _rows(canvas: Canvas, corner: Points, u: Points, v: Points) -> tuple[Lanes, Lanes]:
    right = moved(corner, u, 1.0)
    corners = corner, right, moved(right, v, 1.0), moved(corner, v, 1.0)
    top, bottom, before = floats(FAR_OFF), floats(-FAR_OFF), corners[3]
    for each in corners:
        row, is_ahead = each.y / each.z, each.z > 0
        top, bottom = (
            where(is_ahead, least(top, row), top),
            where(is_ahead, most(bottom, row), bottom),
        )
        crosses = is_ahead ^ (before.z > 0)  # so it leaves the picture at the top or bottom
        leaving = (each.y * before.z - before.y * each.z) * (before.z - each.z)
        top = where(crosses & (leaving <= 0), -FAR_OFF, top)
        bottom, before = where(crosses & (leaving >= 0), FAR_OFF, bottom), each
    return ceiling(most(top, 0)), floor(least(bottom, canvas.height - 1))


@lanewise
def _find_planes(figures: Rows[float], corner: Points, u: Points, v: Points) -> None:
    scale = 1 / dot(cross(u, v), corner)
    near = scaled(cross(u, v), scale)
    _save_points(figures, NEAR, near)
    _find_sides(figures, ALONG, EDGES, near, scaled(cross(v, corner), scale))
    _find_sides(figures, DOWN, EDGES + 2 * EDGE, near, scaled(cross(corner, u), scale))


@lanewise
def _find_sides(figures: Rows[float], at: int, edges: int, near: Points, way: Points) -> None:
    """The plane of u or of v, and the two edges where that is 0 and 1."""
    _find_edge(figures, edges, moved(way, near, OVERLAP))
    _find_edge(figures, edges + EDGE, moved(scaled(near, 1 + OVERLAP), way, -1.0))
    # A shade inside, so that no pixel in the overlap wraps round to the texture's other edge.
    _save_points(figures, at, scaled(moved(way, near, 2 * OVERLAP), FIXED * (1 - 4 * OVERLAP)))


@lanewise
def _find_edge(figures: Rows[float], at: int, inside: Points) -> None:
    """The columns where `dot(inside, (column, row, 1))` is not negative."""
    per_column = -1 / where(magnitude(inside.x) > LEVEL, inside.x, LEVEL)
    start, slope, is_left = inside.z * per_column, inside.y * per_column, per_column < 0
    save(figures, at, where(is_left, start, -FAR_OFF))
    save(figures, at + LANES, where(is_left, slope, 0))
    save(figures, at + 2 * LANES, where(is_left, FAR_OFF, start))
    save(figures, at + 3 * LANES, where(is_left, 0, slope))


@lanewise
def _save_points(figures: Rows[float], at: int, points: Points) -> None:
    save(figures, at, points.x)
    save(figures, at + LANES, points.y)
    save(figures, at + 2 * LANES, points.z)
