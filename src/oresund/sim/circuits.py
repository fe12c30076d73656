"""Bringing drawn circuits and rails to the state in which a mission finds them."""

import numpy as np
from numpy.typing import NDArray

from oresund import mission as xml
from oresund.game.block_facts import CIRCUIT, RAIL, TRAITS
from oresund.game.blocks import BRICK, BRICK_CELLS, block_at, brick_corners, traits_of
from oresund.game.rails import UNSHAPED, take_shape
from oresund.game.redstone import wake
from oresund.game.state import DUE_ROOM, World
from oresund.kernels import Table, kernel
from oresund.sim.room import Episodes

MOST_CIRCUIT_BLOCKS = 20_000


def settle_circuits(canvas: Episodes, blame: xml.Element) -> int:
    """Shape the rails and power the circuits of a drawn world. Says how many bricks are live."""
    world = canvas.first["world"]
    if not world["traits"] & (CIRCUIT | RAIL):
        return 0
    cells, live_bricks = find_circuits(canvas, blame)
    while canvas.room.due < world["due_bound"]:
        world["short_of"] = DUE_ROOM
        canvas.make_room()
    settle(world, cells)
    return live_bricks


def find_circuits(canvas: Episodes, blame: xml.Element) -> tuple[NDArray[np.int64], int]:
    """The cells of a world's own bricks that hold rails or circuits, and how many are live."""
    corners, numbers = brick_corners(canvas.arrays["change_index"][0])
    bricks = canvas.arrays["changes"][0].reshape(-1, BRICK_CELLS)[numbers]
    which, places = np.nonzero((TRAITS & (CIRCUIT | RAIL) != 0)[bricks])
    if len(which) > MOST_CIRCUIT_BLOCKS:
        raise blame.error(
            f"the mission draws more than the limit of {MOST_CIRCUIT_BLOCKS:,} rails and "
            "redstone parts. Draw fewer."
        )
    x, z, y = np.unravel_index(places, (BRICK,) * 3)
    cells = np.unique(corners[which] + np.stack([x, y, z], axis=1), axis=0)
    live = np.unique(which[TRAITS[bricks[which, places]] & CIRCUIT != 0])
    return np.ascontiguousarray(cells), len(live)


@kernel
def settle(world: World, cells: Table[int]) -> None:
    """Shape the rails in these cells, and then let each respond to the power round it."""
    for row in range(len(cells)):
        x, y, z = cells[row]
        if traits_of(block_at(world, x, y, z)) & RAIL and block_at(world, x, y, z) & 15 == UNSHAPED:
            take_shape(world, (x, y, z))
    for row in range(len(cells)):
        x, y, z = cells[row]
        wake(world, (x, y, z))
