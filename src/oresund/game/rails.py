"""The shapes of rails, and the power in golden ones."""

from oresund.game.block_facts import RAIL
from oresund.game.blocks import block_at, set_block, traits_of
from oresund.game.geometry import Cell
from oresund.game.power import EAST, NORTH, ON, SIDES, SOUTH, WEST, next_to, power_at
from oresund.game.state import World
from oresund.kernels import inlined, kernel
from oresund.mission.vocabulary import BLOCK_IDS

PLAIN_RAIL, GOLDEN_RAIL = BLOCK_IDS["rail"], BLOCK_IDS["golden_rail"]
POWER_REACH = 8  # golden rails beyond one that is powered directly

# By shape: the sides that a rail's two ends are on. On a slope, the second is the higher.
ENDS = (
    *((NORTH, SOUTH), (WEST, EAST)),
    *((WEST, EAST), (EAST, WEST), (SOUTH, NORTH), (NORTH, SOUTH)),
    *((SOUTH, EAST), (SOUTH, WEST), (NORTH, WEST), (NORTH, EAST)),
)
# By shape: x and z of the first end, from the middle of the cell; and of the way to the second.
LINES = tuple(
    (x0 / 2, z0 / 2, (x1 - x0) / 2, (z1 - z0) / 2)
    for (x0, _, z0), (x1, _, z1) in ((SIDES[one], SIDES[other]) for one, other in ENDS)
)
FIRST_SLOPE, FIRST_CURVE = 2, 6
UNSHAPED = 15  # metadata of a drawn rail that is to take its shape from its neighbours


@inlined
def shape_of(state: int) -> int:
    """A place in `ENDS`. Only plain rails curve."""
    shape = state & (15 if state >> 4 == PLAIN_RAIL else 7)
    return shape if shape < len(ENDS) else 0


@inlined
def is_slope(shape: int) -> bool:
    """Whether a rail of this shape rises by a block."""
    return FIRST_SLOPE <= shape < FIRST_CURVE


@inlined
def is_curve(shape: int) -> bool:
    """Whether it joins two sides that meet at a corner."""
    return shape >= FIRST_CURVE


@inlined
def is_laid(world: World, cell: Cell) -> bool:
    """Whether a cell holds a rail that has taken a shape."""
    state = block_at(world, *cell)
    return traits_of(state) & RAIL != 0 and state & 15 != UNSHAPED


@kernel
def rail_beside(world: World, cell: Cell, side: int) -> tuple[Cell, bool]:
    """The rail on one side, level or a block up or down, and whether there is one."""
    x, y, z = next_to(cell, side)
    for dy in (0, 1, -1):
        if is_laid(world, (x, y + dy, z)):
            return (x, y + dy, z), True
    return cell, False


@kernel
def _next_golden(world: World, cell: Cell, side: int) -> tuple[Cell, bool]:
    other, found = rail_beside(world, cell, side)
    state = block_at(world, *other)
    return other, found and state >> 4 == GOLDEN_RAIL and side in ENDS[shape_of(state)]


@kernel
def _is_fed(world: World, cell: Cell) -> bool:
    if power_at(world, cell, True):
        return True
    for side in ENDS[shape_of(block_at(world, *cell))]:
        other = cell
        for _ in range(POWER_REACH):
            other, found = _next_golden(world, other, side)
            if found and power_at(world, other, True):
                return True
    return False


@kernel
def _refresh(world: World, cell: Cell) -> None:
    state = block_at(world, *cell)
    set_block(world, cell, state | ON if _is_fed(world, cell) else state & ~ON)


@kernel
def power_rails(world: World, cell: Cell) -> None:
    """Bring a golden rail up to date, and those that it can pass power to."""
    _refresh(world, cell)
    for side in ENDS[shape_of(block_at(world, *cell))]:
        other = cell
        for _ in range(POWER_REACH):
            other, found = _next_golden(world, other, side)
            if found:
                _refresh(world, other)
