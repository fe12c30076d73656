"""The arrays of a batch of episodes: how large they start, and how they grow."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from oresund.game.blocks import BRICK_CELLS
from oresund.game.state import CHANGE_ROOM, INVENTORY_SLOTS, ITEM_ROOM, LIVING_ROOM, MOST_LAMPS
from oresund.kernels import dtype_of
from oresund.kernels.hashing import Slot, rehash, slots_for
from oresund.kernels.storage import Storage
from oresund.sim.state import COMMAND_ROOM, TOUCH_ROOM, Episode


class Room(NamedTuple):
    """How many of each thing a world can hold."""

    agents: int = 1
    rules: int = 0
    task_words: int = 1
    living: int = 1
    items: int = 1
    bricks: int = 0
    touches: int = 0
    commands: int = 32

    def capacities(self) -> dict[str, int]:
        """The length of each array of an `Episode`."""
        return {
            "living": self.living,
            "minds": self.living,
            "players": self.agents,
            "agents": self.agents,
            "inventory": self.agents * INVENTORY_SLOTS,
            "items": self.items,
            "events": self.agents * (self.items + self.living),
            "lamps": MOST_LAMPS,
            "changes": self.bricks * BRICK_CELLS,
            "change_index": slots_for(self.bricks),
            "touches": slots_for(self.touches),
            "commands": self.commands,
            "memories": self.rules,
            "task": self.task_words,
        }

    def grown(self, short_of: int) -> "Room":
        """With half as much again of whatever is short."""
        sizes = self._asdict()
        return self._replace(
            **{name: sizes[name] * 3 // 2 + 1 for bit, name in _SHORTAGES.items() if short_of & bit}
        )


_SHORTAGES = {
    LIVING_ROOM: "living",
    ITEM_ROOM: "items",
    CHANGE_ROOM: "bricks",
    TOUCH_ROOM: "touches",
    COMMAND_ROOM: "commands",
}


class Episodes(Storage):
    """A batch of episodes, which can make room for more."""

    def __init__(self, count: int, room: Room) -> None:
        super().__init__(Episode, count, room.capacities())
        self.room = room

    def make_room(self) -> None:
        """Grow the arrays that any world is short of."""
        short_of = self.heads["world"]["short_of"]
        self.room = self.room.grown(int(np.bitwise_or.reduce(short_of)))
        short_of[:] = 0
        for name, length in self.room.capacities().items():
            if length > self.arrays[name].shape[1]:
                self.replace(name, _lengthened(self.arrays[name], length))


def _lengthened(old: NDArray[Any], length: int) -> NDArray[Any]:
    new = np.zeros((len(old), length), old.dtype)
    if old.dtype == dtype_of(Slot):
        rehash(old, new)
    else:
        new[:, : old.shape[1]] = old
    return new
