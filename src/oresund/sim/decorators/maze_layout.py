"""The layout of a maze: which cells are gaps, and the shortest path between its ends.

Cells are numbered along x and then z. Random numbers are drawn in Malmo's order.
"""

import math

from oresund.kernels import Int32, Rows, Table, f32, inlined, kernel, record
from oresund.sim.decorators.java_random import JavaRandom, next_int

ROLES, DISTANCES, PREVIOUS, QUEUE, ORDER = range(5)  # workspace arrays, with one value per cell
ARRAYS = 5
GAP, PATH, OPTIMAL, SUBGOAL = range(4)  # roles
ROLE_BITS, WAYPOINT = 3, 4  # WAYPOINT is a flag on top of the role
NEIGHBOURS = ((-1, 0), (1, 0), (0, -1), (0, 1), (-1, 1), (-1, -1), (1, 1), (1, -1))
MAX_END_TRIES = 100  # samples that hit the start, before the end is left there
SAMPLES_PER_CELL = 5  # along a short cut
CLEARANCE = 0.2  # cells, from a wall


@record
class Grid:
    """The mission's parameters for the layout."""

    width: int
    length: int
    diagonal: bool
    start_at_edge: bool
    end_at_edge: bool


@record
class Ends:
    """One maze's start and end cells, and its limit on the path's length."""

    start: int
    end: int
    longest: int  # the most cells on the path: all that are not gaps


@kernel
def choose_ends(rng: JavaRandom, grid: Grid, ends: Ends, gap_share: float) -> None:
    """Choose the start and the end. There are fewer gaps if they would leave no path."""
    cells = grid.width * grid.length
    ends.longest = cells - int(f32(cells) * f32(gap_share))
    if ends.longest < 2:
        ends.longest = grid.length
    nearest = max(0, grid.length - ends.longest) if grid.end_at_edge else 0
    x = next_int(rng, grid.width)
    z = nearest + next_int(rng, grid.length - nearest)
    if grid.start_at_edge:
        z, ends.longest = 0, grid.length if nearest else ends.longest
    ends.start = ends.end = x + z * grid.width
    for _ in range(MAX_END_TRIES):
        if ends.end == ends.start:
            ends.end = _sample_end(rng, grid, x, z, ends.longest)


@kernel
def _sample_end(rng: JavaRandom, grid: Grid, start_x: int, start_z: int, longest: int) -> int:
    reach = longest - 1
    west, east = max(0, start_x - reach), min(grid.width - 1, start_x + reach)
    north, south = max(0, start_z - reach), min(grid.length - 1, start_z + reach)
    while True:
        x = west + next_int(rng, 1 + east - west)
        z = north + next_int(rng, 1 + south - north)
        z = grid.length - 1 if grid.end_at_edge else z
        dx, dz = abs(x - start_x), abs(z - start_z)
        if (max(dx, dz) if grid.diagonal else dx + dz) <= reach:
            return x + z * grid.width


@kernel
def cut_gaps(rng: JavaRandom, grid: Grid, ends: Ends, space: Table[Int32]) -> None:
    """Turn random cells into gaps, except those whose loss would make the path too long."""
    roles, order = space[ROLES], space[ORDER]
    for cell in range(len(roles)):
        roles[cell], order[cell] = PATH, cell
    gaps, tried, stale = len(roles) - ends.longest, 0, True
    while gaps > 0 and tried < len(order):
        cell = _take_random(rng, order, tried, len(order))
        tried += 1
        if cell != ends.start and cell != ends.end:
            stale, roles[cell] = stale or roles[cell] == OPTIMAL, GAP
            stale = stale and not _find_path(grid, ends, space)
            roles[cell], gaps = PATH if stale else GAP, gaps - (not stale)
    if stale:
        _find_path(grid, ends, space)


@inlined
def _take_random(rng: JavaRandom, cells: Rows[Int32], taken: int, count: int) -> int:
    """One step of a Fisher-Yates shuffle."""
    other = taken + next_int(rng, count - taken)
    cells[taken], cells[other] = cells[other], cells[taken]
    return cells[taken]


@kernel
def _flood(grid: Grid, ends: Ends, space: Table[Int32], avoid_end: bool) -> int:
    """Breadth-first search from the start, until it reaches the end or else avoiding the end.

    Returns how many cells were queued. When avoiding, the start is queued again, as in Malmo.
    """
    roles, distances = space[ROLES], space[DISTANCES]
    previous, queue = space[PREVIOUS], space[QUEUE]
    unreached, count = len(roles), 0
    for cell in range(len(roles)):
        distances[cell] = unreached if roles[cell] != GAP else -1
    distances[ends.end if avoid_end else ends.start] = 0
    here, done = ends.start, 0
    while avoid_end or distances[ends.end] == unreached:
        x, z = here % grid.width, here // grid.width
        for side in range(8 if grid.diagonal else 4):
            dx, dz = NEIGHBOURS[side]
            other = here + dx + dz * grid.width
            if 0 <= x + dx < grid.width and 0 <= z + dz < grid.length:
                if distances[other] == unreached:
                    distances[other] = 0 if avoid_end else distances[here] + 1
                    previous[other], queue[count], count = here, other, count + 1
        if done == count:
            break
        here, done = int(queue[done]), done + 1
    return count


@kernel
def _find_path(grid: Grid, ends: Ends, space: Table[Int32]) -> bool:
    """Mark the shortest path. False if there is none that is short enough."""
    roles, previous = space[ROLES], space[PREVIOUS]
    _flood(grid, ends, space, False)
    if space[DISTANCES][ends.end] >= ends.longest:
        return False
    for cell in range(len(roles)):
        roles[cell] = min(roles[cell], PATH)
    cell, roles[ends.start] = ends.end, OPTIMAL
    while cell != ends.start:
        roles[cell] = OPTIMAL
        cell = int(previous[cell])
    return True


@kernel
def straighten_path(grid: Grid, ends: Ends, space: Table[Int32], walled: bool) -> int:
    """Store in ORDER the start, each corner that cannot be cut, and the end; return the count."""
    roles, previous = space[ROLES], space[PREVIOUS]
    path, count = space[ORDER], space[DISTANCES][ends.end] + 1
    path[count - 1] = ends.end
    for place in range(count - 1, 0, -1):
        path[place - 1] = previous[path[place]]
    kept = 1
    for place in range(1, count):
        if place == count - 1 or not _is_clear(
            grid, roles, path[kept - 1], path[place + 1], walled
        ):
            path[kept], roles[path[place]], kept = path[place], SUBGOAL, kept + 1
    return kept


@kernel
def _is_clear(grid: Grid, roles: Rows[Int32], start: int, end: int, walled: bool) -> bool:
    """Whether a straight walk meets no gap, and keeps clear of gaps that are walls."""
    x0, z0 = start % grid.width + 0.5, start // grid.width + 0.5
    dx, dz = end % grid.width + 0.5 - x0, end // grid.width + 0.5 - z0
    samples, margin = math.ceil(math.sqrt(dx * dx + dz * dz) * SAMPLES_PER_CELL), CLEARANCE * walled
    for sample in range(samples):
        x, z = x0 + dx * (sample / samples), z0 + dz * (sample / samples)
        for near_x in (math.floor(x - margin), math.floor(x + margin)):
            for near_z in (math.floor(z - margin), math.floor(z + margin)):
                if roles[near_x + near_z * grid.width] == GAP:
                    return False
    return True


@kernel
def scatter_waypoints(
    rng: JavaRandom, grid: Grid, ends: Ends, space: Table[Int32], wanted: int
) -> None:
    """Flag random cells as waypoints, among those reachable without crossing the end."""
    roles, queue = space[ROLES], space[QUEUE]
    count = _flood(grid, ends, space, True)
    for taken in range(min(wanted, count)):
        roles[_take_random(rng, queue, taken, count)] |= WAYPOINT
