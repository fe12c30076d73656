"""MERGED: The colours of a quad's pixels: its texture, the light on it, and the haze before it.

Drawing quads. They wait until there is one for each lane, and are then drawn in order.
"""

from typing import NamedTuple

from numba.cpython.unsafe.numbers import trailing_zeros

from oresund.game.geometry import Point
from oresund.kernels import Int32, Rows, inlined, kernel
from oresund.kernels.intrinsics import copy_values
from oresund.render.colours import BLUE_SHIFT, GREEN_SHIFT, OPACITY_SHIFT, WHOLE, lit, mixed
from oresund.render.raster.projection import (
    ALONG,
    BLUR,
    DOWN,
    EDGE,
    EDGES,
    NEAR,
    ROWS,
    note_outline,
    project,
)
from oresund.render.simd import (
    LANES,
    Lanes,
    bits_of,
    ceiling,
    channels,
    floats,
    floor,
    gather,
    lanewise,
    least,
    load,
    magnitude,
    most,
    paint,
    pixels,
    put,
    ramp,
    save,
    where,
    whole,
)
from oresund.render.state import (
    ANIMATED,
    BLENDED,
    BY_TEXTURE,
    FIXED,
    FIXED_BITS,
    MIP_LEVELS,
    TILE,
    Canvas,
    Quad,
    Waiting,
)

HAZE_START, HAZE_END = 28.0, 64.0  # blocks
NO_HAZE = 1e30  # blocks
MAP_OPACITY = 190  # the least that glass has on a map, where it must read as a wall
LABEL_LEVELS = 11  # of each channel, in the colours that tell textures apart
MIP_BLURS = (2.0, 3.0, 6.0, 12.0)  # texels to a pixel, from which each coarser level is used

Blur = tuple[float, float]  # texels to a pixel = a * depth + b * depth**2
Window = tuple[int, int, int, int]  # a quad's s and t, in fixed point, and its ds and dt
Lights = tuple[int, int, int, int]  # at the corners


class Brush(NamedTuple):
    """What shades a quad, read once: the compiler cannot tell that no pixel overwrites it."""

    texels: Rows[Int32]
    tile: int  # its first texel
    window: Window
    blur: Blur
    lights: Lights
    even: bool  # they are all the same
    haze: int
    haze_start: float
    least_opacity: int


@inlined
def brush_for(canvas: Canvas, waiting: Waiting, blur: Blur) -> Brush:
    """For a picture, a map or a colour map, whichever the canvas is."""
    quad = waiting.quad
    lights = quad.top_left, quad.top_right, quad.bottom_left, quad.bottom_right
    haze, haze_start = canvas.haze, NO_HAZE if canvas.overhead else HAZE_START
    least_opacity = MAP_OPACITY if canvas.overhead else 0
    if len(canvas.labels):  # a label is a haze that hides everything, so it costs no test
        haze = _label_of(quad.tile + 0) if waiting.label == BY_TEXTURE else waiting.label
        haze_start, least_opacity = -HAZE_END, 0xFF
    return Brush(
        canvas.atlas.texels,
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


@lanewise
def shade(brush: Brush, depth: Lanes, s: Lanes, t: Lanes) -> tuple[Lanes, Lanes]:
    """The colours and opacities at these fractions of the way along and down."""
    texel = gather(brush.texels, _level_at(brush.blur, depth) + _texel_at(brush, s, t))
    light = paint(brush.lights[0]) if brush.even else _light_at(brush.lights, s, t)
    colour = lit(channels(texel), light)
    if bits_of(depth > brush.haze_start):
        haziness = (depth - brush.haze_start) * (WHOLE / (HAZE_END - HAZE_START))
        colour = mixed(colour, paint(brush.haze), whole(least(most(haziness, 0), WHOLE)))
    return colour, most(texel >> OPACITY_SHIFT, brush.least_opacity)


@lanewise
def _level_at(blur: Blur, depth: Lanes) -> Lanes:
    """Where in a tile the right mip level starts."""
    texels = depth * (depth * blur[1] + blur[0])
    start = where(texels >= MIP_BLURS[0], TILE * TILE, 0)
    for level in range(2, MIP_LEVELS):
        start = where(texels >= MIP_BLURS[level - 1], level * TILE * TILE, start)
    return start


@lanewise
def _texel_at(brush: Brush, s: Lanes, t: Lanes) -> Lanes:
    """Products overflow, which loses only whole repeats of the texture."""
    left, top, width, height = brush.window
    column, row = s * width + left >> FIXED_BITS, t * height + top >> FIXED_BITS
    return (row & TILE - 1) * TILE + (column & TILE - 1) + brush.tile


@lanewise
def _light_at(corners: Lights, s: Lanes, t: Lanes) -> Lanes:
    right, down = s >> FIXED_BITS - 8, t >> FIXED_BITS - 8
    top = mixed(paint(corners[0]), paint(corners[1]), right)
    return mixed(top, mixed(paint(corners[2]), paint(corners[3]), right), down)


TIE = 1e-12  # of nearness: less than this apart, rounding could decide which of two is the nearer

Planes = tuple[Point, Point, Point]  # nearness, and u and v times it


@inlined
def add_quad(canvas: Canvas, quad: Quad) -> None:
    """Have it drawn, by the next `draw_waiting` at the latest."""
    waiting = canvas.waiting[canvas.waiting_count]
    copy_values(waiting.quad, quad)
    note_outline(canvas.figures, canvas.waiting_count, quad)
    waiting.label, canvas.waiting_count = canvas.label, canvas.waiting_count + 1
    if canvas.waiting_count == LANES:
        draw_waiting(canvas)


@kernel
def draw_waiting(canvas: Canvas) -> None:
    """Draw as much of each as is not behind something that has been drawn already."""
    lanes, canvas.waiting_count = project(canvas) & (1 << canvas.waiting_count) - 1, 0
    while lanes:
        _fill(canvas, trailing_zeros(lanes))
        lanes &= lanes - 1


@inlined
def _fill(canvas: Canvas, lane: int) -> None:
    figures, spans = canvas.figures, _list_spans(canvas, lane)
    if not spans:
        return
    near, along = _plane(figures, NEAR + lane), _plane(figures, ALONG + lane)
    planes = near, along, _plane(figures, DOWN + lane)
    blur = figures[BLUR + lane], figures[BLUR + LANES + lane]
    brush = brush_for(canvas, canvas.waiting[lane], blur)
    for number in range(spans):
        _fill_span(canvas, brush, planes, canvas.span_rows[number] + 0)


@inlined
def _plane(figures: Rows[float], at: int) -> Point:
    return Point(figures[at], figures[at + LANES], figures[at + 2 * LANES])


@inlined
def _list_spans(canvas: Canvas, lane: int) -> int:
    """Find the first and last column of each row, list the rows that have any, and count them."""
    figures, count = canvas.figures, 0
    first, last = int(figures[ROWS + lane]), int(figures[ROWS + LANES + lane])
    for top in range(first, last + 1, LANES):
        rows, low, high = ramp(top), floats(0), floats(canvas.width - 1)
        for edge in range(4):
            at = EDGES + edge * EDGE + lane
            low = most(low, rows * figures[at + LANES] + figures[at])
            high = least(high, rows * figures[at + 3 * LANES] + figures[at + 2 * LANES])
        low, high = ceiling(low), floor(high)
        filled = (low <= high) & (rows <= last)
        save(canvas.lefts, top, where(filled, whole(low), 0))
        save(canvas.rights, top, where(filled, whole(high), 0))
        for step in range(LANES):
            canvas.span_rows[count] = top + step
            count += bits_of(filled) >> step & 1
    return count


@lanewise
def _fill_span(canvas: Canvas, brush: Brush, planes: Planes, row: int) -> None:
    (near, along, down), colours, nearness = planes, canvas.colours, canvas.nearness
    left, length = canvas.lefts[row] + 0, canvas.rights[row] - canvas.lefts[row] + 1
    w, sw, tw = _at(near, left, row), _at(along, left, row), _at(down, left, row)
    start, steps = row * canvas.width + left, ramp(0)
    for at in range(start, start + length, LANES):
        ws, drawn = steps * near.x + w, load(nearness, at)
        if bits_of(magnitude(ws - drawn) < TIE):
            ws = _running_sums(w, near.x, at - start)
        seen = (steps < length) & (ws > drawn)
        if bits_of(seen):
            depth = 1 / ws
            s, t = whole((steps * along.x + sw) * depth), whole((steps * down.x + tw) * depth)
            colour, opacity = shade(brush, depth, s, t)
            solid = opacity >= 0xFF
            colour = mixed(channels(load(colours, at)), colour, where(solid, WHOLE, opacity))
            put(colours, at, pixels(colour), seen)
            put(nearness, at, ws, seen & solid)
        steps = steps + LANES


@lanewise
def _running_sums(first: float, step: float, skipped: int) -> Lanes:
    """Nearness to its last bit, which decides between faces that coincide.

    Stored policies have learned from frames in which it is rounded at every pixel.
    """
    sums = floats(first)
    for count in range(1, skipped + LANES):
        sums = where(ramp(skipped) >= count, sums + step, sums)
    return sums


@inlined
def _at(plane: Point, column: int, row: int) -> float:
    return plane.x * column + (plane.y * row + plane.z)
