"""Building a maze in blocks: rooms of 3x3 blocks, with walls between some of them."""

from oresund import mission as xml
from oresund.game.ai.patrol import PATTERNS, add_waypoint
from oresund.game.data.block_states import block_state
from oresund.game.data.mobs import ZOMBIE
from oresund.game.entities.pool import spawn
from oresund.game.geometry import Point
from oresund.game.rng import below, uniform
from oresund.game.state import NOBODY, World
from oresund.game.world.storage import fill, set_block
from oresund.kernels import inlined, kernel
from oresund.tasks.common import cuboid, nearby_entities, solo_mission
from oresund.tasks.stealth.layout import PATROL_ROOMS, Maze

FEET, WALL_HEIGHT = 4, 4
PITCH = 4  # blocks from one wall to the next
TIME_LIMIT = 1200  # ticks
MIDNIGHT = 18000
TURN_SPEED = 450  # degrees a second, so that a step at the full rate turns by 45
SENSE_RANGE = 10  # blocks
MAX_PAUSE = 40  # ticks at a waypoint
PIT_CHANCE, LAMP_CHANCE = 0.3, 0.2  # for each room
NO_PIT = -1
GLASS, STONE = map(block_state, ("glass", "stone"))
LAVA, LAMP, GOAL = map(block_state, ("lava", "glowstone", "redstone_block"))


def mission(side: int, dark: bool) -> xml.Mission:
    """The outer wall and the posts between rooms, which every maze has."""
    far, top = side * PITCH, FEET + WALL_HEIGHT - 1
    posts, wall = range(PITCH, far, PITCH), "stone" if dark else "glass"
    drawings = (
        cuboid((0, FEET, 0), (far, top, far), wall),
        cuboid((1, FEET, 1), (far - 1, top, far - 1), "air"),
        *(cuboid((x, FEET, z), (x, top, z), wall) for x in posts for z in posts),
    )
    handlers = (
        xml.ContinuousMovementCommands(turn_speed_degs=TURN_SPEED),
        xml.ObservationFromFullStats(),
        nearby_entities(SENSE_RANGE, 2),
        xml.AgentQuitFromTouchingBlockType(blocks=(xml.QuitBlock(type=("redstone_block",)),)),
    )
    start = xml.Placement(x=2.5, y=FEET, z=2.5)
    return solo_mission(
        "Stealth maze", "3;7,2*3,2;1;", MIDNIGHT, drawings, start, handlers, ticks=TIME_LIMIT
    )


@inlined
def centre_of(maze: Maze, room: int) -> tuple[int, int]:
    """The (x, z) of a room's middle cell."""
    return room // maze.side * PITCH + PITCH // 2, room % maze.side * PITCH + PITCH // 2


@inlined
def _corner(number: int) -> tuple[int, int]:
    return 2 * (number & 1) - 1, (number & 2) - 1


@kernel
def _safe_cell(maze: Maze, room: int) -> tuple[int, int]:
    """The middle of a room; or, if it has a pit, the corner across from that."""
    x, z = centre_of(maze, room)
    if maze.pits[room] == NO_PIT:
        return x, z
    dx, dz = _corner(maze.pits[room])
    return x - dx, z - dz


@kernel
def build(world: World, maze: Maze) -> None:
    """Build a layout's walls and lava pits, and spawn its guards."""
    for room in range(maze.side**2):
        _build_room(world, maze, room)
    for guard in range(maze.guards):
        _spawn_guard(world, maze, guard)


@kernel
def _spawn_guard(world: World, maze: Maze, guard: int) -> None:
    """Spawn a guard, with a random patrol pattern and pause."""
    x, z = _safe_cell(maze, maze.beats[guard * PATROL_ROOMS])
    slot = spawn(world, ZOMBIE, Point(x + 0.5, float(FEET), z + 0.5), 90 * below(world, 4))
    if slot == NOBODY:
        return
    patrol = world.ai_states[slot].patrol
    patrol.pattern, patrol.pause = below(world, len(PATTERNS)), below(world, MAX_PAUSE)
    for stop in range(PATROL_ROOMS):
        x, z = _safe_cell(maze, maze.beats[guard * PATROL_ROOMS + stop])
        add_waypoint(patrol, x, FEET, z)


@kernel
def _build_room(world: World, maze: Maze, room: int) -> None:
    """A pit keeps to a 2x2 corner, so that what is left of the floor still joins every door."""
    (x, z), floor, top = centre_of(maze, room), FEET - 1, FEET + WALL_HEIGHT - 1
    wall = STONE if maze.dark else GLASS
    if not maze.doors[room] & 1 << 0:
        fill(world, (x - 1, FEET, z + 2), (x + 1, top, z + 2), wall)
    if not maze.doors[room] & 1 << 3:
        fill(world, (x + 2, FEET, z - 1), (x + 2, top, z + 1), wall)
    maze.pits[room] = NO_PIT
    if room == maze.goal:
        set_block(world, (x, floor, z), GOAL)
    elif room != maze.start and maze.has_lava and uniform(world) < PIT_CHANCE:
        maze.pits[room] = below(world, 4)
        dx, dz = _corner(maze.pits[room])
        x1, z1 = x + dx * below(world, 2), z + dz * below(world, 2)
        first, last = (
            (min(x1, x + dx), floor, min(z1, z + dz)),
            (max(x1, x + dx), floor, max(z1, z + dz)),
        )
        fill(world, first, last, LAVA)
    elif uniform(world) < LAMP_CHANCE:
        set_block(world, (x, floor, z), LAMP)
