"""What a best-first search over cells needs: the cells that it has reached, and a queue."""

from oresund.game.blocks import cell_key
from oresund.game.geometry import Cell
from oresund.game.state import Scratch
from oresund.kernels import inlined
from oresund.kernels.hashing import scatter, slots_for
from oresund.kernels.storage import Storage

MOST_NODES = 30_000  # the cells that a change in redstone power can reach; light reaches fewer
PATH_SEARCH, WIDE_SEARCH = 4096, slots_for(MOST_NODES)  # slots that a search may need
PATHS_A_WORLD, FEWEST_PATHS, MOST_PATHS = 128, 1 << 13, 1 << 17  # remembered; the most take 18 MB
FIELD_BITS = 16  # of each number packed into a queue entry or a visit; the last is the node
FIELD_MASK = (1 << FIELD_BITS) - 1


def new_scratch(worlds: int = 1) -> Storage:
    """Working memory for one thread of a batch."""
    paths = min(max(PATHS_A_WORLD * worlds, FEWEST_PATHS), MOST_PATHS)
    sizes = {"visits": WIDE_SEARCH, "nodes": MOST_NODES, "heap": MOST_NODES}
    return Storage(Scratch, 1, {**sizes, "known_paths": paths})


@inlined
def begin_search(scratch: Scratch, slots: int) -> None:
    """Forget the last search. Its visits now count as empty slots."""
    scratch.search, scratch.visit_slots = scratch.search + 1, slots
    scratch.node_count = scratch.heap_size = 0


@inlined
def reach(scratch: Scratch, cell: Cell) -> tuple[int, bool]:
    """The number of a cell's node, and whether this is the first time that it is reached."""
    visits, key = scratch.visits, cell_key(*cell)
    at = scatter(key, scratch.visit_slots)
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
    """Queue a node: its number, under whatever it is ranked by."""
    heap, at = scratch.heap, scratch.heap_size
    scratch.heap_size += 1
    while at > 0 and heap[(at - 1) // 2] > entry:
        heap[at], at = heap[(at - 1) // 2], (at - 1) // 2
    heap[at] = entry


@inlined
def pop(scratch: Scratch) -> int:
    """Take the least entry."""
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
