"""What a NumPy task's functions are given: the mission's observation of every world, by name."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from oresund.errors import OresundError, unknown_name

Column = NDArray[np.float32]
OFFSETS = ("dx", "dy", "dz", "distance")


class Nearest(NamedTuple):
    """Where an entity is from the agent, in blocks. All are 0 in a world that has none in range."""

    dx: Column
    dy: Column
    dz: Column
    distance: Column
    found: NDArray[np.bool_]


class Legend:
    """Where each name is in the observation."""

    def __init__(self, names: Sequence[str]) -> None:
        self.places = {name: place for place, name in enumerate(names)}

    def place_of(self, name: str) -> int:
        if name not in self.places:
            raise OresundError(
                f"{unknown_name('observation', name, self.places)} The mission's "
                "ObservationFrom... handlers decide which there are."
            )
        return self.places[name]

    @cached_property
    def entities(self) -> dict[str, NDArray[np.intp]]:
        """For each kind, and each listed entity: the places of that kind's flag and the offsets."""
        listed = [name.removesuffix("present") for name in self.places if name.endswith(".present")]
        fields = [name.rpartition(".")[2] for name in self.places if name.startswith(tuple(listed))]
        return {
            kind: np.array([[self.places[each + f] for f in (kind, *OFFSETS)] for each in listed])
            for kind in dict.fromkeys(fields)
            if kind not in ("present", "amount", *OFFSETS)
        }


class View:
    """One moment. Everything in it has a row for each world.

    Attributes:
        numbers: The mission's whole observation. `view["Life"]` is one column of it.
        steps: Taken so far in this episode.
        reward: What the mission's own handlers paid for the last step.
        action: That led here, as (worlds, numbers in an action). Zeros outside a step.
        parameters: The task's `PARAMETERS`, with any changes.
    """

    def __init__(
        self,
        legend: Legend,
        numbers: NDArray[np.float32],
        steps: NDArray[Any],
        parameters: Mapping[str, float],
        action: NDArray[np.float32],
        reward: NDArray[np.float64],
    ) -> None:
        self.numbers = numbers.view()
        self.numbers.flags.writeable = False  # `now.x -= 1` would change what others see
        self.steps, self.parameters, self.action, self.reward = steps, parameters, action, reward
        self._legend = legend
        self._nearest: dict[str, Nearest] = {}

    def __len__(self) -> int:
        return len(self.numbers)

    def __getitem__(self, name: str) -> Column:
        return self.numbers[:, self._legend.place_of(name)]

    x = property(lambda self: self["XPos"])
    y = property(lambda self: self["YPos"])
    z = property(lambda self: self["ZPos"])

    def nearest(self, kind: str) -> Nearest:
        """The nearest mob or dropped item of a kind, such as `"Zombie"` or `"diamond"`."""
        if kind not in self._nearest:
            self._nearest[kind] = self._find(kind)
        return self._nearest[kind]

    def _find(self, kind: str) -> Nearest:
        if kind not in self._legend.entities:
            raise OresundError(
                f"{unknown_name('kind of entity', kind, self._legend.entities)} The mission must "
                "draw one, and have ObservationFromNearbyEntities."
            )
        places, worlds = self._legend.entities[kind], np.arange(len(self))
        is_kind = self.numbers[:, places[:, 0]] > 0
        best = np.where(is_kind, self.numbers[:, places[:, -1]], np.inf).argmin(axis=1)
        found = is_kind[worlds, best]
        offsets = self.numbers[worlds, places[best, 1:].T] * found
        offsets.flags.writeable = False
        dx, dy, dz, distance = offsets
        return Nearest(dx, dy, dz, distance, found)
