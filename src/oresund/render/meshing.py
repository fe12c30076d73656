"""From the blocks in a box of a world to the quads that can be seen, with smooth light."""

from oresund.game.block_facts import AIR, DOOR_TOP, JOINING, LIGHTPROOF, LIQUID, OPAQUE, SOURCE
from oresund.game.blocks import BRICK_CELLS, block_at, traits_of
from oresund.game.geometry import Cell, Point
from oresund.game.power import DOWN, DUST, SIDES, UP
from oresund.game.state import World
from oresund.kernels import Rows, inlined, kernel
from oresund.kernels.intrinsics import copy_values
from oresund.render.colours import WHITE, WHOLE, dimmed
from oresund.render.lighting import light_in, light_up, shaded
from oresund.render.state import GLOWS, NO_SIDE, Art, Facet, Mesh, Quad
from oresund.render.vectors import cross, light_evenly, outline_of
from oresund.sim.state import Episode

CORNER_SHADE = 96  # of WHOLE: the light that a solid neighbour adds to a corner
LIQUID_DROP = 0.125  # blocks from the top of a cell to a liquid's surface
MIXER = 0x2545F4914F6CDD1D  # odd, so that multiplying by it loses nothing


@kernel
def digest_changes(episodes: Rows[Episode], digests: Rows[int]) -> None:
    """Fold each world's own blocks into its digest. Worlds that end up equal can share a mesh."""
    for index in range(len(episodes)):
        world, digest = episodes[index].world, digests[index]
        changes = world.changes
        for slot in world.change_index:
            if slot.key:
                digest = _folded(digest, slot.key)
                for at in range(slot.value * BRICK_CELLS, (slot.value + 1) * BRICK_CELLS, 4):
                    four = 0
                    for offset in range(4):
                        four = four << 16 | changes[at + offset]
                    digest = _folded(digest, four)
        digests[index] = digest


@inlined
def _folded(digest: int, word: int) -> int:
    return (digest ^ (digest >> 32 & 0xFFFFFFFF) ^ word) * MIXER


@kernel
def gather_blocks(world: World, mesh: Mesh, ceiling: int) -> None:
    """Copy the blocks up to the height `ceiling`, and light them."""
    for y in range(min(mesh.height, ceiling + 1 - mesh.y)):
        for z in range(mesh.depth):
            for x in range(mesh.width):
                state = block_at(world, mesh.x + x, mesh.y + y, mesh.z + z)
                mesh.states[_index(mesh, (x, y, z))] = state
    light_up(mesh)


@kernel
def make_quads(mesh: Mesh, art: Art) -> None:
    """Cells on the rim only hide and light their neighbours."""
    mesh.quad_count = 0
    for y in range(mesh.height - 2, 0, -1):  # high things hide the floor, and save drawing it
        for z in range(1, mesh.depth - 1):
            for x in range(1, mesh.width - 1):
                cell = _index(mesh, (x, y, z))
                state = mesh.states[cell]
                if art.cubes[state]:
                    for side in range(len(SIDES)):
                        if _is_exposed(mesh, cell, side):
                            _add_run(mesh, art.facets[art.block_starts[state] + side], (x, y, z))
                elif state != AIR:
                    _add_model(mesh, art, (x, y, z))


@inlined
def _index(mesh: Mesh, cell: Cell) -> int:
    """Of a cell; or, for an offset, the step from one index to another."""
    return (cell[1] * mesh.depth + cell[2]) * mesh.width + cell[0]


@inlined
def _is_exposed(mesh: Mesh, cell: int, side: int) -> bool:
    own, other = mesh.states[cell], mesh.states[cell + _index(mesh, SIDES[side])]
    if traits_of(other) & OPAQUE:
        return False
    return own != other and not traits_of(own) & traits_of(other) & LIQUID


@kernel
def _continues(mesh: Mesh, cell: Cell, state: int, side: int) -> bool:
    x, y, z = cell
    if not (0 < x < mesh.width - 1 and 0 < z < mesh.depth - 1):
        return False
    at = _index(mesh, (x, y, z))
    return mesh.states[at] == state and _is_exposed(mesh, at, side)


@kernel
def _add(mesh: Mesh, facet: Facet, cell: Cell) -> Quad:
    quad = mesh.quads[min(mesh.quad_count, len(mesh.quads) - 1)]
    mesh.quad_count += 1
    copy_values(quad, facet.quad)
    quad.x, quad.y, quad.z = quad.x + cell[0], quad.y + cell[1], quad.z + cell[2]
    return quad


@kernel
def _add_run(mesh: Mesh, facet: Facet, cell: Cell) -> None:
    """If a row of like faces starts here, add it: one quad for each stretch of unchanging light."""
    (x, y, z), face, state = cell, facet.quad, mesh.states[_index(mesh, cell)]
    dx, dz, before, drop_before = int(face.ux), int(face.uz), (-1, -1, -1, -1), 0.0
    if _continues(mesh, (x - dx, y, z - dz), state, facet.side):
        return
    quad = face
    while _continues(mesh, (x, y, z), state, facet.side):
        lights, drop = _corner_lights(mesh, facet, (x, y, z)), _drop(mesh, (x, y, z))
        if lights == before and drop == drop_before:  # a face's right corners are the next's left
            quad.ux, quad.uz, quad.ds = quad.ux + dx, quad.uz + dz, quad.ds + face.ds
        else:
            quad = _add(mesh, facet, (x, y, z))
            quad.top_left, quad.top_right, quad.bottom_left, quad.bottom_right = lights
            quad.y -= drop * (facet.side != DOWN)
            quad.vy += drop * (facet.side < UP)
        x, z, before, drop_before = x + dx, z + dz, lights, drop


@inlined
def _drop(mesh: Mesh, cell: Cell) -> float:
    at = _index(mesh, cell)
    here, above = traits_of(mesh.states[at]), traits_of(mesh.states[at + mesh.width * mesh.depth])
    return LIQUID_DROP if here & LIQUID and not above & (LIQUID | OPAQUE) else 0.0


@kernel
def _corner_lights(mesh: Mesh, facet: Facet, cell: Cell) -> tuple[int, int, int, int]:
    if facet.quad.flags & GLOWS:
        return WHITE, WHITE, WHITE, WHITE
    _, u, v = outline_of(facet.quad)
    front, inward = _index(mesh, cell) + _index(mesh, SIDES[facet.side]), cross(u, v)
    right = _index(mesh, (int(u.x), int(u.y), int(u.z)))
    down = _index(mesh, (int(v.x), int(v.y), int(v.z)))
    return (
        _corner_light(mesh, front, -right, -down, inward),
        _corner_light(mesh, front, right, -down, inward),
        _corner_light(mesh, front, -right, down, inward),
        _corner_light(mesh, front, right, down, inward),
    )


@kernel
def _corner_light(mesh: Mesh, front: int, along: int, down: int, inward: Point) -> int:
    """The mean of the four cells before a corner. Solid ones darken it, which shows the creases."""
    total = open_cells = 0
    for cell in (front, front + along, front + down, front + along + down):
        if not traits_of(mesh.states[cell]) & LIGHTPROOF:
            total, open_cells = total + light_in(mesh, cell), open_cells + 1
    if not open_cells:  # behind a slab or a stair, which the game leaves unlit
        return shaded(
            light_in(mesh, min(front + _index(mesh, SIDES[UP]), len(mesh.states) - 1)), inward
        )
    share = (open_cells * WHOLE + (4 - open_cells) * CORNER_SHADE) // (4 * open_cells)
    return shaded(dimmed(total, share), inward)


@kernel
def _add_model(mesh: Mesh, art: Art, cell: Cell) -> None:
    at = _index(mesh, cell)
    state, traits = mesh.states[at], traits_of(mesh.states[at])
    if traits & DOOR_TOP:
        state = mesh.states[at + _index(mesh, SIDES[DOWN])]
    light = light_in(mesh, at + _index(mesh, SIDES[UP]) if traits & LIGHTPROOF else at)
    for number in range(art.block_starts[state], art.block_ends[state]):
        facet = art.facets[number]
        if facet.arm != NO_SIDE and not _joins(mesh, at, facet.arm):
            continue
        if facet.flush and traits_of(mesh.states[at + _index(mesh, SIDES[facet.side])]) & OPAQUE:
            continue
        quad = _add(mesh, facet, cell)
        _, u, v = outline_of(quad)
        light_evenly(quad, WHITE if quad.flags & GLOWS else shaded(light, cross(u, v)))


@inlined
def _joins(mesh: Mesh, cell: int, side: int) -> bool:
    own, other = mesh.states[cell], mesh.states[cell + _index(mesh, SIDES[side])]
    wanted = SOURCE if own >> 4 == DUST else OPAQUE | traits_of(own) & JOINING
    return traits_of(other) & wanted != 0
