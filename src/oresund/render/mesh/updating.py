"""Incremental mesh updates, at a cost in proportion to what has changed in the world."""

from oresund.game.data.blocks import LIGHTPROOF, LIQUID, OPAQUE
from oresund.game.geometry import SIDES, Cell
from oresund.game.state import World
from oresund.game.world.storage import BRICK, LAST, block_at, brick_key, flags_of
from oresund.kernels import Rows, inlined, kernel
from oresund.kernels.hashing import slot_of
from oresund.kernels.intrinsics import atomic_add
from oresund.render.mesh.bounds import brick_hash
from oresund.render.mesh.building import drop_stale, insert_new, make_quads
from oresund.render.mesh.cells import (
    EVERY_PART,
    MODEL,
    index_of,
    invalidate,
    invalidate_around,
    is_inner,
    parts_of,
)
from oresund.render.mesh.light import update_light
from oresund.render.state import Atlas, Mesh, MeshJob, MeshScratch
from oresund.sim.state import Episode

ALL_FLAGS = -1  # every bit


@kernel
def refresh_meshes(
    scratch: MeshScratch, next_world: Rows[int], episodes: Rows[Episode], jobs: Rows[MeshJob]
) -> None:
    """Run mesh jobs. Threads share the counter `next_world`. A job stays pending on overflow."""
    index = atomic_add(next_world, 0, 1)
    while index < len(episodes):
        job = jobs[index]
        if job.pending:
            job.pending = not _refresh(scratch, episodes[index].world, job.mesh)
        index = atomic_add(next_world, 0, 1)


@inlined
def _refresh(scratch: MeshScratch, world: World, mesh: Mesh) -> bool:
    stale, parts = scratch.stale, EVERY_PART * mesh.blank
    for rank in range(len(mesh.states)):
        stale[rank] = parts
    scratch.changed_flags = ALL_FLAGS if mesh.blank else 0
    _copy_changed_bricks(scratch, world, mesh)
    if mesh.blank:
        _find_parts(mesh, scratch.atlas)
    update_light(scratch, mesh)
    drop_stale(scratch, mesh)
    kept = mesh.quad_count
    make_quads(scratch, mesh)
    mesh.blank = mesh.quad_count > len(mesh.quads)
    if not mesh.blank:
        insert_new(scratch, mesh, kept)
    return not mesh.blank


@inlined
def _copy_changed_bricks(scratch: MeshScratch, world: World, mesh: Mesh) -> None:
    number = 0
    for y in range(max(mesh.y & ~LAST, 0), mesh.y + mesh.height, BRICK):
        for z in range(mesh.z & ~LAST, mesh.z + mesh.depth, BRICK):
            for x in range(mesh.x & ~LAST, mesh.x + mesh.width, BRICK):
                digest = brick_hash(world, slot_of(world.change_index, brick_key(x, y, z)))
                if mesh.blank or digest != mesh.brick_hashes[number]:
                    _copy_brick(scratch, world, mesh, (x, y, z))
                mesh.brick_hashes[number] = digest
                number += 1


@kernel
def _copy_brick(scratch: MeshScratch, world: World, mesh: Mesh, corner: Cell) -> None:
    """Copy the part of a brick that is inside the mesh and not above its ceiling."""
    (x0, y0, z0), states, blank = corner, mesh.states, mesh.blank
    for y in range(max(y0, mesh.y), min(y0 + BRICK, mesh.y + mesh.height, mesh.ceiling + 1)):
        for z in range(max(z0, mesh.z), min(z0 + BRICK, mesh.z + mesh.depth)):
            row = index_of(mesh, (-mesh.x, y - mesh.y, z - mesh.z))
            for x in range(max(x0, mesh.x), min(x0 + BRICK, mesh.x + mesh.width)):
                old, new = states[row + x], block_at(world, x, y, z)
                if new != old:
                    states[row + x] = new
                    if not blank:
                        _on_block_change(scratch, mesh, (x - mesh.x, y - mesh.y, z - mesh.z), old)


@kernel
def _on_block_change(scratch: MeshScratch, mesh: Mesh, cell: Cell, old: int) -> None:
    (x, y, z), at = cell, index_of(mesh, cell)
    changed_flags = flags_of(old) ^ flags_of(mesh.states[at])
    scratch.changed_flags |= changed_flags
    _update_parts(scratch, mesh, cell, EVERY_PART)
    for dx, dy, dz in SIDES:  # a model may join it, or take its shape from it
        _update_parts(scratch, mesh, (x + dx, y + dy, z + dz), MODEL)
    if changed_flags & (LIGHTPROOF | OPAQUE | LIQUID):  # ambient occlusion, and liquid level below
        invalidate_around(scratch, mesh, cell, 1)


@kernel
def _update_parts(scratch: MeshScratch, mesh: Mesh, cell: Cell, regardless: int) -> None:
    """Invalidate a cell's parts that appear or vanish, and its visible ones in `regardless`."""
    if is_inner(mesh, cell):
        at = index_of(mesh, cell)
        old, new = mesh.parts[at], parts_of(mesh, scratch.atlas, at)
        mesh.parts[at] = new
        invalidate(scratch, mesh, cell, old ^ new | new & regardless)


@inlined
def _find_parts(mesh: Mesh, atlas: Atlas) -> None:
    for y in range(1, mesh.height - 1):
        for z in range(1, mesh.depth - 1):
            row = index_of(mesh, (0, y, z))
            for at in range(row + 1, row + mesh.width - 1):
                mesh.parts[at] = parts_of(mesh, atlas, at)
