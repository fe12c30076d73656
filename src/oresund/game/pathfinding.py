"""A* over cells, with the game's limits: a short search that settles for the nearest cell found."""

from oresund.game.block_facts import OBSTACLE
from oresund.game.blocks import cell_key, traits_at
from oresund.game.footing import step_into
from oresund.game.state import KnownPath, Node, Path, Scratch, World
from oresund.kernels import inlined, kernel
from oresund.kernels.hashing import Slot, scatter, slots_for
from oresund.kernels.intrinsics import copy_values
from oresund.kernels.storage import Storage

FOLLOW_RANGE = 35  # blocks
MOST_EXPANSIONS = 200
MOST_NODES = 8 * MOST_EXPANSIONS + 1
KNOWN_PATHS = 1 << 15
FIELD_BITS = 16  # of each of the three numbers packed in a heap entry, and of a visit's node
FIELD_MASK = (1 << FIELD_BITS) - 1
SIDES = ((0, 1), (-1, 0), (0, -1), (1, 0))  # in order round the compass

Cell = tuple[int, int, int]


def new_scratch() -> Storage:
    """Working memory for one thread."""
    sizes = {"visits": slots_for(MOST_NODES), "nodes": MOST_NODES, "heap": MOST_NODES}
    return Storage(Scratch, 1, {**sizes, "known_paths": KNOWN_PATHS})


@kernel
def find_path(world: World, start: Cell, goal: Cell, path: Path) -> None:
    """Plan a route. It has no cells if the start is as near to the goal as a mob can get.

    While a world's blocks are the scene's, a route depends only on its ends, so it is remembered.
    """
    known_paths, start_key, goal_key = world.scratch.known_paths, cell_key(*start), cell_key(*goal)
    known: KnownPath = known_paths[scatter(start_key * 31 + goal_key, len(known_paths))]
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
    scratch.search += 1
    scratch.node_count = scratch.heap_size = 0
    _offer(scratch, -1, start, 0, goal)
    nearest = expansions = 0
    while scratch.heap_size and expansions < MOST_EXPANSIONS:
        index = _pop(scratch) & FIELD_MASK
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
    can_jump = not traits_at(world, node.x, node.y + 2, node.z) & OBSTACLE
    level_sides = 0
    for side in range(4):
        if _try_step(world, index, SIDES[side], can_jump, goal):
            level_sides |= 1 << side
    for side in range(4):  # a diagonal needs both cells beside it, so that no corner is cut
        following = (side + 1) % 4
        if level_sides >> side & level_sides >> following & 1:
            (ax, az), (bx, bz) = SIDES[side], SIDES[following]
            _try_step(world, index, (ax + bx, az + bz), can_jump, goal)


@kernel
def _try_step(world: World, index: int, way: tuple[int, int], can_jump: bool, goal: Cell) -> bool:
    """Offer the neighbouring cell if it can be reached. Says whether that needs no jump."""
    node = world.scratch.nodes[index]
    x, z = node.x + way[0], node.z + way[1]
    y, penalty = step_into(world, x, node.y, z, can_jump)
    if penalty >= 0:
        _offer(world.scratch, index, (x, y, z), penalty, goal)
    return penalty >= 0 and y <= node.y


@kernel
def _offer(scratch: Scratch, parent: int, cell: Cell, penalty: int, goal: Cell) -> None:
    walked = cost = 0
    if parent >= 0:
        before = scratch.nodes[parent]
        walked = before.walked + _distance(before, cell)
        cost = before.cost + _distance(before, cell) + penalty
    if walked >= FOLLOW_RANGE:
        return
    visit = _visit(scratch, cell_key(*cell))
    if visit.value >> FIELD_BITS != scratch.search:
        visit.value = scratch.search << FIELD_BITS | scratch.node_count
        scratch.node_count += 1
    elif cost >= scratch.nodes[visit.value & FIELD_MASK].cost:
        return
    index = visit.value & FIELD_MASK
    node = scratch.nodes[index]
    node.x, node.y, node.z = cell
    node.parent, node.cost, node.walked, node.closed = parent, cost, walked, False
    left = min(_distance(node, goal), FIELD_MASK)  # of equally good cells, the nearer goes first
    _push(scratch, ((cost + left << FIELD_BITS) + left << FIELD_BITS) + index)


@inlined
def _visit(scratch: Scratch, key: int) -> Slot:
    """A cell's slot. One left by an earlier search counts as empty."""
    visits = scratch.visits
    at = scatter(key, len(visits))
    while visits[at].value >> FIELD_BITS == scratch.search and visits[at].key != key:
        at = (at + 1) % len(visits)
    visits[at].key = key
    return visits[at]


@inlined
def _push(scratch: Scratch, entry: int) -> None:
    heap, at = scratch.heap, scratch.heap_size
    scratch.heap_size += 1
    while at > 0 and heap[(at - 1) // 2] > entry:
        heap[at], at = heap[(at - 1) // 2], (at - 1) // 2
    heap[at] = entry


@inlined
def _pop(scratch: Scratch) -> int:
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
