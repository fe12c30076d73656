"""Frustum and back-face culling. The tests are conservative: they err towards drawing."""

import numpy as np

from oresund.game.geometry import Point
from oresund.kernels import Int16, Rows, inlined, kernel
from oresund.render import simd
from oresund.render.simd import LANES, Lanes, Points, bitmask, lanewise, load_points, splat_point
from oresund.render.state import SLOT_MASK, TWO_SIDED, Canvas, Mesh
from oresund.render.vectors import cross, geometry_of, moved, point_of, scaled

SCALE = 32  # units a block. Bounds are 16-bit, as culling is limited by memory
MARGIN = 3.0  # units: more than rounding, and than a quad's overlap with the next
# For each LANES slots, `Mesh.bounds` has the x, y and z of these, each for all the slots together.
MIDDLE, HALF_SIZE, NORMAL = (3 * LANES * number for number in range(3))
BOUNDS = 9  # numbers for each slot

Sides = tuple[Point, Point, Point, Point]  # the frustum's side planes, as inward normals


@inlined
def store_bounds(mesh: Mesh, slot: int) -> None:
    """Store a quad's bounding box, and its normal if it is one-sided and axis-aligned."""
    quad, at = mesh.quads[slot], slot // LANES * LANES * BOUNDS + slot % LANES
    corner, u, v = geometry_of(quad)
    size = Point(abs(u.x) + abs(v.x), abs(u.y) + abs(v.y), abs(u.z) + abs(v.z))
    x, y, z = cross(u, v)
    is_plain = (x != 0) + (y != 0) + (z != 0) == 1 and not quad.flags & TWO_SIDED
    _store(mesh.bounds, at + MIDDLE, scaled(moved(moved(corner, u, 0.5), v, 0.5), SCALE))
    _store(mesh.bounds, at + HALF_SIZE, moved(Point(MARGIN, MARGIN, MARGIN), size, SCALE / 2))
    _store(mesh.bounds, at + NORMAL, scaled(Point(np.sign(x), np.sign(y), np.sign(z)), is_plain))


@inlined
def _store(bounds: Rows[Int16], at: int, point: Point) -> None:
    x, y, z = point
    bounds[at], bounds[at + LANES], bounds[at + 2 * LANES] = int(x), int(y), int(z)


@kernel
def find_visible(canvas: Canvas, mesh: Mesh) -> tuple[int, int]:
    """List the slots to draw in `canvas.visible`. Return the solid count and the total."""
    sides, eye = _sides_of(canvas), point_of(canvas.eye)
    bounds, in_view = mesh.bounds, canvas.in_view
    for block in range((mesh.slots_used + LANES - 1) // LANES):
        at = block * LANES * BOUNDS
        middle = simd.moved(load_points(bounds, at + MIDDLE), splat_point(eye), -SCALE)
        facing = simd.dot(load_points(bounds, at + NORMAL), middle) > -MARGIN
        inside = _is_inside(sides, middle, load_points(bounds, at + HALF_SIZE))
        in_view[block] = bitmask(facing & inside)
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
def sphere_in_view(canvas: Canvas, middle: Point, radius: float) -> bool:
    """Whether any of a sphere might be in view."""
    offset, half = moved(middle, point_of(canvas.eye), -1), radius + MARGIN / SCALE
    return (
        bitmask(
            _is_inside(_sides_of(canvas), splat_point(offset), splat_point(Point(half, half, half)))
        )
        != 0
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
    reach = simd.dot(half, Point(abs(inward.x), abs(inward.y), abs(inward.z)))
    return simd.dot(middle, inward) + reach >= 0
