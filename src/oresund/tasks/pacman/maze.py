"""The two published mazes, and the mission that draws one."""

from collections.abc import Iterator

import numpy as np

from oresund import mission as xml

EDGE = 10  # the outer wall is this far from the middle
FEET = 2  # the height at which the agent walks
MAX_STEPS = 500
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


def mission(maze: int, sight: int, rewards: tuple[xml.AgentHandler, ...]) -> xml.Mission:
    """The maze without its zombie. `sight` is how far off entities are reported, in blocks."""
    time = xml.Time(start_time=DUSK, allow_passage_of_time=False)
    server = xml.ServerSection(
        initial_conditions=xml.ServerInitialConditions(time=time, weather="clear"),
        handlers=xml.ServerHandlers(
            generator=xml.FlatWorldGenerator(generator_string="3;7,2;1;", force_reset=True),
            decorators=(xml.DrawingDecorator(drawings=tuple(_drawings(maze))),),
            quits=(xml.ServerQuitWhenAnyAgentFinishes(),),
        ),
    )
    walls = xml.Grid(name="walls", min=xml.Pos(x=-8, y=0, z=-8), max=xml.Pos(x=8, y=0, z=8))
    nearby = xml.Range(name="entities", xrange=sight, yrange=2, zrange=sight)
    pickaxe = xml.InventoryItem(slot=0, type="diamond_pickaxe")
    agent = xml.AgentSection(
        name="Pacman",
        start=xml.AgentStart(placement=START, inventory=xml.Inventory(objects=(pickaxe,))),
        handlers=(
            xml.DiscreteMovementCommands(),
            xml.ObservationFromFullStats(),
            xml.ObservationFromFullInventory(flat=False),
            xml.ObservationFromGrid(grids=(walls,)),
            xml.ObservationFromNearbyEntities(ranges=(nearby,)),
            *rewards,
            xml.AgentQuitFromReachingCommandQuota(total=MAX_STEPS),
        ),
    )
    return xml.Mission(about=xml.About(summary="Pac-Man"), server=server, agents=(agent,))


def _drawings(maze: int) -> Iterator[xml.Drawing]:
    floor = FEET - 1
    yield xml.DrawCuboid(x1=-EDGE, y1=floor, z1=-EDGE, x2=EDGE, y2=floor, z2=EDGE, type="stone")
    for x, z in cells(maze, "#"):
        top = FEET + (2 if EDGE in (abs(x), abs(z)) else 1)
        yield xml.DrawBlock(x=x, y=FEET, z=z, type="cobblestone")
        yield xml.DrawCuboid(
            x1=x, y1=FEET + 1, z1=z, x2=x, y2=top, z2=z, type="stained_glass", colour="BLUE"
        )
        yield xml.DrawBlock(x=x, y=top + 1, z=z, type="torch")
    for x, z in cells(maze, "o"):
        yield xml.DrawItem(x=x, y=FEET, z=z, type="diamond")
