"""Generating a maze's layout: which rooms are joined, its start and goal, and the patrols.

A layout is accepted only if its goal is a long way round from its start, guards stand on the
shortest route, and there is a way past them. With glass walls that is a route that no patrol
touches. In the dark it is only a route that is unwatched while each guard is at one of its stops.
"""

import math
from typing import Annotated

from oresund.game.geometry import FACINGS
from oresund.game.rng import below, uniform
from oresund.game.state import World
from oresund.kernels import Int8, Int32, Rows, UInt8, inlined, kernel, record

MAX_ROOMS, MAX_GUARDS = 25, 4
LOOP_CHANCE = 0.3  # that a wall which is not needed is left out, which makes another route
MIN_DETOUR = 2  # rooms more than the goal would be with no walls
PATROL_ROOMS = 3
SAFE_HOPS = 3  # no guard starts fewer rooms than this from the agent
ON_THE_WAY = 2  # guards that start on a shortest route
PLACEMENT_TRIES = 12  # attempts to place the start and the guards before a maze is discarded


@record
class Maze:
    """Room number r is at column r // side (along x) and row r % side (along z)."""

    side: Int32  # rooms
    has_lava: bool
    dark: bool  # the walls are stone, and every route may be patrolled
    guards: Int32
    winding: float  # the route, from room to room, is at least this many times the straight line
    start: Int32
    goal: Int32
    doors: Annotated[Rows[UInt8], MAX_ROOMS]  # a bit for each of FACINGS that is open
    hops: Annotated[Rows[Int8], MAX_ROOMS]  # rooms to the goal
    pits: Annotated[Rows[Int8], MAX_ROOMS]  # the corner that lava is in, once it is built
    beats: Annotated[
        Rows[Int8], MAX_GUARDS * PATROL_ROOMS
    ]  # each guard's patrol: its rooms, in order


@kernel
def generate(world: World, maze: Maze) -> None:
    """Generate layouts until one is acceptable."""
    while True:
        _carve(world, maze)
        maze.goal = below(world, maze.side**2)
        _count_hops(maze)
        for _ in range(PLACEMENT_TRIES):
            maze.start = below(world, maze.side**2)
            if _is_long_way(maze):
                patrolled = _choose_patrols(world, maze)
                if _has_opening(maze, patrolled) if maze.dark else _has_route(maze, patrolled):
                    return


@inlined
def _is_long_way(maze: Maze) -> bool:
    (x0, z0), (x1, z1) = divmod(maze.start, maze.side), divmod(maze.goal, maze.side)
    direct, straight = _rooms_between(maze, maze.start, maze.goal), math.hypot(x1 - x0, z1 - z0)
    least = max(direct + MIN_DETOUR, maze.winding * straight)
    return direct >= maze.side - 1 and maze.hops[maze.start] >= least


@inlined
def _rooms_between(maze: Maze, one: int, other: int) -> int:
    return abs(one // maze.side - other // maze.side) + abs(one % maze.side - other % maze.side)


@kernel
def _beside(maze: Maze, room: int, facing: int) -> int:
    """The next room that way, or -1 at the outer wall."""
    column, row = room // maze.side + FACINGS[facing][0], room % maze.side + FACINGS[facing][1]
    return column * maze.side + row if 0 <= column < maze.side and 0 <= row < maze.side else -1


@inlined
def _through(maze: Maze, room: int, facing: int) -> int:
    """The next room that way, or -1 if there is no door to it."""
    dx, dz = FACINGS[facing]
    return room + dx * maze.side + dz if maze.doors[room] >> facing & 1 else -1


@kernel
def _open(maze: Maze, room: int, facing: int) -> None:
    maze.doors[room] |= 1 << facing
    maze.doors[_beside(maze, room, facing)] |= 1 << (facing + 2) % 4


@kernel
def _carve(world: World, maze: Maze) -> None:
    """Join every room by a randomised depth-first search; then open more walls, for loops."""
    rooms, way_back = maze.side**2, maze.hops
    for room in range(rooms):
        maze.doors[room] = 0
    room, joined = below(world, rooms), 1
    while joined < rooms:
        chosen, options = -1, 0
        for facing in range(4):
            other = _beside(maze, room, facing)
            if other >= 0 and not maze.doors[other]:
                options += 1
                chosen = facing if below(world, options) == 0 else chosen
        if options:
            _open(maze, room, chosen)
            way_back[_through(maze, room, chosen)] = room
            room, joined = _through(maze, room, chosen), joined + 1
        else:
            room = way_back[room]
    for room in range(rooms):
        for facing in range(2):
            if _beside(maze, room, facing) >= 0 and uniform(world) < LOOP_CHANCE:
                _open(maze, room, facing)


@kernel
def _spread(maze: Maze, rooms: int) -> int:
    """Grow a bit set of rooms by every room that has a door to one of them."""
    wider = rooms
    for room in range(maze.side**2):
        for facing in range(4 if rooms >> room & 1 else 0):
            if _through(maze, room, facing) >= 0:
                wider |= 1 << _through(maze, room, facing)
    return wider


@kernel
def _count_hops(maze: Maze) -> None:
    reached, ring, hops = 0, 1 << maze.goal, 0
    while ring:
        for room in range(maze.side**2):
            if ring >> room & 1:
                maze.hops[room] = hops
        reached |= ring
        ring, hops = _spread(maze, ring) & ~reached, hops + 1


@kernel
def _has_route(maze: Maze, barred: int) -> bool:
    reached = ring = 1 << maze.start
    while ring:
        ring = _spread(maze, ring) & ~reached & ~barred
        reached |= ring
    return reached >> maze.goal & 1 != 0


@kernel
def _has_opening(maze: Maze, patrolled: int) -> bool:
    """Whether no patrol is beside the start, and some choice of stops leaves a route unwatched."""
    if _spread(maze, 1 << maze.start) & patrolled:
        return False
    for stops in range(PATROL_ROOMS**maze.guards):  # a digit for each guard
        watched = 0
        for guard in range(maze.guards):
            watched |= _watched_rooms(maze, guard, stops // PATROL_ROOMS**guard % PATROL_ROOMS)
        if _has_route(maze, watched):
            return True
    return False


@kernel
def _watched_rooms(maze: Maze, guard: int, stop: int) -> int:
    """The room of a guard's stop, and those that it faces on arriving there, as bits."""
    room = int(maze.beats[guard * PATROL_ROOMS + stop])
    before = maze.beats[guard * PATROL_ROOMS + abs(stop - 1)]  # it returns to the first stop
    watched = 1 << room
    for facing in range(4):
        if room == before or _beside(maze, before, facing) == room:
            ahead = _through(maze, room, facing)
            while ahead >= 0:
                watched, ahead = watched | 1 << ahead, _through(maze, ahead, facing)
    return watched


@kernel
def _choose_patrols(world: World, maze: Maze) -> int:
    """Give each guard a patrol through neighbouring rooms. Return all those rooms, as bits."""
    walked = 0
    for guard in range(maze.guards):
        room = _room_on_the_way(world, maze) if guard < ON_THE_WAY else _room_elsewhere(world, maze)
        previous = -1
        for stop in range(PATROL_ROOMS):
            maze.beats[guard * PATROL_ROOMS + stop] = room
            walked |= 1 << room
            previous, room = room, _next_room(world, maze, room, previous)
    return walked


@kernel
def _room_on_the_way(world: World, maze: Maze) -> int:
    room = int(maze.start)
    for _ in range(SAFE_HOPS + below(world, maze.hops[room] - SAFE_HOPS)):
        for facing in range(4):
            other = _through(maze, room, facing)
            if other >= 0 and maze.hops[other] < maze.hops[room]:
                room = other
                break
    return room


@kernel
def _room_elsewhere(world: World, maze: Maze) -> int:
    room = int(maze.start)
    while _rooms_between(maze, room, maze.start) < SAFE_HOPS:
        room = below(world, maze.side**2)
    return room


@kernel
def _next_room(world: World, maze: Maze, room: int, previous: int) -> int:
    """Any open neighbour but the one just left, the start and the goal; or else the same room."""
    chosen, options = room, 0
    for facing in range(4):
        other = _through(maze, room, facing)
        if other >= 0 and other != previous and other != maze.start and other != maze.goal:
            options += 1
            chosen = other if below(world, options) == 0 else chosen
    return chosen
