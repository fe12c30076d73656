"""How observations become a table's states. It is apart from the table, which loads Numba."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from oresund.errors import OresundError
from oresund.learn.checked import Checked
from oresund.learn.settings import Count, Index, Positive
from oresund.learn.spaces import FORMAT_VERSION, Actions, Observations


@dataclass(frozen=True, kw_only=True)
class TableSpec(Checked):
    """A table's layout. The field names are the keys of a stored policy's description."""

    joint_actions: ClassVar[bool] = True

    format_version: Count = FORMAT_VERSION
    head: Literal["table"] = "table"
    observations: Observations
    actions: Actions
    inputs: tuple[Index, ...] | None
    resolution: Positive | None

    def __post_init__(self) -> None:
        super().__post_init__()
        self.actions.require_enumerable()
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
