"""Drawing one quad.

In the coordinates (column, row, 1) times depth, three things are linear across the picture:
nearness (1 / depth), and u and v times nearness. So each edge bounds a row's span with one
multiplication, and nothing needs clipping, even where a quad passes behind the camera.
"""

import math
from collections.abc import Callable
from typing import NamedTuple, cast

import numpy as np

from oresund.game.geometry import Point, clamp
from oresund.kernels import Rows, inlined, kernel
from oresund.render.colours import ALPHA_SHIFT, BLUE_SHIFT, GREEN_SHIFT, WHOLE, lit, mixed
from oresund.render.state import (
    ANIMATED,
    BLENDED,
    BY_TEXTURE,
    MIP_LEVELS,
    TILE,
    TWO_SIDED,
    Canvas,
    Quad,
)
from oresund.render.vectors import cross, dot, moved, outline_of, point_of, scaled

HAZE_START, HAZE_END = 28.0, 64.0  # blocks
FIXED_BITS = 24  # of a fraction of the way along or down a quad
FIXED = 1 << FIXED_BITS
OVERLAP = 1e-6  # of a quad's size, so that rounding leaves no crack between two
LEVEL = 1e-14  # the slope given to an edge that runs along a row
FAR_OFF = 1e30  # pixels
MAP_OPACITY = 190  # the least that glass has on a map, where it must read as a wall
LABEL_LEVELS = 11  # of each channel, in the colours that tell textures apart
# Where in a tile the right level starts, by the number of texels that a pixel spans.
MIP_OFFSETS = np.repeat(np.arange(MIP_LEVELS), [2, 1, 3, 6, 4]) * TILE**2
MOST_BLUR = len(MIP_OFFSETS) - 1
SLANT_SHARE = 0.25  # of the blur that foreshortening asks for: all of it turns floors to mush

Planes = tuple[Point, Point, Point]  # the three linear things, as factors of (column, row, 1)
Blur = tuple[float, float]  # texels to a pixel = a * depth + b * depth**2
Window = tuple[int, int, int, int]  # a quad's s and t, in fixed point, and its ds and dt
Bound = tuple[float, float, float, float]  # first column = a + b * row, and last = c + d * row

unsigned = cast(Callable[[int], int], np.uint64)
"""An index that Numba need not check for counting from the end."""


class Brush(NamedTuple):
    """What shades a quad, read once: the compiler cannot tell that no pixel overwrites it."""

    texels: Rows[int]
    tile: int  # its first texel
    window: Window
    blur: Blur
    lights: tuple[int, int, int, int]
    even: bool  # they are all the same
    haze: int
    haze_start: float
    least_opacity: int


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
    brush, width = _brush_for(canvas, quad, blur), canvas.width
    colours, nearness = canvas.colours, canvas.nearness
    for row in range(rows[0], rows[1] + 1):
        left, right = _columns(edges, row, width)
        w, sw, tw = _at(near, left, row), _at(along, left, row), _at(down, left, row)
        for at in range(unsigned(row * width + left), unsigned(row * width + right + 1)):
            if w > nearness[at]:
                colour, opacity = _shade(brush, 1 / w, sw, tw)
                if opacity == 0xFF:
                    colours[at], nearness[at] = colour, w
                else:
                    colours[at] = mixed(colours[at], colour, opacity)
            w, sw, tw = w + near.x, sw + along.x, tw + down.x


@inlined
def _columns(edges: tuple[Bound, Bound, Bound, Bound], row: int, width: int) -> tuple[int, int]:
    low, high = -FAR_OFF, FAR_OFF
    for edge in edges:
        low, high = max(low, edge[0] + edge[1] * row), min(high, edge[2] + edge[3] * row)
    return _span(low, high, width)


@inlined
def _brush_for(canvas: Canvas, quad: Quad, blur: Blur) -> Brush:
    lights = quad.top_left, quad.top_right, quad.bottom_left, quad.bottom_right
    haze, haze_start = canvas.haze, FAR_OFF if canvas.overhead else HAZE_START
    least_opacity = MAP_OPACITY if canvas.overhead else 0
    if len(canvas.labels):  # a label is a haze that hides everything, so it costs no test
        haze = _label_of(quad.tile + 0) if canvas.label == BY_TEXTURE else canvas.label
        haze_start, least_opacity = -HAZE_END, 0xFF
    return Brush(
        canvas.art.texels,
        (quad.tile + (canvas.frame if quad.flags & ANIMATED else 0)) * MIP_LEVELS * TILE**2,
        (int(quad.s * FIXED), int(quad.t * FIXED), int(quad.ds), int(quad.dt)),
        blur,
        lights,
        lights[0] == lights[1] == lights[2] == lights[3],
        haze,
        haze_start,
        least_opacity if quad.flags & BLENDED else 0,
    )


@inlined
def _label_of(tile: int) -> int:
    """As in Malmo, the digits of a texture's number are its red, green and blue."""
    base, step = LABEL_LEVELS, 0xFF // LABEL_LEVELS
    return step * (
        tile % base | tile // base % base << GREEN_SHIFT | tile // base**2 % base << BLUE_SHIFT
    )


@inlined
def _shade(brush: Brush, depth: float, sw: float, tw: float) -> tuple[int, int]:
    """The colour and the opacity of one pixel."""
    s, t = int(sw * depth), int(tw * depth)
    blur = int(min(depth * (brush.blur[0] + brush.blur[1] * depth), MOST_BLUR)) & MOST_BLUR
    texel = brush.texels[unsigned(brush.tile + MIP_OFFSETS[blur] + _texel_at(brush.window, s, t))]
    colour = lit(texel, brush.lights[0] if brush.even else _light_at(brush.lights, s, t))
    if depth > brush.haze_start:
        colour = mixed(colour, brush.haze, _haziness(depth - brush.haze_start))
    return colour, max(texel >> ALPHA_SHIFT, brush.least_opacity)


@inlined
def _at(plane: Point, column: int, row: int) -> float:
    return plane.x * column + (plane.y * row + plane.z)


@inlined
def _texel_at(window: Window, s: int, t: int) -> int:
    column, row = window[0] + s * window[2] >> FIXED_BITS, window[1] + t * window[3] >> FIXED_BITS
    return (row & TILE - 1) * TILE + (column & TILE - 1)


@inlined
def _light_at(corners: tuple[int, int, int, int], s: int, t: int) -> int:
    right, down = s >> FIXED_BITS - 8, t >> FIXED_BITS - 8
    return mixed(mixed(corners[0], corners[1], right), mixed(corners[2], corners[3], right), down)


@inlined
def _haziness(depth_in_haze: float) -> int:
    return min(int(depth_in_haze * (WHOLE / (HAZE_END - HAZE_START))), WHOLE)
