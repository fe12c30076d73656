"""The cells of a mesh, and the lines of them whose quads are to be made again.

Like faces join into runs, along z if they face west or east and otherwise along x. So the least
that can be remade is a line of cells: a row, along x, or a file, along z. Models go with rows.
"""

from oresund.game.geometry import Cell
from oresund.kernels import inlined, kernel
from oresund.render.state import Bench, Mesh


@inlined
def index_of(mesh: Mesh, cell: Cell) -> int:
    """Of a cell; or, for an offset, the step from one index to another."""
    return (cell[1] * mesh.depth + cell[2]) * mesh.width + cell[0]


@inlined
def is_inner(mesh: Mesh, cell: Cell) -> bool:
    """Cells on the rim only hide and light their neighbours."""
    x, y, z = cell
    return 0 < x < mesh.width - 1 and 0 < y < mesh.height - 1 and 0 < z < mesh.depth - 1


@inlined
def line_of(mesh: Mesh, cell: Cell, along_z: bool) -> int:
    """The place in `Bench.stale` of a cell's row or file."""
    x, y, z = cell
    return y * (mesh.depth + mesh.width) + (mesh.depth + x if along_z else z)


@inlined
def spoil(bench: Bench, mesh: Mesh, cell: Cell, along_z: bool) -> None:
    """Have a cell's row or file made again."""
    if is_inner(mesh, cell):
        bench.stale[line_of(mesh, cell, along_z)] = True


@kernel
def spoil_around(bench: Bench, mesh: Mesh, cell: Cell) -> None:
    """Every line with a face that the cell can hide or light. Light reaches under a slab."""
    x, y, z = cell
    for height in range(y - 2, y + 2):
        for step in range(-1, 2):
            spoil(bench, mesh, (1, height, z + step), False)
            spoil(bench, mesh, (x + step, height, 1), True)
