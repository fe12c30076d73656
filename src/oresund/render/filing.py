"""Keeping a mesh's quads in the order that they are drawn in, as some are dropped and others made.

A quad never leaves its slot. `Mesh.order` has an entry for each slot, those in use first and
sorted. From the top bits down, an entry holds the quad's group, the rank of the cell that made it,
the part of that cell, and its slot.
"""

from oresund.game.geometry import Cell
from oresund.kernels import Rows, inlined, kernel
from oresund.kernels.intrinsics import prefetch
from oresund.render.cells import EVERY_PART, PART_BITS, rank_of
from oresund.render.colours import WHOLE, dimmed
from oresund.render.culling import note_bounds
from oresund.render.state import BLENDED, SLOT_BITS, SLOT_MASK, Bench, Mesh, Quad

RANK_BITS = 26
RANK_SHIFT = SLOT_BITS + PART_BITS
GROUP_SHIFT = RANK_SHIFT + RANK_BITS
FACINGS = 9  # ways for u to run, by the signs of its z and x
FIRST_BLENDED, GROUPS = 2 * FACINGS, 4 * FACINGS


@inlined
def new_quad(mesh: Mesh, cell: Cell, part: int) -> Quad:
    """A free slot. If there is none, the count still rises, to say how much room is needed."""
    at = min(mesh.quad_count, len(mesh.order) - 1)
    slot = mesh.order[at] & SLOT_MASK
    mesh.order[at] = rank_of(mesh, cell) << RANK_SHIFT | part << SLOT_BITS | slot
    mesh.quad_count += 1
    return mesh.quads[slot]


@kernel
def drop_stale(bench: Bench, mesh: Mesh) -> None:
    """Free the slots of stale quads, which new ones will soon take."""
    order, stale, kept = mesh.order, bench.stale, 0
    for at in range(mesh.quad_count):
        entry = order[at]
        if not stale[entry >> RANK_SHIFT & (1 << RANK_BITS) - 1] & entry >> SLOT_BITS & EVERY_PART:
            order[at], order[kept] = order[kept], entry
            kept += 1
        else:
            prefetch(mesh.quads, entry & SLOT_MASK, 1)
    mesh.quad_count = kept


@kernel
def file_new(bench: Bench, mesh: Mesh, kept: int) -> None:
    """Finish the quads after the first `kept`, which are in order of rank, and sort them in."""
    order = mesh.order
    for at in range(kept, mesh.quad_count):
        slot = order[at] & SLOT_MASK
        if mesh.cutaway:
            _darken_cut(mesh, mesh.quads[slot])
        note_bounds(mesh, slot)
        order[at] |= _group_of(mesh.quads[slot]) << GROUP_SHIFT
    _sort_by_group(bench, order, kept, mesh.quad_count)
    _merge(order, kept, bench.entries, mesh.quad_count - kept)
    solid = 0
    for at in range(mesh.quad_count):
        solid += order[at] >> GROUP_SHIFT < FIRST_BLENDED
    mesh.solid_count, mesh.slots_used = solid, max(mesh.slots_used, mesh.quad_count)


@inlined
def _darken_cut(mesh: Mesh, quad: Quad) -> None:
    """So that a wall is not taken for a floor of the same stone."""
    if quad.y == mesh.ceiling + 1 - mesh.y and quad.vy == 0 and not quad.flags & BLENDED:
        quad.top_left = dimmed(quad.top_left, WHOLE // 2)
        quad.top_right = dimmed(quad.top_right, WHOLE // 2)
        quad.bottom_left = dimmed(quad.bottom_left, WHOLE // 2)
        quad.bottom_right = dimmed(quad.bottom_right, WHOLE // 2)


@inlined
def _group_of(quad: Quad) -> int:
    """The blended last; walls before the floors that they hide; and then by facing."""
    facing = 3 * ((quad.uz > 0) + (quad.uz >= 0)) + (quad.ux > 0) + (quad.ux >= 0)
    return FIRST_BLENDED * (quad.flags & BLENDED != 0) + FACINGS * (quad.vy == 0) + facing


@inlined
def _sort_by_group(bench: Bench, order: Rows[int], first: int, end: int) -> None:
    """A counting sort into `bench.entries`, which keeps the order within each group."""
    starts = bench.group_starts
    for group in range(GROUPS + 1):
        starts[group] = 0
    for at in range(first, end):
        starts[(order[at] >> GROUP_SHIFT) + 1] += 1
    for group in range(GROUPS):
        starts[group + 1] += starts[group]
    for at in range(first, end):
        group = order[at] >> GROUP_SHIFT
        bench.entries[starts[group]] = order[at]
        starts[group] += 1


@inlined
def _merge(order: Rows[int], kept: int, new: Rows[int], count: int) -> None:
    """From the end, so that nothing is overwritten before it has moved."""
    for left in range(count, 0, -1):
        entry = new[left - 1]
        while kept and order[kept - 1] > entry:
            kept -= 1
            order[kept + left] = order[kept]
        order[kept + left - 1] = entry
