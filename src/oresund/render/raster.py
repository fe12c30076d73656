"""Drawing one quad.

In the coordinates (column, row, 1) times depth, three things are linear across the picture:
nearness (1 / depth), and u and v times nearness. So each edge bounds a row's span with one
multiplication, and nothing needs clipping, even where a quad passes behind the camera.
"""

import math

from oresund.game.geometry import Point, clamp
from oresund.kernels import inlined, kernel
from oresund.render.colours import WHOLE, mixed
from oresund.render.lanes import (
    LANES,
    bits_of,
    ceiling,
    channels,
    floor,
    lanewise,
    least,
    load,
    most,
    pixels,
    put,
    ramp,
    where,
    whole,
)
from oresund.render.shading import FIXED, Blur, Brush, brush_for, shade
from oresund.render.state import TWO_SIDED, Canvas, Quad
from oresund.render.vectors import cross, dot, moved, outline_of, point_of, scaled

OVERLAP = 1e-6  # of a quad's size, so that rounding leaves no crack between two
LEVEL = 1e-14  # the slope given to an edge that runs along a row
FAR_OFF = 1e30  # pixels
SLANT_SHARE = 0.25  # of the blur that foreshortening asks for: all of it turns floors to mush

Planes = tuple[Point, Point, Point]  # the three linear things, as factors of (column, row, 1)
Bound = tuple[float, float, float, float]  # first column = a + b * row, and last = c + d * row
Edges = tuple[Bound, Bound, Bound, Bound]


@inlined
def _projected(canvas: Canvas, offset: Point) -> Point:
    across, down, ahead = point_of(canvas.across), point_of(canvas.down), point_of(canvas.ahead)
    return Point(dot(across, offset), dot(down, offset), dot(ahead, offset))


@inlined
def _is_outside(inward: Point, corner: Point, u: Point, v: Point) -> bool:
    return dot(inward, corner) + max(dot(inward, u), 0.0) + max(dot(inward, v), 0.0) < 0


@inlined
def draw_quad(canvas: Canvas, quad: Quad) -> None:
    """Draw what is not behind something that has been drawn already."""
    corner, u, v = outline_of(quad)
    corner, normal = moved(corner, point_of(canvas.eye), -1), cross(u, v)
    facing = dot(normal, corner)
    if facing == 0 or (facing < 0 and not quad.flags & TWO_SIDED):
        return
    area, length = dot(normal, normal), dot(u, u)
    corner, u, v = _projected(canvas, corner), _projected(canvas, u), _projected(canvas, v)
    if _is_outside(Point(1.0, 0.0, 0.0), corner, u, v):
        return
    if _is_outside(Point(-1.0, 0.0, canvas.width - 1.0), corner, u, v):
        return
    first, last = _rows(canvas, corner, u, v)
    if first <= last:
        blur = abs(quad.ds) / math.sqrt(length) / canvas.focal
        slant = math.sqrt(area) / abs(facing)
        blurs = (1 - SLANT_SHARE) * blur, SLANT_SHARE * blur * slant
        _fill(canvas, quad, _planes(corner, u, v), (first, last), blurs)


@inlined
def _planes(corner: Point, u: Point, v: Point) -> Planes:
    scale = 1 / dot(cross(u, v), corner)
    along, down = cross(v, corner), cross(corner, u)
    return scaled(cross(u, v), scale), scaled(along, scale), scaled(down, scale)


@inlined
def _rows(canvas: Canvas, corner: Point, u: Point, v: Point) -> tuple[int, int]:
    corners = corner, moved(corner, u, 1), moved(moved(corner, u, 1), v, 1), moved(corner, v, 1)
    top, bottom, before = FAR_OFF, -FAR_OFF, corners[3]
    for each in corners:
        if each.z > 0:
            top, bottom = min(top, each.y / each.z), max(bottom, each.y / each.z)
        if (each.z > 0) != (before.z > 0):  # this edge leaves the picture at the top or bottom
            leaving = (each.y * before.z - before.y * each.z) * (before.z - each.z)
            top, bottom = -FAR_OFF if leaving <= 0 else top, FAR_OFF if leaving >= 0 else bottom
        before = each
    return _span(top, bottom, canvas.height)


@inlined
def _span(low: float, high: float, size: int) -> tuple[int, int]:
    """The first and last pixels between two limits."""
    return max(math.ceil(clamp(low, 0, size)), 0), math.floor(clamp(high, -1, size - 1))


@inlined
def _bound(inside: Point) -> Bound:
    """The columns where `dot(inside, (column, row, 1))` is not negative."""
    per_column = -1 / (inside.x if abs(inside.x) > LEVEL else LEVEL)
    start, slope = inside.z * per_column, inside.y * per_column
    return (start, slope, FAR_OFF, 0.0) if per_column < 0 else (-FAR_OFF, 0.0, start, slope)


@kernel
def _fill(canvas: Canvas, quad: Quad, planes: Planes, rows: tuple[int, int], blur: Blur) -> None:
    near, along, down = planes
    edges = (
        _bound(moved(along, near, OVERLAP)),
        _bound(moved(down, near, OVERLAP)),
        _bound(moved(scaled(near, 1 + OVERLAP), along, -1)),
        _bound(moved(scaled(near, 1 + OVERLAP), down, -1)),
    )
    # A shade inside, so that no pixel in the overlap wraps round to the texture's other edge.
    along = scaled(moved(along, near, 2 * OVERLAP), FIXED * (1 - 4 * OVERLAP))
    down = scaled(moved(down, near, 2 * OVERLAP), FIXED * (1 - 4 * OVERLAP))
    brush = brush_for(canvas, quad, blur)
    for number in range(_list_spans(canvas, edges, rows)):
        _fill_span(canvas, brush, (near, along, down), canvas.span_rows[number] + 0)


@inlined
def _list_spans(canvas: Canvas, edges: Edges, rows: tuple[int, int]) -> int:
    """Find the first and last column of each row, list the rows that have any, and count them."""
    count = 0
    for top in range(rows[0], rows[1] + 1, LANES):
        some = ramp(top)
        low, high = some * 0, some * 0 + (canvas.width - 1)
        for edge in edges:
            low, high = most(low, some * edge[1] + edge[0]), least(high, some * edge[3] + edge[2])
        low, high = ceiling(low), floor(high)
        filled = (low <= high) & (some <= rows[1])
        put(canvas.lefts, top, whole(low), filled)
        put(canvas.rights, top, whole(high), filled)
        for lane in range(LANES):
            canvas.span_rows[count] = top + lane
            count += bits_of(filled) >> lane & 1
    return count


@lanewise
def _fill_span(canvas: Canvas, brush: Brush, planes: Planes, row: int) -> None:
    (near, along, down), colours, nearness = planes, canvas.colours, canvas.nearness
    left, length = canvas.lefts[row] + 0, canvas.rights[row] - canvas.lefts[row] + 1
    w, sw, tw = _at(near, left, row), _at(along, left, row), _at(down, left, row)
    start, steps = row * canvas.width + left, ramp(0)
    for at in range(start, start + length, LANES):
        ws = steps * near.x + w
        seen = (steps < length) & (ws > load(nearness, at))
        if bits_of(seen):
            depth = 1 / ws
            s, t = whole((steps * along.x + sw) * depth), whole((steps * down.x + tw) * depth)
            colour, opacity = shade(brush, depth, s, t)
            solid = opacity >= 0xFF
            colour = mixed(channels(load(colours, at)), colour, where(solid, WHOLE, opacity))
            put(colours, at, pixels(colour), seen)
            put(nearness, at, ws, seen & solid)
        steps = steps + LANES


@inlined
def _at(plane: Point, column: int, row: int) -> float:
    return plane.x * column + (plane.y * row + plane.z)
