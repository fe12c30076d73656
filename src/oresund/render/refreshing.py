"""Bringing a mesh up to date with a world, at a cost that follows how much they differ."""

from oresund.game.block_facts import AIR, GLOWING, LIGHTPROOF, LIQUID, MURKY, OPAQUE, SHADE
from oresund.game.blocks import BRICK, LAST, block_at, brick_key, traits_of
from oresund.game.geometry import Cell
from oresund.game.power import SIDES
from oresund.game.state import World
from oresund.kernels import Rows, inlined, kernel
from oresund.kernels.hashing import slot_of
from oresund.kernels.intrinsics import claim
from oresund.render.cells import index_of, is_inner, spoil, spoil_around
from oresund.render.filing import drop_stale, file_new
from oresund.render.lighting import light_up
from oresund.render.meshing import make_quads
from oresund.render.state import Art, Bench, Duty, Mesh
from oresund.render.survey import stamp_of
from oresund.sim.state import Episode

OPTICAL = GLOWING | SHADE | MURKY | LIGHTPROOF  # the traits that light depends on


@kernel
def refresh_meshes(
    bench: Bench, taken: Rows[int], episodes: Rows[Episode], duties: Rows[Duty]
) -> None:
    """The threads share the count of worlds `taken`. A duty stays due if its mesh needs room."""
    index = claim(taken, 0, 1)
    while index < len(episodes):
        duty = duties[index]
        if duty.due:
            duty.due = not _refresh(bench, episodes[index].world, duty.mesh)
        index = claim(taken, 0, 1)


@inlined
def _refresh(bench: Bench, world: World, mesh: Mesh) -> bool:
    stale = bench.stale
    for line in range(mesh.height * (mesh.depth + mesh.width)):
        stale[line] = mesh.blank
    bench.relight = mesh.blank
    _copy_changed_bricks(bench, world, mesh)
    if bench.relight:
        light_up(bench, mesh)
    drop_stale(bench, mesh)
    kept = mesh.quad_count
    make_quads(bench, mesh)
    mesh.blank = mesh.quad_count > len(mesh.quads)
    if not mesh.blank:
        file_new(bench, mesh, kept)
    return not mesh.blank


@inlined
def _copy_changed_bricks(bench: Bench, world: World, mesh: Mesh) -> None:
    number = 0
    for y in range(max(mesh.y & ~LAST, 0), mesh.y + mesh.height, BRICK):
        for z in range(mesh.z & ~LAST, mesh.z + mesh.depth, BRICK):
            for x in range(mesh.x & ~LAST, mesh.x + mesh.width, BRICK):
                stamp = stamp_of(world, slot_of(world.change_index, brick_key(x, y, z)))
                if mesh.blank or stamp != mesh.stamps[number]:
                    _copy_brick(bench, world, mesh, (x - mesh.x, y - mesh.y, z - mesh.z))
                mesh.stamps[number] = stamp
                number += 1


@kernel
def _copy_brick(bench: Bench, world: World, mesh: Mesh, corner: Cell) -> None:
    """As much of it as is in the mesh, and not above its ceiling."""
    (x0, y0, z0), states = corner, mesh.states
    for y in range(max(y0, 0), min(y0 + BRICK, mesh.height, mesh.ceiling + 1 - mesh.y)):
        for z in range(max(z0, 0), min(z0 + BRICK, mesh.depth)):
            for x in range(max(x0, 0), min(x0 + BRICK, mesh.width)):
                at = index_of(mesh, (x, y, z))
                old, states[at] = states[at], block_at(world, mesh.x + x, mesh.y + y, mesh.z + z)
                if states[at] != old and not mesh.blank:
                    _note_change(bench, mesh, (x, y, z), old)


@kernel
def _note_change(bench: Bench, mesh: Mesh, cell: Cell, old: int) -> None:
    art, new = bench.art, mesh.states[index_of(mesh, cell)]
    bench.relight |= (traits_of(old) ^ traits_of(new)) & OPTICAL != 0
    if _bearing_of(art, old) != _bearing_of(art, new):
        spoil_around(bench, mesh, cell)
        return
    spoil(bench, mesh, cell, False)
    if art.cubes[old] or art.cubes[new]:
        spoil(bench, mesh, cell, True)
    for dx, dy, dz in SIDES:  # a model may join it, or take its shape from it
        other = cell[0] + dx, cell[1] + dy, cell[2] + dz
        state = mesh.states[index_of(mesh, other)] if is_inner(mesh, other) else AIR
        if state != AIR and not art.cubes[state]:
            spoil(bench, mesh, other, False)


@inlined
def _bearing_of(art: Art, state: int) -> tuple[int, int]:
    """All about a block that the cubes near it depend on. Clear cubes hide their own kind."""
    traits = traits_of(state) & (OPAQUE | LIQUID | LIGHTPROOF)
    return traits, state if art.cubes[state] and not traits & OPAQUE else AIR
