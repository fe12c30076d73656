"""From the blocks in a box of a world to the quads that can be seen."""

from numba.cpython.unsafe.numbers import trailing_zeros

from oresund.game.block_facts import DOOR_TOP, JOINING, LIGHTPROOF, LIQUID, OPAQUE, SOURCE
from oresund.game.blocks import traits_of
from oresund.game.geometry import Cell
from oresund.game.power import DOWN, DUST, SIDES, UP
from oresund.kernels import inlined, kernel
from oresund.kernels.intrinsics import copy_values
from oresund.render.cells import MODEL, index_of, rank_of
from oresund.render.colours import WHITE, dimmed
from oresund.render.corners import corner_lights, pairs_at
from oresund.render.filing import new_quad
from oresund.render.lighting import light_in, shade_of
from oresund.render.state import GLOWS, NO_SIDE, Art, Bench, Facet, Mesh, Quad
from oresund.render.vectors import light_evenly

GLOW = WHITE, WHITE, WHITE, WHITE
LIQUID_DROP = 0.125  # blocks from the top of a cell to a liquid's surface


@kernel
def make_quads(bench: Bench, mesh: Mesh) -> None:
    """Those that are stale, in order of rank; and for a blank mesh, the ground's."""
    stale, parts, width = bench.stale, mesh.parts, mesh.width
    for y in range(mesh.height - 2, 0, -1):
        for z in range(1, mesh.depth - 1):
            rank, row = rank_of(mesh, (0, y, z)), index_of(mesh, (0, y, z))
            for x in range(1, width - 1 if stale[rank] else 0):
                if stale[rank + x] & parts[row + x]:
                    _add_block(mesh, bench.art, (x, y, z), stale[rank + x] & parts[row + x])
    for number in range(len(mesh.ground) if mesh.blank else 0):
        copy_values(new_quad(mesh, (0, 0, 0), MODEL), mesh.ground[number])


@inlined
def _add_block(mesh: Mesh, art: Art, cell: Cell, parts: int) -> None:
    if parts & MODEL:
        _add_model(mesh, art, cell)
        return
    first = art.block_starts[mesh.states[index_of(mesh, cell)]]
    while parts:
        _add_run(mesh, art.facets[first + trailing_zeros(parts)], cell)
        parts &= parts - 1


@inlined
def _add_run(mesh: Mesh, facet: Facet, cell: Cell) -> None:
    """If a line of like faces starts here."""
    at, along = index_of(mesh, cell), index_of(mesh, (int(facet.quad.ux), 0, int(facet.quad.uz)))
    state, length = mesh.states[at], 1
    if not _has_face(mesh, at - along, state, facet.side):
        while _has_face(mesh, at + length * along, state, facet.side):
            length += 1
        _add_stretches(mesh, facet, cell, length)


@inlined
def _has_face(mesh: Mesh, cell: int, state: int, side: int) -> bool:
    return mesh.states[cell] == state and mesh.parts[cell] >> side & 1 == 1


@kernel
def _add_stretches(mesh: Mesh, facet: Facet, cell: Cell, length: int) -> None:
    """A quad for each stretch of a run in which the light does not change."""
    (x, y, z), face, outward = cell, facet.quad, index_of(mesh, SIDES[facet.side])
    dx, dz, before, drop_before = int(face.ux), int(face.uz), (-1, -1, -1, -1), 0.0
    along, down = index_of(mesh, (dx, 0, dz)), index_of(mesh, (0, int(face.vy), int(face.vz)))
    quad, shade, front = face, shade_of(face), index_of(mesh, cell) + outward
    left, middle = pairs_at(mesh, front - along, down), pairs_at(mesh, front, down)
    for step in range(length):
        right, drop = pairs_at(mesh, front + along, down), _drop(mesh, front - outward)
        around = left, middle, right
        lights = GLOW if face.flags & GLOWS else corner_lights(mesh, front, around, shade)
        if lights == before and drop == drop_before:  # a face's right corners are the next's left
            quad.ux, quad.uz, quad.ds = quad.ux + dx, quad.uz + dz, quad.ds + face.ds
        else:
            quad = new_quad(mesh, cell, 1 << facet.side)
            _place(quad, facet, (x + step * dx, y, z + step * dz))
            quad.top_left, quad.top_right, quad.bottom_left, quad.bottom_right = lights
            quad.y -= drop * (facet.side != DOWN)
            quad.vy += drop * (facet.side < UP)
        front, left, middle, before, drop_before = front + along, middle, right, lights, drop


@inlined
def _place(quad: Quad, facet: Facet, cell: Cell) -> None:
    copy_values(quad, facet.quad)
    quad.x, quad.y, quad.z = quad.x + cell[0], quad.y + cell[1], quad.z + cell[2]


@inlined
def drop_of(traits: int, above: int) -> float:
    """How far a block's top is below that of its cell, given the traits of the one above too."""
    return LIQUID_DROP if traits & LIQUID and not above & (LIQUID | OPAQUE) else 0.0


@inlined
def _drop(mesh: Mesh, cell: int) -> float:
    above = mesh.states[cell + index_of(mesh, SIDES[UP])]
    return drop_of(traits_of(mesh.states[cell]), traits_of(above))


@kernel
def _add_model(mesh: Mesh, art: Art, cell: Cell) -> None:
    at = index_of(mesh, cell)
    state, traits = mesh.states[at], traits_of(mesh.states[at])
    if traits & DOOR_TOP:
        state = mesh.states[at + index_of(mesh, SIDES[DOWN])]
    light = light_in(mesh, at + index_of(mesh, SIDES[UP]) if traits & LIGHTPROOF else at)
    for number in range(art.block_starts[state], art.block_ends[state]):
        facet = art.facets[number]
        if facet.arm != NO_SIDE and not _joins(mesh, at, facet.arm):
            continue
        if facet.flush and traits_of(mesh.states[at + index_of(mesh, SIDES[facet.side])]) & OPAQUE:
            continue
        quad = new_quad(mesh, cell, MODEL)
        _place(quad, facet, cell)
        light_evenly(quad, WHITE if quad.flags & GLOWS else dimmed(light, shade_of(quad)))


@inlined
def _joins(mesh: Mesh, cell: int, side: int) -> bool:
    own, other = mesh.states[cell], mesh.states[cell + index_of(mesh, SIDES[side])]
    wanted = SOURCE if own >> 4 == DUST else OPAQUE | traits_of(own) & JOINING
    return traits_of(other) & wanted != 0
