"""A new maze for every episode: rooms of 3x3 blocks, with glass walls between some of them."""

from typing import Annotated

from oresund import mission as xml
from oresund.game.block_states import block_state
from oresund.game.blocks import fill, set_block
from oresund.game.chance import below, uniform
from oresund.game.geometry import FACINGS
from oresund.game.state import World
from oresund.kernels import Int8, Int32, Rows, UInt8, inlined, kernel, record
from oresund.tasks.building import cuboid, nearby_entities, solo_mission

FEET, WALL_HEIGHT = 4, 4
PITCH = 4  # blocks from one wall to the next
MOST_ROOMS = 25
TIME_LIMIT = 1200  # ticks
MIDNIGHT = 18000
TURN_SPEED = 450  # degrees a second, so that a step at the full rate turns by 45
SENSE_RANGE = 10  # blocks
LOOP_CHANCE = 0.3  # that a wall which is not needed is left out, which makes another route
PIT_CHANCE, LAMP_CHANCE = 0.3, 0.2  # for each room
NO_PIT = -1
GLASS, LAVA, LAMP, GOAL = map(block_state, ("glass", "lava", "glowstone", "redstone_block"))


@record
class Maze:
    """Room number r is at column r // side (along x) and row r % side (along z)."""

    side: Int32  # rooms
    has_lava: bool
    start: Int32
    goal: Int32
    doors: Annotated[Rows[UInt8], MOST_ROOMS]  # a bit for each of FACINGS that is open
    pits: Annotated[Rows[Int8], MOST_ROOMS]  # the corner that lava is in, or NO_PIT
    hops: Annotated[Rows[Int8], MOST_ROOMS]  # rooms to the goal


def mission(side: int) -> xml.Mission:
    """The outer wall and the posts between rooms, which every maze has."""
    far, top = side * PITCH, FEET + WALL_HEIGHT - 1
    posts = range(PITCH, far, PITCH)
    drawings = (
        cuboid((0, FEET, 0), (far, top, far), "glass"),
        cuboid((1, FEET, 1), (far - 1, top, far - 1), "air"),
        *(cuboid((x, FEET, z), (x, top, z), "glass") for x in posts for z in posts),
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
def safe_cell(maze: Maze, room: int) -> tuple[int, int]:
    """The middle of a room; or, if it has a pit, the corner across from that."""
    x, z = centre_of(maze, room)
    if maze.pits[room] == NO_PIT:
        return x, z
    dx, dz = _corner(maze.pits[room])
    return x - dx, z - dz


@kernel
def beside(maze: Maze, room: int, facing: int) -> int:
    """The next room that way, or -1 at the outer wall."""
    column, row = room // maze.side + FACINGS[facing][0], room % maze.side + FACINGS[facing][1]
    return column * maze.side + row if 0 <= column < maze.side and 0 <= row < maze.side else -1


@kernel
def _open(maze: Maze, room: int, facing: int) -> None:
    maze.doors[room] |= 1 << facing
    maze.doors[beside(maze, room, facing)] |= 1 << (facing + 2) % 4


@kernel
def generate(world: World, maze: Maze) -> None:
    """Lay out a maze whose goal is a long way round from its start, and build it."""
    rooms = maze.side**2
    while True:
        _carve(world, maze)
        maze.goal, maze.start = below(world, rooms), below(world, rooms)
        _count_hops(maze)
        (x0, z0), (x1, z1) = centre_of(maze, maze.start), centre_of(maze, maze.goal)
        direct = (abs(x1 - x0) + abs(z1 - z0)) // PITCH
        if direct >= maze.side - 1 and maze.hops[maze.start] >= direct + 2:
            break
    for room in range(rooms):
        _build_room(world, maze, room)


@kernel
def _carve(world: World, maze: Maze) -> None:
    """Join every room by a walk that backs up at dead ends; then open more walls, for loops."""
    rooms, way_back = maze.side**2, maze.hops
    for room in range(rooms):
        maze.doors[room] = 0
    room, joined = below(world, rooms), 1
    while joined < rooms:
        chosen, options = -1, 0
        for facing in range(4):
            if beside(maze, room, facing) >= 0 and not maze.doors[beside(maze, room, facing)]:
                options += 1
                chosen = facing if below(world, options) == 0 else chosen
        if options:
            _open(maze, room, chosen)
            way_back[beside(maze, room, chosen)] = room
            room, joined = beside(maze, room, chosen), joined + 1
        else:
            room = way_back[room]
    for room in range(rooms):
        for facing in range(2):
            if beside(maze, room, facing) >= 0 and uniform(world) < LOOP_CHANCE:
                _open(maze, room, facing)


@kernel
def _count_hops(maze: Maze) -> None:
    rooms = maze.side**2
    for room in range(rooms):
        maze.hops[room] = 0 if room == maze.goal else rooms
    hops, spreading = 0, True
    while spreading:
        spreading = False
        for room in range(rooms):
            for facing in range(4 if maze.hops[room] == hops else 0):
                if maze.doors[room] >> facing & 1 and maze.hops[beside(maze, room, facing)] > hops:
                    maze.hops[beside(maze, room, facing)], spreading = hops + 1, True
        hops += 1


@kernel
def _build_room(world: World, maze: Maze, room: int) -> None:
    """A pit keeps to a 2x2 corner, so that what is left of the floor still joins every door."""
    (x, z), floor, top = centre_of(maze, room), FEET - 1, FEET + WALL_HEIGHT - 1
    if not maze.doors[room] & 1 << 0:
        fill(world, (x - 1, FEET, z + 2), (x + 1, top, z + 2), GLASS)
    if not maze.doors[room] & 1 << 3:
        fill(world, (x + 2, FEET, z - 1), (x + 2, top, z + 1), GLASS)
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
