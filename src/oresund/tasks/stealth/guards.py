"""Posting guards in a maze."""

from oresund.game.chance import below
from oresund.game.entities import spawn
from oresund.game.entity_facts import ZOMBIE
from oresund.game.geometry import Point
from oresund.game.patrol import PATTERNS, add_waypoint
from oresund.game.state import NOBODY, World
from oresund.kernels import kernel
from oresund.tasks.stealth.maze import FEET, Maze, beside, safe_cell

BEAT_ROOMS = 3
LONGEST_PAUSE = 40  # ticks at a waypoint
SAFE_HOPS = 3  # no guard starts fewer rooms than this along the way from the agent
ON_THE_WAY = 2  # guards that start on a shortest route, so that walking it blindly fails


@kernel
def post_guards(world: World, maze: Maze, count: int) -> None:
    """Each gets a beat through neighbouring rooms, a pattern and a pause of its own."""
    for number in range(count):
        room = (
            _room_on_the_way(world, maze) if number < ON_THE_WAY else _room_elsewhere(world, maze)
        )
        x, z = safe_cell(maze, room)
        slot = spawn(world, ZOMBIE, Point(x + 0.5, float(FEET), z + 0.5), 90 * below(world, 4))
        if slot == NOBODY:
            return
        patrol, previous = world.minds[slot].patrol, -1
        patrol.pattern, patrol.pause = below(world, len(PATTERNS)), below(world, LONGEST_PAUSE)
        for _ in range(BEAT_ROOMS):
            x, z = safe_cell(maze, room)
            add_waypoint(patrol, x, FEET, z)
            previous, room = room, _next_room(world, maze, room, previous)


@kernel
def _room_on_the_way(world: World, maze: Maze) -> int:
    room = maze.start
    for _ in range(SAFE_HOPS + below(world, maze.hops[room] - SAFE_HOPS)):
        for facing in range(4):
            if (
                maze.doors[room] >> facing & 1
                and maze.hops[beside(maze, room, facing)] < maze.hops[room]
            ):
                room = beside(maze, room, facing)
                break
    return room


@kernel
def _room_elsewhere(world: World, maze: Maze) -> int:
    side, room = maze.side, int(maze.start)
    while abs(room // side - maze.start // side) + abs(room % side - maze.start % side) < SAFE_HOPS:
        room = below(world, side**2)
    return room


@kernel
def _next_room(world: World, maze: Maze, room: int, previous: int) -> int:
    """Any open neighbour but the one just left and the agent's; failing that, the same room."""
    chosen, options = room, 0
    for facing in range(4):
        other = beside(maze, room, facing)
        if maze.doors[room] >> facing & 1 and other != previous and other != maze.start:
            options += 1
            chosen = other if below(world, options) == 0 else chosen
    return chosen
