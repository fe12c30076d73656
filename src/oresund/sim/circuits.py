"""Bringing drawn circuits and rails to the state in which a mission finds them."""

import numpy as np
from numpy.typing import NDArray

from oresund import mission as xml
from oresund.game import agenda
from oresund.game.block_facts import CIRCUIT, RAIL, TIMED, TRAITS
from oresund.game.blocks import (
    BRICK,
    BRICK_CELLS,
    DUE_PER_BLOCK,
    block_at,
    brick_corners,
    set_block,
    traits_of,
)
from oresund.game.minecart import centre_on_rail
from oresund.game.redstone import wake
from oresund.game.state import DUE_ROOM, World
from oresund.game.track_laying import is_unshaped, lay_rail
from oresund.kernels import Table, kernel
from oresund.sim.room import Episodes

MOST_CIRCUIT_BLOCKS = 20_000


def settle_circuits(canvas: Episodes, blame: xml.Element) -> int:
    """Shape the rails and power the circuits of a drawn world. Says how many bricks are live."""
    world = canvas.first["world"]
    if not world["traits"] & (CIRCUIT | RAIL):
        return 0
    cells, live_bricks = find_circuits(canvas, blame)
    if not canvas.explore:  # or else it would count every block that earlier missions drew
        timed = np.count_nonzero(TRAITS[cells[:, 3]] & TIMED)
        world["due_bound"] = world["due_count"] + DUE_PER_BLOCK * timed
    while canvas.room.due < world["due_bound"]:
        world["short_of"] = DUE_ROOM
        canvas.make_room()
    settle(world, cells)
    return live_bricks


def find_circuits(canvas: Episodes, blame: xml.Element) -> tuple[NDArray[np.int64], int]:
    """Rows of x, y, z and state for a world's own rails and circuits, and its live bricks."""
    corners, numbers = brick_corners(canvas.arrays["change_index"][0])
    bricks = canvas.arrays["changes"][0].reshape(-1, BRICK_CELLS)[numbers]
    which, places = np.nonzero((TRAITS & (CIRCUIT | RAIL) != 0)[bricks])
    if len(which) > MOST_CIRCUIT_BLOCKS:
        raise blame.error(
            f"the mission draws more than the limit of {MOST_CIRCUIT_BLOCKS:,} rails and "
            "redstone parts. Draw fewer."
        )
    x, z, y = np.unravel_index(places, (BRICK,) * 3)
    cells = corners[which] + np.stack([x, y, z], axis=1)
    cells = np.unique(np.column_stack([cells, bricks[which, places]]), axis=0)
    live = np.unique(which[TRAITS[bricks[which, places]] & CIRCUIT != 0])
    return np.ascontiguousarray(cells), len(live)


@kernel
def settle(world: World, cells: Table[int]) -> None:
    """Lay the rails in the order of their drawing, and let each cell respond to the power round it.

    As in Malmo, a rail that was drawn with a shape is given it back at the end.
    """
    while agenda.is_chore_due(world) and world.chores[0].kind == agenda.CHANGED:
        cell = int(world.chores[0].x), int(world.chores[0].y), int(world.chores[0].z)
        if is_unshaped(block_at(world, *cell)):
            lay_rail(world, cell)
        agenda.strike_off(world)
    for row in range(len(cells)):
        x, y, z, drawn = cells[row]
        is_same_block = block_at(world, x, y, z) >> 4 == drawn >> 4
        if is_same_block and traits_of(drawn) & RAIL and not is_unshaped(drawn):
            set_block(world, (x, y, z), drawn)
    for row in range(len(cells)):
        x, y, z, _ = cells[row]
        wake(world, (x, y, z))
    for cart in range(world.cart_count):  # Malmo's world ticks before a mission begins
        centre_on_rail(world, world.carts[cart])
