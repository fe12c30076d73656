"""A* pathfinding over cells, for a mob two blocks tall.

As in the game, the search is short and settles for the nearest cell found. Its visited set and
priority queue also serve the searches for light, fluids, redstone and explosions.
"""

from oresund.game.data.blocks import CACTUS, FIRE, LAVA, MAGMA, OBSTACLE, TALL, WATER
from oresund.game.geometry import FACINGS, Cell
from oresund.game.state import KnownPath, Node, Path, Scratch, World
from oresund.game.world.storage import cell_key, flags_at
from oresund.kernels import inlined, kernel
from oresund.kernels.hashing import hash_index, slots_for
from oresund.kernels.intrinsics import copy_values
from oresund.kernels.storage import Storage

IMPASSABLE, BLOCKED, UNSUPPORTED = -3, -2, -1  # impassable; a jump may clear it; a drop
FIRE_PENALTY = 16  # blocks of detour that a cell is worth
RISK_PENALTY = 8  # for water, and for the neighbours of fire and cactus
LONGEST_DROP = 3  # blocks

MAX_NODES = 30_000  # the cells that a change in redstone power can reach; light reaches fewer
PATH_SEARCH, WIDE_SEARCH = 4096, slots_for(MAX_NODES)  # slots that a search may need
PATHS_PER_WORLD, MIN_PATHS, MAX_PATHS = 128, 1 << 13, 1 << 17  # cached; the most take 18 MB
FIELD_BITS = 16  # of each number packed into a queue entry or a visit; the last is the node
FIELD_MASK = (1 << FIELD_BITS) - 1

FOLLOW_RANGE = 35  # blocks
MAX_EXPANSIONS = 200


@kernel
def find_path(world: World, start: Cell, goal: Cell, path: Path) -> None:
    """Plan a path. It is empty if the start is as near to the goal as a mob can get.

    While a world's blocks are the scene's, a path depends only on its ends, so it is cached.
    """
    known_paths, start_key, goal_key = world.scratch.known_paths, cell_key(*start), cell_key(*goal)
    known: KnownPath = known_paths[hash_index(start_key * 31 + goal_key, len(known_paths))]
    if world.changed_bricks:
        _search(world, start, goal, path)
        return
    if known.start != start_key or known.goal != goal_key:
        known.start, known.goal = start_key, goal_key
        _search(world, start, goal, known.path)
    copy_values(path, known.path)


@inlined
def _distance(node: Node, cell: Cell) -> int:
    return abs(node.x - cell[0]) + abs(node.y - cell[1]) + abs(node.z - cell[2])


@kernel
def _search(world: World, start: Cell, goal: Cell, path: Path) -> None:
    scratch = world.scratch
    begin_search(scratch, PATH_SEARCH)
    _relax(scratch, -1, start, 0, goal)
    nearest = expansions = 0
    while scratch.heap_size and expansions < MAX_EXPANSIONS:
        index = pop(scratch) & FIELD_MASK
        node = scratch.nodes[index]
        if node.closed:
            continue
        node.closed, expansions = True, expansions + 1
        if _distance(node, goal) < _distance(scratch.nodes[nearest], goal):
            nearest = index
        if _distance(node, goal) == 0:
            break
        _expand(world, index, goal)
    _trace_back(scratch, nearest, path)


@kernel
def _expand(world: World, index: int, goal: Cell) -> None:
    node = world.scratch.nodes[index]
    can_jump = not flags_at(world, node.x, node.y + 2, node.z) & OBSTACLE
    level_sides = 0
    for side in range(4):
        if _try_step(world, index, FACINGS[side], can_jump, goal):
            level_sides |= 1 << side
    for side in range(4):  # a diagonal needs both cells beside it, so that no corner is cut
        following = (side + 1) % 4
        if level_sides >> side & level_sides >> following & 1:
            (ax, az), (bx, bz) = FACINGS[side], FACINGS[following]
            _try_step(world, index, (ax + bx, az + bz), can_jump, goal)


@kernel
def _try_step(world: World, index: int, way: tuple[int, int], can_jump: bool, goal: Cell) -> bool:
    """Relax the neighbouring cell if it is reachable. Returns whether it is, without a jump."""
    node = world.scratch.nodes[index]
    x, z = node.x + way[0], node.z + way[1]
    y, penalty = step_into(world, x, node.y, z, can_jump)
    if penalty >= 0:
        _relax(world.scratch, index, (x, y, z), penalty, goal)
    return penalty >= 0 and y <= node.y


@kernel
def _relax(scratch: Scratch, parent: int, cell: Cell, penalty: int, goal: Cell) -> None:
    walked = cost = 0
    if parent >= 0:
        before = scratch.nodes[parent]
        walked = before.walked + _distance(before, cell)
        cost = before.cost + _distance(before, cell) + penalty
    if walked >= FOLLOW_RANGE:
        return
    index, new = visit(scratch, cell)
    node = scratch.nodes[index]
    if not new and cost >= node.cost:
        return
    node.parent, node.cost, node.walked, node.closed = parent, cost, walked, False
    left = min(_distance(node, goal), FIELD_MASK)  # of equally good cells, the nearer goes first
    push(scratch, ((cost + left << FIELD_BITS) + left << FIELD_BITS) + index)


@kernel
def _trace_back(scratch: Scratch, end: int, path: Path) -> None:
    nodes, length, index = scratch.nodes, 0, end
    while index > 0:
        length, index = length + 1, nodes[index].parent
    path.x, path.y, path.z, path.length = nodes[0].x, nodes[0].y, nodes[0].z, length
    for place in range(length - 1, -1, -1):
        node = nodes[end]
        path.dx[place], path.dy[place] = node.x - path.x, node.y - path.y
        path.dz[place], end = node.z - path.z, node.parent
    for place in range(length, len(path.dx)):  # so that a snapshot holds no trace of the scratch
        path.dx[place] = path.dy[place] = path.dz[place] = 0


@kernel
def cell_penalty(world: World, x: int, y: int, z: int) -> int:
    """The path penalty for standing in a cell, or a negative code for why a mob cannot."""
    body = flags_at(world, x, y, z)
    if not body & OBSTACLE:
        body |= flags_at(world, x, y + 1, z)
    if body & (LAVA | TALL | CACTUS):
        return IMPASSABLE
    if body & OBSTACLE:
        return BLOCKED
    if body & WATER:
        return RISK_PENALTY
    floor = flags_at(world, x, y - 1, z)
    if floor & CACTUS:
        return IMPASSABLE
    if not floor & OBSTACLE:
        return UNSUPPORTED
    if body & FIRE or floor & MAGMA:
        return FIRE_PENALTY
    return (
        RISK_PENALTY
        if world.block_flags & (FIRE | CACTUS) and _is_near_hazard(world, x, y, z)
        else 0
    )


@kernel
def _is_near_hazard(world: World, x: int, y: int, z: int) -> bool:
    around = 0
    for dx in range(-1, 2):
        for dz in range(-1, 2):
            around |= flags_at(world, x + dx, y, z + dz)
    return around & (FIRE | CACTUS) != 0


@kernel
def step_into(world: World, x: int, y: int, z: int, can_jump: bool) -> tuple[int, int]:
    """The height at which a step into a column ends, and its penalty (negative if impossible)."""
    penalty = cell_penalty(world, x, y, z)
    if penalty == BLOCKED and can_jump:
        return y + 1, cell_penalty(world, x, y + 1, z)
    lowest = y - LONGEST_DROP
    while penalty == UNSUPPORTED and y > lowest:
        y -= 1
        penalty = cell_penalty(world, x, y, z)
    return y, penalty


def new_scratch(worlds: int = 1) -> Storage:
    """Working memory for one thread of a batch."""
    paths = min(max(PATHS_PER_WORLD * worlds, MIN_PATHS), MAX_PATHS)
    sizes = {"visits": WIDE_SEARCH, "nodes": MAX_NODES, "heap": MAX_NODES}
    return Storage(Scratch, 1, {**sizes, "known_paths": paths})


@inlined
def begin_search(scratch: Scratch, slots: int) -> None:
    """Start a new search. The last one's visits now count as empty slots."""
    scratch.search, scratch.visit_slots = scratch.search + 1, slots
    scratch.node_count = scratch.heap_size = 0


@inlined
def visit(scratch: Scratch, cell: Cell) -> tuple[int, bool]:
    """Visit a cell. Returns its node's index, and whether this is the first visit."""
    visits, key = scratch.visits, cell_key(*cell)
    at = hash_index(key, scratch.visit_slots)
    while visits[at].value >> FIELD_BITS == scratch.search:
        if visits[at].key == key:
            return visits[at].value & FIELD_MASK, False
        at = at + 1 & scratch.visit_slots - 1
    index = scratch.node_count
    scratch.node_count += 1
    visits[at].key, visits[at].value = key, scratch.search << FIELD_BITS | index
    node = scratch.nodes[index]
    node.x, node.y, node.z = cell
    return index, True


@inlined
def push(scratch: Scratch, entry: int) -> None:
    """Push a heap entry: a node's index in the low bits, under its priority."""
    heap, at = scratch.heap, scratch.heap_size
    scratch.heap_size += 1
    while at > 0 and heap[(at - 1) // 2] > entry:
        heap[at], at = heap[(at - 1) // 2], (at - 1) // 2
    heap[at] = entry


@inlined
def pop(scratch: Scratch) -> int:
    """Pop the smallest heap entry."""
    scratch.heap_size -= 1
    heap, size = scratch.heap, scratch.heap_size
    least, last, at = heap[0], heap[size], 0
    while 2 * at + 1 < size:
        child = 2 * at + 1
        child += child + 1 < size and heap[child + 1] < heap[child]
        if heap[child] >= last:
            break
        heap[at], at = heap[child], child
    heap[at] = last
    return least
