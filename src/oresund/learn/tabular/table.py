"""MERGED: A hash map from states to their rows in a table. States are compared by their bits.

How observations become states, and what a table's columns stand for.

A table of action values that grows as states are met.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, Literal, Self

import numpy as np
import torch
from numpy.typing import ArrayLike, NDArray
from torch import Tensor

from oresund.errors import OresundError
from oresund.kernels import Rows, Table, inlined, kernel
from oresund.kernels.hashing import GOLDEN, scatter, slots_for
from oresund.learn.checked import Checked
from oresund.learn.interface import FORMAT_VERSION
from oresund.learn.settings import Count, Index, Positive
from oresund.learn.spaces import Actions, Observations
from oresund.learn.state import WEIGHTS, Saved, check_fit
from oresund.memory import Need, require_memory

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


@dataclass(frozen=True, kw_only=True)
class TableBlueprint(Checked):
    """All that it takes to use a table, bar its contents."""

    joint_actions: ClassVar[bool] = True

    format_version: Count = FORMAT_VERSION
    head: Literal["table"] = "table"
    observations: Observations
    actions: Actions
    inputs: tuple[Index, ...] | None
    resolution: Positive | None

    def __post_init__(self) -> None:
        super().__post_init__()
        self.actions.require_listable()
        size = self.observations.size
        if self.inputs is not None and not (self.inputs and max(self.inputs) < size):
            raise OresundError(
                f"inputs must list some of the observation's indices, 0 to {size - 1:,}; "
                f"got {list(self.inputs)}."
            )

    @property
    def width(self) -> int:
        """How many numbers make up a state."""
        return self.observations.size if self.inputs is None else len(self.inputs)

    @cached_property
    def columns(self) -> NDArray[np.int64]:
        """The index in the flattened observation of each of a state's numbers."""
        return np.arange(self.observations.size) if self.inputs is None else np.array(self.inputs)

    def encode(self, batch: ArrayLike) -> NDArray[np.float64]:
        """The state of each observation, as a new array of (batch, inputs)."""
        space = self.observations
        # A Box is read as float32, so that a 1.6 that a user types is the 1.6 that an env gave.
        rows: NDArray[Any] = np.asarray(batch, np.float64 if space.choices else np.float32)
        rows = rows.reshape(-1, space.size)
        if self.inputs is not None:
            rows = rows.take(self.columns, 1)
        if self.resolution is not None:
            rows = np.floor(rows / self.resolution)
        return rows.astype(np.float64, order="C") + 0.0  # the sum turns -0.0 into 0.0


NUMBER_BYTES = 8
MOST_FRACTIONS = 10_000  # an input with more values between whole numbers is a continuous one
FEWER_STATES = (
    "Use the dqn or ppo learner, or make fewer states: list only some of the observation in "
    "inputs, or set a coarser resolution."
)

States = NDArray[np.float64]


class ValueTable:
    """Rows 1 to `size` belong to states, in the order they were met. Row `UNSEEN` never changes."""

    def __init__(
        self, blueprint: TableBlueprint, initial: NDArray[np.float64], rows: int = 1
    ) -> None:
        """`initial` is the value of each action in a new state."""
        size = rows * (blueprint.width + 2 * len(initial)) * NUMBER_BYTES
        require_memory(Need(size, f"a table for {rows:,} states", FEWER_STATES))
        self.size = 0
        self.values = np.full((rows, len(initial)), initial, np.float64)
        self.visits = np.zeros(self.values.shape, np.int64)
        self._blueprint = blueprint
        self._known = np.zeros((rows, blueprint.width), np.int64)  # the bits of each state
        self._slots = np.zeros(slots_for(rows), np.int64)

    @classmethod
    def from_weights(cls, blueprint: TableBlueprint, weights: Mapping[str, Tensor]) -> Self:
        """Undo `weights`."""
        rows = weights["states"].shape[:1] if "states" in weights else (0,)
        inputs, actions = blueprint.width, blueprint.actions.combinations
        shapes = {"states": (*rows, inputs), "values": (*rows, actions), "initial": (actions,)}
        check_fit(shapes, weights, WEIGHTS)
        saved = Saved(weights, WEIGHTS)
        for name in shapes:
            saved.require_finite(name)
        states, values, initial = (np.ascontiguousarray(saved[name], np.float64) for name in shapes)
        table = cls(blueprint, initial)
        table.add(states)
        if states.shape != table.states.shape:
            raise OresundError("cannot use the saved weights: they list a state twice.")
        table.values[table.filled] = values
        return table

    def weights(self) -> dict[str, Tensor]:
        return {
            "states": torch.tensor(self.states),
            "values": torch.tensor(self.values[self.filled]),
            "initial": torch.tensor(self.values[UNSEEN]),
        }

    @property
    def filled(self) -> slice:
        """The rows that belong to states."""
        return slice(1, self.size + 1)

    @property
    def states(self) -> States:
        return self._known[self.filled].view(np.float64)

    def find(self, states: States) -> NDArray[np.int64]:
        """The row of each state."""
        rows = np.empty(len(states), np.int64)
        find_rows(self._slots, self._known, self._bits(states), rows)
        return rows

    def add(self, states: States) -> NDArray[np.int64]:
        """The row of each state, new if need be. It may replace `values` and `visits`."""
        if self.size + len(states) >= len(self.values):
            self._grow(2 * (self.size + len(states)) + 1)
        rows, before = np.empty(len(states), np.int64), self.size
        self.size = add_rows(self._slots, self._known, before, self._bits(states), rows)
        if self.size > before and not np.isfinite(self.states[before:]).all():
            raise OresundError("an observation is not finite, so it cannot be a state.")
        return rows

    def require_discrete(self) -> None:
        """Raise if the states so far show an input to be continuous. It reads them all."""
        for column, numbers in zip(self._blueprint.columns, self.states.T, strict=True):
            if (count := len(np.unique(numbers[numbers % 1 != 0]))) > MOST_FRACTIONS:
                raise OresundError(
                    f"input {column} of the observation is continuous: it has taken {count:,} "
                    f"values, and a table needs states that recur. {FEWER_STATES}"
                )

    def _bits(self, states: States) -> NDArray[np.int64]:
        bits, width = states.view(np.int64), self._known.shape[1]
        if bits.shape[1:] != (width,):
            raise OresundError(f"expected states shaped (batch, {width}); got {states.shape}.")
        return bits

    def _grow(self, rows: int) -> None:
        """The arrays change all at once, so that Ctrl-C cannot leave some of them too short."""
        grown = ValueTable(self._blueprint, self.values[UNSEEN], rows)
        grown.add(self.states)
        grown.values[self.filled] = self.values[self.filled]
        grown.visits[self.filled] = self.visits[self.filled]
        vars(self).update(vars(grown))
