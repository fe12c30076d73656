"""MERGED: Bringing a save's entities, containers and block ticks into a world, as its agents come near.

A world that starts as a save has it.

Notes on the parts of a save that no agent starts near.
"""

import heapq
import math
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from oresund import mission as xml
from oresund.game.blocks.containers import find_container, open_container
from oresund.game.blocks.crops import GROWTH_PERIOD
from oresund.game.capacity import reserve
from oresund.game.data.blocks import CONTAINER, CROP, FALLS, LIQUID, TIMED
from oresund.game.geometry import Cell, Point
from oresund.game.state import CHEST_SLOTS, NOBODY, World
from oresund.game.world import scheduler
from oresund.game.world.neighbours import STILL
from oresund.game.world.scheduler import schedule
from oresund.game.world.storage import (
    BLOCK_TICKS_PER_BLOCK,
    CHUNK_BITS,
    block_at,
    flags_at,
    flags_of,
    set_block,
)
from oresund.kernels import kernel
from oresund.kernels.storage import Storage
from oresund.sim.build import entities
from oresund.sim.build.shapes import start_spawner
from oresund.sim.build.world import WorldBuilder
from oresund.sim.capacity import Capacities, EpisodeBatch, first_stray
from oresund.sim.decorators.base import Stock, pooled
from oresund.sim.diagnostics.limitations import Shortfalls
from oresund.sim.live.slash.data_tags import stock_of_goods
from oresund.sim.live.slash.rules import set_rule
from oresund.sim.live.slash.scope import Records, Target
from oresund.sim.saves.chunks import Chunk
from oresund.sim.saves.entities import Resident
from oresund.sim.saves.files import SaveError
from oresund.sim.saves.world_file import REACH, Archive, reached_from

MOST_RESIDENTS = 10_000  # of one visit


class _Site(NamedTuple):
    """One world of a batch, as a `Venue`."""

    episodes: EpisodeBatch
    number: int
    records: Records

    @property
    def episode(self) -> Any:
        return self.episodes.heads[self.number]

    @property
    def world(self) -> Any:
        return self.episode["world"]

    def rows(self, name: str) -> Any:
        return self.episodes.arrays[name][self.number]

    def entity(self, target: Target) -> Any:
        return self.rows(target.array)[target.slot]

    def call(self, kernel: Callable[..., Any], *arguments: Any) -> Any:
        return self.episodes.call(kernel, *arguments, index=self.number)


class Explorer:
    """Serves every world that is made from one stage. It adds the lines of signs to `signs`."""

    def __init__(
        self,
        archive: Archive,
        records: Records,
        signs: dict[Cell, tuple[str, ...]],
        shortfalls: Shortfalls,
        tell: Callable[[str], object],
    ) -> None:
        self._archive, self._records, self._signs = archive, records, signs
        self._shortfalls, self._tell = shortfalls, tell

    def explore(self, episodes: EpisodeBatch, number: int) -> None:
        """Visit the surroundings of each of one world's agents that has strayed."""
        self._archive.raise_any_failure()
        site = _Site(episodes, number, self._records)
        while (role := first_stray(site.episode)) != NOBODY:
            x, z = (math.floor(site.rows("living")[role][axis]) >> CHUNK_BITS for axis in "xz")
            chunks = [self._archive.chunk(*place) for place in _new_places(site, x, z)]
            if sum(len(chunk.residents) for chunk in chunks) > MOST_RESIDENTS:
                raise SaveError(
                    f"the save has more than the limit of {MOST_RESIDENTS:,} entities round chunk "
                    f"{x}, {z}. Remove some of them in Minecraft."
                )
            _note_visit(site, x, z)
            self._bring_in(site, chunks)

    def _bring_in(self, site: _Site, chunks: list[Chunk]) -> None:
        block_flags = 0
        for chunk in chunks:
            block_flags |= chunk.block_flags
        site.world["block_flags"] |= block_flags
        site.world["block_tick_bound"] += BLOCK_TICKS_PER_BLOCK * sum(
            chunk.timed_blocks for chunk in chunks
        )
        site.world["blocks_changed"] = True  # so that what is round each body is looked at again
        for chunk in chunks:
            _start_blocks(site, chunk)
            for resident in chunk.residents:
                _move_in(site, resident)
            for cell, lines in chunk.signs.items():
                self._signs.setdefault(cell, lines)
        self._shortfalls.add(*(chunk.stock for chunk in chunks))
        for note in dict.fromkeys(note for chunk in chunks for note in chunk.notes):
            self._tell(note)


def _new_places(site: _Site, x: int, z: int) -> list[tuple[int, int]]:
    """The chunks round this one that no earlier visit has reached."""
    places = set(reached_from(x, z))
    for other_x, other_z in site.rows("visits")[: site.episode["visit_count"]].tolist():
        if max(abs(other_x - x), abs(other_z - z)) <= 2 * REACH:
            places.difference_update(reached_from(other_x, other_z))
    return sorted(places)


def _note_visit(site: _Site, x: int, z: int) -> None:
    count, capacities = int(site.episode["visit_count"]), site.episodes.capacities
    if count == capacities.visits:
        site.episodes.resize(capacities._replace(visits=2 * count + 1))
    site.rows("visits")[count], site.episode["visit_count"] = (x, z), count + 1


def _start_blocks(site: _Site, chunk: Chunk) -> None:
    """A mission may have drawn over any of them by now."""
    for cell, delay, priority in chunk.ticks:
        site.call(_resume_tick, cell, delay, priority)
    for cell in chunk.crops:
        site.call(_resume_growth, cell)
    for cell, kind in chunk.spawners.items():
        site.call(start_spawner, cell, kind)
    for cell, stacks in chunk.containers.items():
        if (container := site.call(_new_container, cell)) != NOBODY:
            for slot, goods in stacks.items():
                site.rows("contents")[container * CHEST_SLOTS + slot] = goods


def _move_in(site: _Site, resident: Resident) -> None:
    slot = site.call(entities.arrive, resident.kind, resident.at, entities.STILL, 0.0, 0)
    target = Target(entities.array_for(resident.kind), slot)
    if resident.wild:
        site.rows("ai_states")[slot]["wild"] = True
    for edit in resident.edits:
        edit(site, target)


@kernel
def _resume_tick(world: World, cell: Cell, delay: int, priority: int) -> None:
    state = block_at(world, *cell)
    if not reserve(world, 1, 0, 0, 1):
        return
    if flags_of(state) & TIMED:
        schedule(world, cell, delay, priority)
    elif flags_of(state) & LIQUID and state & STILL:
        set_block(world, cell, state & ~STILL)
        scheduler.queue_update(world, scheduler.FLOW, cell, delay, 0)
    elif flags_of(state) & FALLS:
        scheduler.queue_update(world, scheduler.FALL, cell, delay, 0)


@kernel
def _resume_growth(world: World, cell: Cell) -> None:
    if flags_at(world, *cell) & CROP:
        scheduler.queue_update(world, scheduler.GROW, cell, GROWTH_PERIOD, 0)


@kernel
def _new_container(world: World, cell: Cell) -> int:
    """NOBODY if the block has gone, or has been given contents already."""
    if not flags_at(world, *cell) & CONTAINER or find_container(world, cell) != NOBODY:
        return NOBODY
    return open_container(world, cell)


class SavedWorldBuilder(WorldBuilder):
    """Copies of its episodes go on exploring that save."""

    def __init__(
        self,
        archive: Archive,
        capacities: Capacities,
        scratch: Storage | None,
        records: Records | None,
        tell: Callable[[str], object],
    ) -> None:
        super().__init__(archive.terrain, capacities, scratch, tell)
        self._level = level = archive.level
        self._explorer = Explorer(archive, records or Records(0), self.signs, self.shortfalls, tell)
        self.episodes.explore = self._explorer.explore
        self.episodes.first["compass"] = (*level.spawn, 0)
        self.spawn_point = Point(level.spawn.x + 0.5, level.spawn.y, level.spawn.z + 0.5)
        for field, value in level.fields.items():
            set_rule(self.world, field, value)
        for note in level.notes:
            tell(note)

    def _populate(self, mission: xml.Mission) -> None:
        """The first agent is the save's own player, until the mission says otherwise."""
        level, arrays = self._level, self.episodes.arrays
        bodies = arrays["living"][0]
        if not self.episodes.first["visit_count"] and level.player_at:
            if not mission.agents[0].start.inventory:
                self.shortfalls.add(stock_of_goods(level.inventory.values()))
            body = bodies[0]
            body["x"], body["y"], body["z"] = level.player_at
            body["yaw"], body["pitch"] = level.player_angles
            for slot, goods in level.inventory.items():
                arrays["inventory"][0, slot] = goods
        for role, agent in enumerate(mission.agents):
            if at := agent.start.placement:
                bodies[role]["x"], bodies[role]["z"] = at.x, at.z
        self._explorer.explore(self.episodes, 0)


MOST_SURVEYED = 4096  # chunks: a square of 1 km


def notes_on_the_rest(
    archive: Archive, start: EpisodeBatch, shortfalls: Shortfalls
) -> Iterator[str]:
    """The nearest chunks are read first. Damage is only noted, since no agent may come to it."""
    visits = start.arrays["visits"][0, : start.first["visit_count"]].tolist()
    try:
        places = set(archive.places()).difference(*(reached_from(*each) for each in visits))
    except SaveError as error:
        yield str(error)
        return
    x, z = visits[0]
    nearest = heapq.nsmallest(
        MOST_SURVEYED, places, lambda place: ((place[0] - x) ** 2 + (place[1] - z) ** 2, place)
    )
    stock, notes, damage = Stock(), dict[str, None](), list[str]()
    for place in nearest:
        try:
            chunk = archive.decode(*place)[0]
        except SaveError as error:
            damage.append(str(error))
        else:
            stock, notes = pooled([stock, chunk.stock]), notes | dict.fromkeys(chunk.notes)
    yield from (*shortfalls.notes_if(stock), *notes, *damage[:1])
    if unread := len(places) - len(nearest):
        yield f"some chunks were not looked at: {unread:,}. They get their notes when visited."
