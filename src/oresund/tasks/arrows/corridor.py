"""The room, and the repeater loop behind its wall that fires each dispenser.

Seen from above, with +x to the right. The ground behind the wall is solid, so a repeater drives
the next through the block between them, and loops that lie side by side do not interfere.

    D # < # > #     D a dispenser   # a block   < > ^ v repeaters
          ^   v
          # < #
"""

from oresund import mission as xml
from oresund.game.block_states import block_state
from oresund.game.blocks import set_block
from oresund.game.dispenser import stock
from oresund.game.entities import ARROW_ITEM
from oresund.game.geometry import Cell
from oresund.game.item_codes import FULL_STACK
from oresund.game.power import EAST, NORTH, OPPOSITE, REPEATER_OFF, SOUTH, WEST, next_to
from oresund.game.redstone import DISPENSER_DELAY, TURNING_ON
from oresund.game.schedule import schedule
from oresund.game.state import World
from oresund.kernels import inlined, kernel
from oresund.tasks.building import cuboid, nearby_entities, solo_mission

FEET, HEAD = 4, 5
WALKWAY, DISPENSERS = 451, 457  # x
START, GOAL = -317, -309  # z
FIRST_LANE, LANES = -315, 5  # z; the rows that can have a dispenser
TIME_LIMIT = 400  # ticks
NOON = 6000
DISPENSER = block_state("dispenser", face="WEST")
FEED_DELAY = 2  # ticks, for each repeater between a loop and its dispenser
WARM_UP = 20  # ticks: enough for a pulse to leave a loop, and its arrow to reach the far wall


def mission() -> xml.Mission:
    """The room without its dispensers."""
    south, north = GOAL + 1, START
    drawings: tuple[xml.Drawing, ...] = (
        cuboid((445, FEET - 1, north - 3), (467, FEET + 6, south + 1), "cobblestone"),
        cuboid((447, FEET, north), (455, FEET + 5, south), "air"),
        cuboid((446, HEAD, north), (456, HEAD, south), "air"),
        cuboid((447, FEET + 6, north), (455, FEET + 6, south), "glass"),
        cuboid((456, HEAD + 1, north - 3), (467, FEET + 6, south + 1), "glass"),  # over the loops
        *(cuboid((x, FEET, north), (x, FEET, south), "stone_slab") for x in (450, 452)),
        xml.DrawBlock(x=WALKWAY, y=FEET, z=south, type="chest"),
    )
    line = xml.Grid(name="dispensers", min=xml.Pos(x=6, y=1, z=-8), max=xml.Pos(x=6, y=1, z=8))
    goal = xml.QuitMarker(x=WALKWAY + 0.5, y=FEET, z=GOAL + 0.5)
    handlers = (
        xml.DiscreteMovementCommands(),
        xml.ObservationFromFullStats(),
        xml.ObservationFromGrid(grids=(line,)),
        nearby_entities(10, 10),
        xml.AgentQuitFromReachingPosition(markers=(goal,)),
    )
    start = xml.Placement(x=WALKWAY + 0.5, y=FEET, z=START + 0.5)
    return solo_mission(
        "Arrow corridor", "3;7,2*3,2;1;", NOON, drawings, start, handlers, ticks=TIME_LIMIT
    )


@inlined
def _repeater(world: World, cell: Cell, towards: int, delay: int) -> None:
    set_block(world, cell, REPEATER_OFF << 4 | (delay // 2 - 1) << 2 | OPPOSITE[towards])


@kernel
def corner_of(rank: int, count: int) -> int:
    """The x at which a loop feeds its dispenser. An inner loop lies beyond an outer one."""
    return DISPENSERS + (3 if rank == 0 or rank == count - 1 else 7)


@kernel
def install(world: World, z: int, rank: int, count: int, period: int, first_shot: int) -> None:
    """Build the dispenser that is `rank` of `count` from the north, and set its loop going.

    It fires every `period` ticks, an even number from 8 to 32, one of which is `first_shot`.
    """
    set_block(world, (DISPENSERS, HEAD, z), DISPENSER)
    stock(world, (DISPENSERS, HEAD, z), ARROW_ITEM, FULL_STACK)
    feeders = (corner_of(rank, count) - DISPENSERS) // 2
    for feeder in range(feeders):
        _repeater(world, (DISPENSERS + 2 + 2 * feeder, HEAD, z), WEST, FEED_DELAY)
    outward = NORTH if 2 * rank < count else SOUTH
    cell = corner_of(rank, count), HEAD, z
    due = (first_shot - DISPENSER_DELAY - FEED_DELAY * feeders) % period  # back at this corner
    soonest, kicked = period, cell
    for number, side in enumerate((EAST, outward, WEST, OPPOSITE[outward])):
        delay = 2 * ((period // 2 + number) // 4)  # as equal as can be, or the pulse would spread
        _repeater(world, next_to(cell, side), side, delay)
        due = (due + delay) % period
        if due < soonest:
            soonest, kicked = due, next_to(cell, side)
        cell = next_to(next_to(cell, side), side)
    schedule(world, kicked, soonest, TURNING_ON)  # with no input it turns off again: one pulse
