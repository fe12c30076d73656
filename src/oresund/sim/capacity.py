"""The arrays of a batch of episodes: how large they start, and how they grow."""

import math
from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from oresund.game import state as game
from oresund.game.capacity import has_room_to_tick
from oresund.game.world.storage import BRICK_CELLS, CHUNK_BITS
from oresund.kernels import dtype_of, inlined, kernel
from oresund.kernels.hashing import Slot, rehash, slots_for
from oresund.kernels.storage import Storage, bytes_each
from oresund.memory import Need, require_room
from oresund.sim.rewards.rules import MOST_TOUCHED
from oresund.sim.state import COMMAND_ROOM, ROAMING, TOUCH_ROOM, Episode
from oresund.sim.subsystems import LOADED, load_mechanics

HOOK_COMMANDS = 16  # that a task's hooks may send between two ticks
EVENTS_A_DEED = 8  # the most is crafting's: five ingredients and a product

T = TypeVar("T")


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
    chores: int = 0
    effects: int = 0
    earnings: int = 0
    subgoals: int = 0
    props: int = 0
    workspace: int = 0
    visits: int = 0

    def capacities(self) -> dict[str, int]:
        """The length of each array of an `Episode`."""
        return {
            **self._asdict(),
            "minds": self.living,
            "players": self.agents,
            "inventory": self.agents * game.INVENTORY_SLOTS,
            "contents": self.containers * game.CHEST_SLOTS,
            "events": self.agents * (self.items + self.living) + self.arrows + EVENTS_A_DEED,
            "lamps": game.MOST_LAMPS,
            "changes": self.bricks * BRICK_CELLS,
            "change_index": slots_for(self.bricks),
            "touches": slots_for(self.touches),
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
    game.LIVING_ROOM: "living",
    game.ITEM_ROOM: "items",
    game.CHANGE_ROOM: "bricks",
    game.ARROW_ROOM: "arrows",
    game.CONTAINER_ROOM: "containers",
    game.DUE_ROOM: "due",
    game.CHORE_ROOM: "chores",
    game.EFFECT_ROOM: "effects",
    game.CART_ROOM: "carts",
    TOUCH_ROOM: "touches",
    COMMAND_ROOM: "commands",
}


class Episodes(Storage):
    """A batch of episodes, which can make room for more."""

    def __init__(self, count: int, room: Room) -> None:
        require_room(memory_of(count, room))
        super().__init__(Episode, count, room.capacities())
        self.room = room
        self.explore: Callable[[Episodes, int], None] | None = None  # brings a save into a world
        self.point("mechanics", LOADED)

    def make_room(self) -> None:
        """Grow the arrays that any world is short of, and load the mechanics that any wants."""
        worlds = self.heads["world"]
        short_of = int(np.bitwise_or.reduce(worlds["short_of"]))
        if short_of & game.MECHANIC:
            load_mechanics(int(np.bitwise_or.reduce(worlds["wants"])))
        self.resize(self.room.grown(short_of))
        strayed = np.flatnonzero(worlds["short_of"] & game.UNEXPLORED).tolist()
        worlds["short_of"] = 0
        for index in strayed:
            assert self.explore
            self.explore(self, index)

    def resize(self, room: Room) -> None:
        """Make each array as long as `room` says. What is in use must fit."""
        require_room(memory_of(len(self.heads), room))
        self.room, lengths = room, room.capacities()
        for name, array in self.arrays.items():
            if lengths[name] != array.shape[1]:
                self.replace(name, _resized(array, lengths[name]))

    def copy(self) -> "Episodes":
        """Another batch just like this one, which refers to the same scene and plan."""
        other = Episodes(len(self.heads), self.room)
        other._targets, other.explore = dict(self._targets), self.explore
        other.overwrite(self.heads, self.arrays)
        return other

    def call(self, kernel: Callable[..., T], *arguments: Any, index: int = 0) -> T:
        """Call a kernel on one world, and again for as long as it runs short of room."""
        world = self.heads[index]["world"]
        result = kernel(world, *arguments)
        while world["short_of"]:
            self.make_room()
            result = kernel(world, *arguments)
        return result


@lru_cache(maxsize=64)
def _bytes_each(room: Room) -> int:
    return bytes_each(Episode, room.capacities())


def memory_of(count: int, room: Room) -> Need:
    """That of `count` worlds."""
    each = _bytes_each(room)
    return Need(count * each, f"{count:,} worlds of {each:,} bytes", "Use fewer envs.")


def _resized(old: NDArray[Any], length: int) -> NDArray[Any]:
    new = np.zeros((len(old), length), old.dtype)
    if old.dtype == dtype_of(Slot):
        rehash(old, new)
    else:
        kept = min(length, old.shape[1]) * old.itemsize  # as bytes, which NumPy copies far faster
        new.view(np.uint8)[:, :kept] = old.view(np.uint8)[:, :kept]
    return new


@inlined
def has_room(episode: Episode) -> bool:
    """Whether the most that a tick can add would fit. If not, `short_of` says what is lacking."""
    world, plan = episode.world, episode.plan
    touched = MOST_TOUCHED * plan.touch_rules * (episode.command_count + 1)
    if 2 * (episode.touch_count + touched) > len(episode.touches):
        world.short_of |= TOUCH_ROOM
    if episode.command_count + plan.most_commands + HOOK_COMMANDS > len(episode.commands):
        world.short_of |= COMMAND_ROOM
    if episode.visit_count and not world.mid_tick and first_stray(episode) != game.NOBODY:
        world.short_of |= game.UNEXPLORED
    return has_room_to_tick(world, episode.command_count)


@kernel
def first_stray(episode: Episode) -> int:
    """The role of a player who is too far from every visit, or NOBODY."""
    for role in range(len(episode.agents)):
        body = episode.world.living[role]
        x, z = math.floor(body.x) >> CHUNK_BITS, math.floor(body.z) >> CHUNK_BITS
        for number in range(episode.visit_count - 1, -1, -1):
            visit = episode.visits[number]
            if max(abs(visit.x - x), abs(visit.z - z)) <= ROAMING:
                break
        else:
            return role
    return game.NOBODY


@inlined
def insist_on_room(world: game.World) -> None:
    """After a hook that cannot be run again, a shortage would mean that something was lost."""
    if world.short_of & ~game.UNEXPLORED:  # that one leads to an error of its own
        raise RuntimeError("only a task's reset hook may draw blocks or add entities")
