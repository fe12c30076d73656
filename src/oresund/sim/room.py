"""The arrays of a batch of episodes: how large they start, and how they grow."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from oresund.game.blocks import BRICK_CELLS
from oresund.game.state import (
    ARROW_ROOM,
    CHANGE_ROOM,
    CONTAINER_ROOM,
    DUE_ROOM,
    INVENTORY_SLOTS,
    ITEM_ROOM,
    LIVING_ROOM,
    MOST_LAMPS,
    World,
)
from oresund.kernels import dtype_of, inlined
from oresund.kernels.hashing import Slot, rehash, slots_for
from oresund.kernels.storage import Storage, bytes_each
from oresund.memory import Need, require_room
from oresund.sim.rules import MOST_TOUCHED
from oresund.sim.state import COMMAND_ROOM, TOUCH_ROOM, Episode

HOOK_COMMANDS = 16  # that a task's hooks may send between two ticks


class Room(NamedTuple):
    """How many of each thing a world can hold."""

    agents: int = 1
    rules: int = 0
    task_words: int = 1
    living: int = 1
    items: int = 1
    carts: int = 0
    arrows: int = 0
    containers: int = 0
    due: int = 0
    sightings: int = 0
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
            "carts": self.carts,
            "arrows": self.arrows,
            "containers": self.containers,
            "due": self.due,
            "sightings": self.sightings,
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
    ARROW_ROOM: "arrows",
    CONTAINER_ROOM: "containers",
    DUE_ROOM: "due",
    TOUCH_ROOM: "touches",
    COMMAND_ROOM: "commands",
}


class Episodes(Storage):
    """A batch of episodes, which can make room for more."""

    def __init__(self, count: int, room: Room) -> None:
        _require_memory(count, room)
        super().__init__(Episode, count, room.capacities())
        self.room = room

    def make_room(self) -> None:
        """Grow the arrays that any world is short of."""
        short_of = self.heads["world"]["short_of"]
        self.room = self.room.grown(int(np.bitwise_or.reduce(short_of)))
        _require_memory(len(self.heads), self.room)
        short_of[:] = 0
        for name, length in self.room.capacities().items():
            if length > self.arrays[name].shape[1]:
                self.replace(name, _lengthened(self.arrays[name], length))


def _require_memory(count: int, room: Room) -> None:
    each = bytes_each(Episode, room.capacities())
    require_room(Need(count * each, f"{count:,} worlds of {each:,} bytes", "Use fewer envs."))


def _lengthened(old: NDArray[Any], length: int) -> NDArray[Any]:
    new = np.zeros((len(old), length), old.dtype)
    if old.dtype == dtype_of(Slot):
        rehash(old, new)
    else:
        new[:, : old.shape[1]] = old
    return new


@inlined
def has_room(episode: Episode) -> bool:
    """Whether the most that a tick can add would fit. If not, `short_of` says what is lacking."""
    world, plan = episode.world, episode.plan
    if world.item_count + world.living_count + world.container_count > len(world.items):
        world.short_of |= ITEM_ROOM
    if world.arrow_count + world.container_count > len(world.arrows):
        world.short_of |= ARROW_ROOM
    if world.due_bound > len(world.due):
        world.short_of |= DUE_ROOM
    if (world.changed_bricks + world.scene.live_bricks) * BRICK_CELLS > len(world.changes):
        world.short_of |= CHANGE_ROOM
    touched = MOST_TOUCHED * plan.touch_rules * (episode.command_count + 1)
    if 2 * (episode.touch_count + touched) > len(episode.touches):
        world.short_of |= TOUCH_ROOM
    if episode.command_count + plan.most_commands + HOOK_COMMANDS > len(episode.commands):
        world.short_of |= COMMAND_ROOM
    return not world.short_of


@inlined
def insist_on_room(world: World) -> None:
    """After a hook that cannot be run again, a shortage would mean that something was lost."""
    if world.short_of:
        raise RuntimeError("only a task's reset hook may draw blocks or add entities")
