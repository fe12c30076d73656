"""The arrays of a batch of episodes: their capacities, and growing them on overflow."""

import math
from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from oresund.game import state as game
from oresund.game.capacity import has_capacity_to_tick
from oresund.game.world.storage import BRICK_CELLS, CHUNK_BITS
from oresund.kernels import dtype_of, inlined, kernel
from oresund.kernels.hashing import Slot, rehash, slots_for
from oresund.kernels.storage import Storage, bytes_each
from oresund.memory import Need, require_memory
from oresund.sim.rewards.rules import MAX_TOUCHED
from oresund.sim.state import COMMAND_OVERFLOW, TOUCH_OVERFLOW, VISIT_RADIUS, Episode
from oresund.sim.subsystems import LOADED, load_subsystems

HOOK_COMMANDS = 16  # commands that a task's hooks may send between two ticks
EVENTS_PER_INTERACTION = 8  # the worst case is crafting: five ingredients and a product
_OVERFLOWS = {
    game.LIVING_OVERFLOW: "living",
    game.ITEM_OVERFLOW: "items",
    game.BRICK_OVERFLOW: "bricks",
    game.PROJECTILE_OVERFLOW: "projectiles",
    game.CONTAINER_OVERFLOW: "containers",
    game.BLOCK_TICK_OVERFLOW: "block_ticks",
    game.UPDATE_OVERFLOW: "updates",
    game.EFFECT_OVERFLOW: "effects",
    game.CART_OVERFLOW: "carts",
    TOUCH_OVERFLOW: "touches",
    COMMAND_OVERFLOW: "commands",
}

T = TypeVar("T")


class Capacities(NamedTuple):
    """How many of each thing a world can hold."""

    agents: int = 1
    rules: int = 0
    task_words: int = 1
    living: int = 1
    items: int = 1
    carts: int = 0
    projectiles: int = 0
    containers: int = 0
    block_ticks: int = 0
    delayed_observations: int = 0
    bricks: int = 0
    touches: int = 0
    commands: int = 32
    updates: int = 0
    effects: int = 0
    reward_totals: int = 0
    subgoals: int = 0
    decorator_states: int = 0
    workspace: int = 0
    loaded_areas: int = 0

    def lengths(self) -> dict[str, int]:
        """The length of each array of an `Episode`."""
        return {
            **self._asdict(),
            "ai_states": self.living,
            "players": self.agents,
            "inventory": self.agents * game.INVENTORY_SLOTS,
            "contents": self.containers * game.CHEST_SLOTS,
            "events": self.agents * (self.items + self.living)
            + self.projectiles
            + EVENTS_PER_INTERACTION,
            "light_sources": game.MAX_LIGHT_SOURCES,
            "changes": self.bricks * BRICK_CELLS,
            "change_index": slots_for(self.bricks),
            "touches": slots_for(self.touches),
            "rule_states": self.rules,
            "task": self.task_words,
        }

    def grown(self, overflow: int) -> "Capacities":
        """A copy in which each capacity with a bit in `overflow` is half as large again."""
        sizes = self._asdict()
        return self._replace(
            **{name: sizes[name] * 3 // 2 + 1 for bit, name in _OVERFLOWS.items() if overflow & bit}
        )


class EpisodeBatch(Storage):
    """A batch of episodes whose arrays grow on demand."""

    def __init__(self, count: int, capacities: Capacities) -> None:
        require_memory(memory_of(count, capacities))
        super().__init__(Episode, count, capacities.lengths())
        self.capacities = capacities
        # Loads the part of a saved world that one world's agents have come near.
        self.explore: Callable[[EpisodeBatch, int], None] | None = None
        self.point("subsystems", LOADED)

    def grow_capacity(self) -> None:
        """Grow the arrays that overflowed, and load the subsystems and chunks that are missing."""
        worlds = self.heads["world"]
        overflow = int(np.bitwise_or.reduce(worlds["overflow"]))
        if overflow & game.SUBSYSTEM_MISSING:
            load_subsystems(int(np.bitwise_or.reduce(worlds["requested_subsystems"])))
        self.resize(self.capacities.grown(overflow))
        unexplored = np.flatnonzero(worlds["overflow"] & game.UNEXPLORED).tolist()
        worlds["overflow"] = 0
        for index in unexplored:
            assert self.explore
            self.explore(self, index)

    def resize(self, capacities: Capacities) -> None:
        """Make each array as long as `capacities` says. What is in use must fit."""
        require_memory(memory_of(len(self.heads), capacities))
        self.capacities, lengths = capacities, capacities.lengths()
        for name, array in self.arrays.items():
            if lengths[name] != array.shape[1]:
                self.replace(name, _resized(array, lengths[name]))

    def copy(self) -> "EpisodeBatch":
        """A copy of the batch, which shares its scene and `MissionParams`."""
        other = EpisodeBatch(len(self.heads), self.capacities)
        other._targets, other.explore = dict(self._targets), self.explore
        other.overwrite(self.heads, self.arrays)
        return other

    def call(self, kernel: Callable[..., T], *arguments: Any, index: int = 0) -> T:
        """Call a kernel on one world, growing the batch and retrying while it overflows."""
        world = self.heads[index]["world"]
        result = kernel(world, *arguments)
        while world["overflow"]:
            self.grow_capacity()
            result = kernel(world, *arguments)
        return result


@lru_cache(maxsize=64)
def _bytes_each(capacities: Capacities) -> int:
    return bytes_each(Episode, capacities.lengths())


def memory_of(count: int, capacities: Capacities) -> Need:
    """The memory that `count` worlds need."""
    each = _bytes_each(capacities)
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
def has_capacity(episode: Episode) -> bool:
    """Whether the most that a tick can add would fit. If not, sets the `overflow` bits."""
    world, params = episode.world, episode.params
    touched = MAX_TOUCHED * params.touch_rules * (episode.command_count + 1)
    if 2 * (episode.touch_count + touched) > len(episode.touches):
        world.overflow |= TOUCH_OVERFLOW
    if episode.command_count + params.max_commands + HOOK_COMMANDS > len(episode.commands):
        world.overflow |= COMMAND_OVERFLOW
    if (
        episode.loaded_area_count
        and not world.mid_tick
        and agent_beyond_loaded_areas(episode) != game.NOBODY
    ):
        world.overflow |= game.UNEXPLORED
    return has_capacity_to_tick(world, episode.command_count)


@kernel
def agent_beyond_loaded_areas(episode: Episode) -> int:
    """The role of a player who is beyond `VISIT_RADIUS` of every `Visit`, or NOBODY."""
    for role in range(len(episode.agents)):
        body = episode.world.living[role]
        x, z = math.floor(body.x) >> CHUNK_BITS, math.floor(body.z) >> CHUNK_BITS
        for number in range(episode.loaded_area_count - 1, -1, -1):
            visit = episode.loaded_areas[number]
            if max(abs(visit.x - x), abs(visit.z - z)) <= VISIT_RADIUS:
                break
        else:
            return role
    return game.NOBODY


@inlined
def require_no_overflow(world: game.World) -> None:
    """Raise if a hook overflowed: it cannot be run again, so what it added would be lost."""
    if world.overflow & ~game.UNEXPLORED:  # UNEXPLORED leads to an error of its own
        raise RuntimeError("only a task's reset hook may draw blocks or add entities")
