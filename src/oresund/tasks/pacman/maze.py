"""The two published mazes, and the mission that draws one."""

from collections.abc import Iterator

import numpy as np

from oresund import mission as xml
from oresund.tasks.common import cuboid, nearby_entities, solo_mission

EDGE = 10  # the outer wall is this far from the middle
FEET = 2  # the height at which the agent walks
MAX_STEPS = 500
MOVES = ("move 1", "turn 1", "turn -1")
START = xml.Placement(x=0.5, y=FEET, z=7.5, yaw=0, pitch=25)
ZOMBIE_SPAWNS = ((-8.5, 0.5), (0.5, -8.5), (8.5, 0.5))  # (x, z)
DUSK = 13000  # too dark for the zombie to burn

# Both mazes side by side: x runs across and z down, from -10 to 10. `~` is sealed off.
_PICTURE = """
#####################  #####################
#...................#  #...................#
#.o.o.o.o.o.o.o.o.o.#  #.o.o.o.o.o.o.o.o.o.#
#...................#  #...................#
#.o.#############.o.#  #.o.#####.o.#####.o.#
#...#~~~~~~~~~~~#...#  #...#~~~#...#~~~#...#
#.o.#~~~~~~~~~~~#.o.#  #.o.#~~~#.o.#~~~#.o.#
#...#~~~~~~~~~~~#...#  #...#~~~#...#~~~#...#
#.o.#~~~~~~~~~~~#.o.#  #.o.#~~~#.o.#~~~#.o.#
#...#~~~~~~~~~~~#...#  #...#~~~#...#~~~#...#
#.o.#~~~~~~~~~~~#.o.#  #.o.#~~~#.o.#~~~#.o.#
#...#~~~~~~~~~~~#...#  #...#~~~#...#~~~#...#
#.o.#~~~~~~~~~~~#.o.#  #.o.#~~~#.o.#~~~#.o.#
#...#~~~~~~~~~~~#...#  #...#~~~#...#~~~#...#
#.o.#~~~~~~~~~~~#.o.#  #.o.#~~~#.o.#~~~#.o.#
#...#~~~~~~~~~~~#...#  #...#~~~#...#~~~#...#
#.o.#############.o.#  #.o.#####.o.#####.o.#
#...................#  #...................#
#.o.o.o.o...o.o.o.o.#  #.o.o.o.o...o.o.o.o.#
#...................#  #...................#
#####################  #####################
"""
MAZES = np.array([[list(row) for row in line.split()] for line in _PICTURE.split("\n")[1:-1]])
MAZES = MAZES.transpose(1, 2, 0)  # [maze, x + EDGE, z + EDGE]
CORRIDORS = np.ascontiguousarray(np.isin(MAZES, (".", "o")))


def cells(maze: int, symbol: str) -> list[tuple[int, int]]:
    """The (x, z) of each cell that has this symbol."""
    return [(x, z) for x, z in (np.argwhere(MAZES[maze] == symbol) - EDGE).tolist()]


def mission(maze: int, entity_range: int, rules: tuple[xml.AgentHandler, ...]) -> xml.Mission:
    """The maze without its zombie. Entities are reported within `entity_range` blocks."""
    walls = xml.Grid(name="walls", min=xml.Pos(x=-8, y=0, z=-8), max=xml.Pos(x=8, y=0, z=8))
    handlers = (
        xml.DiscreteMovementCommands(),
        xml.ObservationFromFullStats(),
        xml.ObservationFromFullInventory(flat=False),
        xml.ObservationFromGrid(grids=(walls,)),
        nearby_entities(entity_range, 2),
        xml.RewardForCollectingItem(items=(xml.RewardItem(type=("diamond",), reward=1),)),
        *rules,
        xml.AgentQuitFromReachingCommandQuota(total=MAX_STEPS),
    )
    return solo_mission(
        "Pac-Man",
        "3;7,2;1;",
        DUSK,
        _drawings(maze),
        START,
        handlers,
        inventory={0: "diamond_pickaxe"},
    )


def _drawings(maze: int) -> Iterator[xml.Drawing]:
    floor = FEET - 1
    yield cuboid((-EDGE, floor, -EDGE), (EDGE, floor, EDGE), "stone")
    for x, z in cells(maze, "#"):
        top = FEET + (2 if EDGE in (abs(x), abs(z)) else 1)
        yield xml.DrawBlock(x=x, y=FEET, z=z, type="cobblestone")
        yield cuboid((x, FEET + 1, z), (x, top, z), "stained_glass", colour="BLUE")
        yield xml.DrawBlock(x=x, y=top + 1, z=z, type="torch")
    for x, z in cells(maze, "o"):
        yield xml.DrawItem(x=x, y=FEET, z=z, type="diamond")
