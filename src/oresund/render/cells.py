"""The cells of a mesh, and which of their quads are to be made again.

Like faces of cubes join into runs, along z if they face west or east and otherwise along x. So the
least that can be remade of those is a line of cells: a row, along x, or a file, along z.
"""

from oresund.game.block_facts import AIR, LIGHTPROOF, OPAQUE
from oresund.game.blocks import traits_of
from oresund.game.geometry import Cell
from oresund.kernels import inlined, kernel
from oresund.render.state import Bench, Mesh

ROW, FILE, MODEL = 1, 2, 4  # the parts of a cell's quads, as bits
PART_BITS = 3
EVERY_PART = ROW | FILE | MODEL


@inlined
def index_of(mesh: Mesh, cell: Cell) -> int:
    """Of a cell; or, for an offset, the step from one index to another."""
    return (cell[1] * mesh.depth + cell[2]) * mesh.width + cell[0]


@inlined
def rank_of(mesh: Mesh, cell: Cell) -> int:
    """Its turn to be meshed. High things come first: they hide the floor, and save drawing it."""
    return index_of(mesh, (cell[0], mesh.height - 1 - cell[1], cell[2]))


@inlined
def is_inner(mesh: Mesh, cell: Cell) -> bool:
    """Cells on the rim only hide and light their neighbours."""
    x, y, z = cell
    return 0 < x < mesh.width - 1 and 0 < y < mesh.height - 1 and 0 < z < mesh.depth - 1


@inlined
def spoil(bench: Bench, mesh: Mesh, cell: Cell, parts: int) -> None:
    """Have some of a cell's quads made again, with the rest of their lines.

    The first cell of a row is on the rim, so its mark is free to say that the row has others.
    """
    if not is_inner(mesh, cell):
        return
    (x, _, z), stale, rank, width = cell, bench.stale, rank_of(mesh, cell), mesh.width
    if parts & ROW & ~stale[rank]:
        for other in range(rank - x, rank - x + width):
            stale[other] |= ROW
    if parts & FILE & ~stale[rank]:
        for other in range(rank - z * width, rank + (mesh.depth - z) * width, width):
            stale[other] |= FILE
            stale[other - x] |= FILE
    stale[rank] |= parts
    stale[rank - x] |= parts


@kernel
def spoil_around(bench: Bench, mesh: Mesh, cell: Cell, parts: int) -> None:
    """In every block with a face that this cell can hide, light or join."""
    (x, y, z), states = cell, mesh.states
    for up in range(max(y - 1, 1), min(y + 2, mesh.height - 1)):
        for south in range(max(z - 1, 1), min(z + 2, mesh.depth - 1)):
            for east in range(max(x - 1, 1), min(x + 2, mesh.width - 1)):
                if states[index_of(mesh, (east, up, south))] != AIR:
                    spoil(bench, mesh, (east, up, south), parts)
    if y and traits_of(states[index_of(mesh, (x, y - 1, z))]) & (LIGHTPROOF | OPAQUE) == LIGHTPROOF:
        spoil(bench, mesh, (x, y - 2, z), parts)  # what is under a slab is lit from above it
