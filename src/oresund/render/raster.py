"""Drawing quads. They wait until there is one for each lane, and are then drawn in order."""

from numba.cpython.unsafe.numbers import trailing_zeros

from oresund.game.geometry import Point
from oresund.kernels import Rows, inlined, kernel
from oresund.kernels.intrinsics import copy_values
from oresund.render.colours import WHOLE, mixed
from oresund.render.lanes import (
    LANES,
    Lanes,
    bits_of,
    ceiling,
    channels,
    floats,
    floor,
    lanewise,
    least,
    load,
    magnitude,
    most,
    pixels,
    put,
    ramp,
    save,
    where,
    whole,
)
from oresund.render.projection import (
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
from oresund.render.shading import Brush, brush_for, shade
from oresund.render.state import Canvas, Quad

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
