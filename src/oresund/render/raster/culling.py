"""Cheap tests that spare drawing what cannot be seen. They err towards drawing."""

import numpy as np

from oresund.game.geometry import Point
from oresund.kernels import Int16, Rows, inlined, kernel
from oresund.render import simd as wide
from oresund.render.simd import LANES, Lanes, Points, bits_of, lanewise, load_points, spread
from oresund.render.state import SLOT_MASK, TWO_SIDED, Canvas, Mesh
from oresund.render.vectors import cross, moved, outline_of, point_of, scaled

GRAIN = 32  # units of the bounds to a block. They are small numbers, as memory is what limits this
MARGIN = 3.0  # units: more than rounding, and than a quad's overlap with the next
# For each LANES slots, `Mesh.bounds` has the x, y and z of these, each for all the slots together.
MIDDLE, HALF_SIZE, NORMAL = (3 * LANES * number for number in range(3))
BOUNDS = 9  # numbers for each slot

Sides = tuple[Point, Point, Point, Point]  # of the pyramid that is in view, as inward normals


@inlined
def note_bounds(mesh: Mesh, slot: int) -> None:
    """Keep the box round a quad; and the way that it faces, if that is one way along an axis."""
    quad, at = mesh.quads[slot], slot // LANES * LANES * BOUNDS + slot % LANES
    corner, u, v = outline_of(quad)
    size, (x, y, z) = (
        Point(abs(u.x) + abs(v.x), abs(u.y) + abs(v.y), abs(u.z) + abs(v.z)),
        cross(u, v),
    )
    is_plain = (x != 0) + (y != 0) + (z != 0) == 1 and not quad.flags & TWO_SIDED
    _keep(mesh.bounds, at + MIDDLE, scaled(moved(moved(corner, u, 0.5), v, 0.5), GRAIN))
    _keep(mesh.bounds, at + HALF_SIZE, moved(Point(MARGIN, MARGIN, MARGIN), size, GRAIN / 2))
    _keep(mesh.bounds, at + NORMAL, scaled(Point(np.sign(x), np.sign(y), np.sign(z)), is_plain))


@inlined
def _keep(bounds: Rows[Int16], at: int, point: Point) -> None:
    x, y, z = point
    bounds[at], bounds[at + LANES], bounds[at + 2 * LANES] = int(x), int(y), int(z)


@kernel
def find_visible(canvas: Canvas, mesh: Mesh) -> tuple[int, int]:
    """List in `canvas.visible` the slots to draw. Give how many are solid, and how many in all."""
    sides, eye, bounds, in_view = (
        _sides_of(canvas),
        point_of(canvas.eye),
        mesh.bounds,
        canvas.in_view,
    )
    for block in range((mesh.slots_used + LANES - 1) // LANES):
        at = block * LANES * BOUNDS
        middle = wide.moved(load_points(bounds, at + MIDDLE), spread(eye), -GRAIN)
        facing = wide.dot(load_points(bounds, at + NORMAL), middle) > -MARGIN
        inside = _is_inside(sides, middle, load_points(bounds, at + HALF_SIZE))
        in_view[block] = bits_of(facing & inside)
    solid = _list_visible(canvas, mesh, 0, mesh.solid_count, 0)
    return solid, _list_visible(canvas, mesh, mesh.solid_count, mesh.quad_count, solid)


@inlined
def _list_visible(canvas: Canvas, mesh: Mesh, first: int, end: int, count: int) -> int:
    order, in_view, visible = mesh.order, canvas.in_view, canvas.visible
    for at in range(first, end):
        visible[count] = slot = order[at] & SLOT_MASK
        count += in_view[slot // LANES] >> slot % LANES & 1
    return count


@kernel
def may_show(canvas: Canvas, middle: Point, radius: float) -> bool:
    """Whether any of a ball might be in view."""
    offset, half = moved(middle, point_of(canvas.eye), -1), radius + MARGIN / GRAIN
    return (
        bits_of(_is_inside(_sides_of(canvas), spread(offset), spread(Point(half, half, half)))) != 0
    )


@inlined
def _sides_of(canvas: Canvas) -> Sides:
    left, top, ahead = point_of(canvas.across), point_of(canvas.down), point_of(canvas.ahead)
    right = moved(scaled(ahead, canvas.width - 1), left, -1)
    return left, right, top, moved(scaled(ahead, canvas.height - 1), top, -1)


@lanewise
def _is_inside(sides: Sides, middle: Points, half: Points) -> Lanes:
    """Whether some of a box, relative to the eye, is inside each side."""
    across = _is_within(sides[0], middle, half) & _is_within(sides[1], middle, half)
    return across & _is_within(sides[2], middle, half) & _is_within(sides[3], middle, half)


@lanewise
def _is_within(inward: Point, middle: Points, half: Points) -> Lanes:
    reach = wide.dot(half, Point(abs(inward.x), abs(inward.y), abs(inward.z)))
    return wide.dot(middle, inward) + reach >= 0
