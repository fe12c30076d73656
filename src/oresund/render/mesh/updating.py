"""Bringing a mesh up to date with a world, at a cost that follows how much they differ."""

from oresund.game.data.blocks import LIGHTPROOF, LIQUID, OPAQUE
from oresund.game.geometry import SIDES, Cell
from oresund.game.state import World
from oresund.game.world.storage import BRICK, LAST, block_at, brick_key, flags_of
from oresund.kernels import Rows, inlined, kernel
from oresund.kernels.hashing import slot_of
from oresund.kernels.intrinsics import atomic_add
from oresund.render.mesh.bounds import stamp_of
from oresund.render.mesh.building import drop_stale, file_new, make_quads
from oresund.render.mesh.cells import (
    EVERY_PART,
    MODEL,
    index_of,
    is_inner,
    parts_of,
    spoil,
    spoil_around,
)
from oresund.render.mesh.light import light_up
from oresund.render.state import Atlas, Mesh, MeshJob, MeshScratch
from oresund.sim.state import Episode

ANY_FLAG = -1  # every bit


@kernel
def refresh_meshes(
    bench: MeshScratch, taken: Rows[int], episodes: Rows[Episode], duties: Rows[MeshJob]
) -> None:
    """The threads share the count of worlds `taken`. A duty stays due if its mesh needs room."""
    index = atomic_add(taken, 0, 1)
    while index < len(episodes):
        duty = duties[index]
        if duty.due:
            duty.due = not _refresh(bench, episodes[index].world, duty.mesh)
        index = atomic_add(taken, 0, 1)


@inlined
def _refresh(bench: MeshScratch, world: World, mesh: Mesh) -> bool:
    stale, parts = bench.stale, EVERY_PART * mesh.blank
    for rank in range(len(mesh.states)):
        stale[rank] = parts
    bench.differences = ANY_FLAG if mesh.blank else 0
    _copy_changed_bricks(bench, world, mesh)
    if mesh.blank:
        _find_parts(mesh, bench.atlas)
    light_up(bench, mesh)
    drop_stale(bench, mesh)
    kept = mesh.quad_count
    make_quads(bench, mesh)
    mesh.blank = mesh.quad_count > len(mesh.quads)
    if not mesh.blank:
        file_new(bench, mesh, kept)
    return not mesh.blank


@inlined
def _copy_changed_bricks(bench: MeshScratch, world: World, mesh: Mesh) -> None:
    number = 0
    for y in range(max(mesh.y & ~LAST, 0), mesh.y + mesh.height, BRICK):
        for z in range(mesh.z & ~LAST, mesh.z + mesh.depth, BRICK):
            for x in range(mesh.x & ~LAST, mesh.x + mesh.width, BRICK):
                stamp = stamp_of(world, slot_of(world.change_index, brick_key(x, y, z)))
                if mesh.blank or stamp != mesh.stamps[number]:
                    _copy_brick(bench, world, mesh, (x, y, z))
                mesh.stamps[number] = stamp
                number += 1


@kernel
def _copy_brick(bench: MeshScratch, world: World, mesh: Mesh, corner: Cell) -> None:
    """As much of it as is in the mesh, and not above its ceiling."""
    (x0, y0, z0), states, blank = corner, mesh.states, mesh.blank
    for y in range(max(y0, mesh.y), min(y0 + BRICK, mesh.y + mesh.height, mesh.ceiling + 1)):
        for z in range(max(z0, mesh.z), min(z0 + BRICK, mesh.z + mesh.depth)):
            row = index_of(mesh, (-mesh.x, y - mesh.y, z - mesh.z))
            for x in range(max(x0, mesh.x), min(x0 + BRICK, mesh.x + mesh.width)):
                old, new = states[row + x], block_at(world, x, y, z)
                if new != old:
                    states[row + x] = new
                    if not blank:
                        _note_change(bench, mesh, (x - mesh.x, y - mesh.y, z - mesh.z), old)


@kernel
def _note_change(bench: MeshScratch, mesh: Mesh, cell: Cell, old: int) -> None:
    (x, y, z), at = cell, index_of(mesh, cell)
    differences = flags_of(old) ^ flags_of(mesh.states[at])
    bench.differences |= differences
    _review(bench, mesh, cell, EVERY_PART)
    for dx, dy, dz in SIDES:  # a model may join it, or take its shape from it
        _review(bench, mesh, (x + dx, y + dy, z + dz), MODEL)
    if differences & (LIGHTPROOF | OPAQUE | LIQUID):  # creases, and the level of a liquid below
        spoil_around(bench, mesh, cell, 1)


@kernel
def _review(bench: MeshScratch, mesh: Mesh, cell: Cell, regardless: int) -> None:
    """Spoil the parts of a cell that have come or gone, and some others if it has them."""
    if is_inner(mesh, cell):
        at = index_of(mesh, cell)
        old, new = mesh.parts[at], parts_of(mesh, bench.atlas, at)
        mesh.parts[at] = new
        spoil(bench, mesh, cell, old ^ new | new & regardless)


@inlined
def _find_parts(mesh: Mesh, atlas: Atlas) -> None:
    for y in range(1, mesh.height - 1):
        for z in range(1, mesh.depth - 1):
            row = index_of(mesh, (0, y, z))
            for at in range(row + 1, row + mesh.width - 1):
                mesh.parts[at] = parts_of(mesh, atlas, at)
