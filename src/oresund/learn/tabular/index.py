"""A hash map from states to their rows in a table. States are compared by their bits."""

from oresund.kernels import Rows, Table, inlined, kernel
from oresund.kernels.hashing import GOLDEN, scatter

UNSEEN = 0  # the row of every state that is not in the table, and so the mark of an empty slot


@inlined
def _digest(state: Rows[int]) -> int:
    digest = 0
    for bits in state:
        digest ^= bits
        digest = (digest ^ digest >> 32) * GOLDEN  # round numbers differ only in their top bits
    return digest


@inlined
def _equal(first: Rows[int], second: Rows[int]) -> bool:
    for place in range(len(first)):
        if first[place] != second[place]:
            return False
    return True


@inlined
def _slot_of(slots: Rows[int], known: Table[int], state: Rows[int]) -> int:
    """The slot that holds the state's row, or the empty one where it would go."""
    slot = scatter(_digest(state), len(slots))
    while slots[slot] != UNSEEN and not _equal(known[slots[slot]], state):
        slot = slot + 1 & len(slots) - 1
    return slot


@kernel
def find_rows(slots: Rows[int], known: Table[int], states: Table[int], rows: Rows[int]) -> None:
    """Fill in the row of each state."""
    for each in range(len(states)):
        rows[each] = slots[_slot_of(slots, known, states[each])]


@kernel
def add_rows(
    slots: Rows[int], known: Table[int], last: int, states: Table[int], rows: Rows[int]
) -> int:
    """Like `find_rows`, but new states get the rows after `last`. Return the new last row."""
    for each in range(len(states)):
        slot = _slot_of(slots, known, states[each])
        if slots[slot] == UNSEEN:
            last += 1
            slots[slot] = last
            for place in range(len(states[each])):
                known[last][place] = states[each][place]
        rows[each] = slots[slot]
    return last
