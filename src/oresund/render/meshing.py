"""From the blocks in a box of a world to the quads that can be seen, with smooth light."""

from oresund.game.block_facts import AIR, DOOR_TOP, JOINING, LIGHTPROOF, LIQUID, OPAQUE, SOURCE
from oresund.game.blocks import traits_of
from oresund.game.geometry import Cell
from oresund.game.power import DOWN, DUST, EAST, SIDES, UP, WEST
from oresund.kernels import inlined, kernel
from oresund.kernels.intrinsics import copy_values
from oresund.render.cells import index_of, is_inner, line_of
from oresund.render.colours import WHITE, WHOLE, dimmed
from oresund.render.filing import new_quad
from oresund.render.lighting import light_in, shade_of
from oresund.render.state import GLOWS, NO_SIDE, Art, Bench, Facet, Mesh, Quad
from oresund.render.vectors import light_evenly, outline_of

CORNER_SHADE = 96  # of WHOLE: the light that a solid neighbour adds to a corner
# Of the total light of one to four open cells, the share that is their corner's.
CORNER_SHARES = tuple((n * WHOLE + (4 - n) * CORNER_SHADE) // (4 * n) for n in range(1, 5))
LIQUID_DROP = 0.125  # blocks from the top of a cell to a liquid's surface


@kernel
def make_quads(bench: Bench, mesh: Mesh) -> None:
    """Those of the stale lines, in the order of their cells; and for a blank mesh, the ground's."""
    stale, states = bench.stale, mesh.states
    for y in range(mesh.height - 2, 0, -1):
        has_files = False
        for x in range(mesh.width):
            has_files |= stale[line_of(mesh, (x, y, 0), True)]
        for z in range(1, mesh.depth - 1):
            row = stale[line_of(mesh, (0, y, z), False)]
            for x in range(1, mesh.width - 1 if row or has_files else 0):
                file = stale[line_of(mesh, (x, y, z), True)]
                if (row or file) and states[index_of(mesh, (x, y, z))] != AIR:
                    _add_block(mesh, bench.art, (x, y, z), row, file)
    for number in range(len(mesh.ground) if mesh.blank else 0):
        copy_values(new_quad(mesh, (0, 0, 0), False), mesh.ground[number])


@inlined
def _add_block(mesh: Mesh, art: Art, cell: Cell, row: bool, file: bool) -> None:
    """What it gives to its row, its file or both."""
    at = index_of(mesh, cell)
    state = mesh.states[at]
    if art.cubes[state]:
        for side in range(len(SIDES)):
            if (file if _runs_along_z(side) else row) and _is_exposed(mesh, at, side):
                _add_run(mesh, art.facets[art.block_starts[state] + side], cell)
    elif row:
        _add_model(mesh, art, cell)


@inlined
def _runs_along_z(side: int) -> bool:
    return side in (WEST, EAST)


@inlined
def _is_exposed(mesh: Mesh, cell: int, side: int) -> bool:
    own, other = mesh.states[cell], mesh.states[cell + index_of(mesh, SIDES[side])]
    if traits_of(other) & OPAQUE:
        return False
    return own != other and not traits_of(own) & traits_of(other) & LIQUID


@inlined
def _continues(mesh: Mesh, cell: Cell, state: int, side: int) -> bool:
    at = index_of(mesh, cell)
    return is_inner(mesh, cell) and mesh.states[at] == state and _is_exposed(mesh, at, side)


@inlined
def _place(quad: Quad, facet: Facet, cell: Cell) -> None:
    copy_values(quad, facet.quad)
    quad.x, quad.y, quad.z = quad.x + cell[0], quad.y + cell[1], quad.z + cell[2]


@kernel
def _add_run(mesh: Mesh, facet: Facet, cell: Cell) -> None:
    """If a row of like faces starts here, add it: one quad for each stretch of unchanging light."""
    (x, y, z), face, state = cell, facet.quad, mesh.states[index_of(mesh, cell)]
    dx, dz, before, drop_before = int(face.ux), int(face.uz), (-1, -1, -1, -1), 0.0
    if _continues(mesh, (x - dx, y, z - dz), state, facet.side):
        return
    quad, shade = face, shade_of(face)
    while _continues(mesh, (x, y, z), state, facet.side):
        lights, drop = _corner_lights(mesh, facet, (x, y, z), shade), _drop(mesh, (x, y, z))
        if lights == before and drop == drop_before:  # a face's right corners are the next's left
            quad.ux, quad.uz, quad.ds = quad.ux + dx, quad.uz + dz, quad.ds + face.ds
        else:
            quad = new_quad(mesh, cell, _runs_along_z(facet.side))
            _place(quad, facet, (x, y, z))
            quad.top_left, quad.top_right, quad.bottom_left, quad.bottom_right = lights
            quad.y -= drop * (facet.side != DOWN)
            quad.vy += drop * (facet.side < UP)
        x, z, before, drop_before = x + dx, z + dz, lights, drop


@inlined
def _drop(mesh: Mesh, cell: Cell) -> float:
    at = index_of(mesh, cell)
    here, above = traits_of(mesh.states[at]), traits_of(mesh.states[at + mesh.width * mesh.depth])
    return LIQUID_DROP if here & LIQUID and not above & (LIQUID | OPAQUE) else 0.0


@inlined
def _corner_lights(mesh: Mesh, facet: Facet, cell: Cell, shade: int) -> tuple[int, int, int, int]:
    if facet.quad.flags & GLOWS:
        return WHITE, WHITE, WHITE, WHITE
    _, u, v = outline_of(facet.quad)
    front = index_of(mesh, cell) + index_of(mesh, SIDES[facet.side])
    right = index_of(mesh, (int(u.x), int(u.y), int(u.z)))
    down = index_of(mesh, (int(v.x), int(v.y), int(v.z)))
    return (
        dimmed(_corner_light(mesh, front, -right, -down), shade),
        dimmed(_corner_light(mesh, front, right, -down), shade),
        dimmed(_corner_light(mesh, front, -right, down), shade),
        dimmed(_corner_light(mesh, front, right, down), shade),
    )


@inlined
def _corner_light(mesh: Mesh, front: int, along: int, down: int) -> int:
    """The mean of the four cells before a corner. Solid ones darken it, which shows the creases."""
    total = open_cells = 0
    for cell in (front, front + along, front + down, front + along + down):
        if not traits_of(mesh.states[cell]) & LIGHTPROOF:
            total, open_cells = total + light_in(mesh, cell), open_cells + 1
    if not open_cells:  # behind a slab or a stair, which the game leaves unlit
        return light_in(mesh, min(front + index_of(mesh, SIDES[UP]), len(mesh.states) - 1))
    return dimmed(total, CORNER_SHARES[open_cells - 1])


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
        quad = new_quad(mesh, cell, False)
        _place(quad, facet, cell)
        light_evenly(quad, WHITE if quad.flags & GLOWS else dimmed(light, shade_of(quad)))


@inlined
def _joins(mesh: Mesh, cell: int, side: int) -> bool:
    own, other = mesh.states[cell], mesh.states[cell + index_of(mesh, SIDES[side])]
    wanted = SOURCE if own >> 4 == DUST else OPAQUE | traits_of(own) & JOINING
    return traits_of(other) & wanted != 0
