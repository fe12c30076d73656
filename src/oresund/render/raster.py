"""Drawing one quad.

In the coordinates (column, row, 1) times depth, three things are linear across the picture:
nearness (1 / depth), and u and v times nearness. So each edge bounds a row's span with one
multiplication, and nothing needs clipping, even where a quad passes behind the camera.
"""

import math
from collections.abc import Callable
from typing import cast

import numpy as np

from oresund.game.geometry import Point, clamp
from oresund.kernels import inlined, kernel
from oresund.render.colours import ALPHA_SHIFT, WHOLE, lit, mixed
from oresund.render.state import ANIMATED, BLENDED, MIP_LEVELS, TILE, TWO_SIDED, Canvas, Quad
from oresund.render.vectors import cross, dot, moved, outline_of, point_of, scaled

HAZE_START, HAZE_END = 28.0, 64.0  # blocks
FIXED_BITS = 24  # of a fraction of the way along or down a quad
FIXED = 1 << FIXED_BITS
OVERLAP = 1e-6  # of a quad's size, so that rounding leaves no crack between two
LEVEL = 1e-14  # the slope given to an edge that runs along a row
FAR_OFF = 1e30  # pixels
MAP_OPACITY = 190  # the least that glass has on a map, where it must read as a wall
# Where in a tile the right level starts, by the number of texels that a pixel spans.
MIP_OFFSETS = np.repeat(np.arange(MIP_LEVELS), [2, 1, 3, 6, 4]) * TILE**2
MOST_BLUR = len(MIP_OFFSETS) - 1

Window = tuple[int, int, int, int]  # a quad's s and t, in fixed point, and its ds and dt
Bound = tuple[float, float, float, float]  # first column = a + b * row, and last = c + d * row

unsigned = cast(Callable[[int], int], np.uint64)
"""An index that Numba need not check for counting from the end."""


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
        # A slanted face is blurred less than its foreshortening asks, or floors would be mush.
        blur = abs(quad.ds) / math.sqrt(length) / canvas.focal
        slant = math.sqrt(area) / abs(facing)
        _fill(canvas, quad, corner, u, v, first, last, 0.75 * blur, 0.25 * blur * slant)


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
def _fill(
    canvas: Canvas,
    quad: Quad,
    corner: Point,
    u: Point,
    v: Point,
    first: int,
    last: int,
    blur: float,
    slant_blur: float,
) -> None:
    scale = 1 / dot(cross(u, v), corner)
    near = scaled(cross(u, v), scale)
    along, down = scaled(cross(v, corner), scale), scaled(cross(corner, u), scale)
    edges = (
        _bound(moved(along, near, OVERLAP)),
        _bound(moved(down, near, OVERLAP)),
        _bound(moved(scaled(near, 1 + OVERLAP), along, -1)),
        _bound(moved(scaled(near, 1 + OVERLAP), down, -1)),
    )
    # A shade inside, so that no pixel in the overlap wraps round to the texture's other edge.
    along = scaled(moved(along, near, 2 * OVERLAP), FIXED * (1 - 4 * OVERLAP))
    down = scaled(moved(down, near, 2 * OVERLAP), FIXED * (1 - 4 * OVERLAP))
    # Read once: the compiler cannot tell that writing a pixel leaves these as they are.
    colours, nearness, texels = canvas.colours, canvas.nearness, canvas.art.texels
    tile = (quad.tile + (canvas.frame if quad.flags & ANIMATED else 0)) * MIP_LEVELS * TILE**2
    window = _window_of(quad)
    lights = quad.top_left, quad.top_right, quad.bottom_left, quad.bottom_right
    even = lights[0] == lights[1] == lights[2] == lights[3]
    width, haze, clear = canvas.width, canvas.haze, FAR_OFF if canvas.overhead else HAZE_START
    least_opacity = MAP_OPACITY if canvas.overhead and quad.flags & BLENDED else 0
    for row in range(first, last + 1):
        low, high = -FAR_OFF, FAR_OFF
        for edge in edges:
            low, high = max(low, edge[0] + edge[1] * row), min(high, edge[2] + edge[3] * row)
        left, right = _span(low, high, width)
        if left > right:
            continue
        w, sw, tw = (_at(near, left - 1, row), _at(along, left - 1, row), _at(down, left - 1, row))
        for at in range(unsigned(row * width + left), unsigned(row * width + right + 1)):
            w, sw, tw = w + near.x, sw + along.x, tw + down.x
            if w <= nearness[at]:
                continue
            depth = 1 / w
            s, t = int(sw * depth), int(tw * depth)
            level = MIP_OFFSETS[
                int(min(depth * (blur + slant_blur * depth), MOST_BLUR)) & MOST_BLUR
            ]
            texel = texels[unsigned(tile + level + _texel_at(window, s, t))]
            opacity = max(texel >> ALPHA_SHIFT, least_opacity)
            if opacity:
                colour = lit(texel, lights[0] if even else _light_at(lights, s, t))
                if depth > clear:
                    colour = mixed(colour, haze, _haziness(depth))
                if opacity == 0xFF:
                    colours[at], nearness[at] = colour, w
                else:
                    colours[at] = mixed(colours[at], colour, opacity)


@inlined
def _at(plane: Point, column: int, row: int) -> float:
    return plane.x * column + (plane.y * row + plane.z)


@inlined
def _window_of(quad: Quad) -> Window:
    return int(quad.s * FIXED), int(quad.t * FIXED), int(quad.ds), int(quad.dt)


@inlined
def _texel_at(window: Window, s: int, t: int) -> int:
    column, row = window[0] + s * window[2] >> FIXED_BITS, window[1] + t * window[3] >> FIXED_BITS
    return (row & TILE - 1) * TILE + (column & TILE - 1)


@inlined
def _light_at(corners: tuple[int, int, int, int], s: int, t: int) -> int:
    right, down = s >> FIXED_BITS - 8, t >> FIXED_BITS - 8
    return mixed(mixed(corners[0], corners[1], right), mixed(corners[2], corners[3], right), down)


@inlined
def _haziness(depth: float) -> int:
    return min(int((depth - HAZE_START) * (WHOLE / (HAZE_END - HAZE_START))), WHOLE)
