"""Bringing a save's entities, containers and block ticks into a world, as its agents come near."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

from oresund.game import agenda
from oresund.game.block_facts import CONTAINER, CROP, FALLS, LIQUID, TIMED
from oresund.game.blocks import CHUNK_BITS, DUE_PER_BLOCK, block_at, set_block, traits_at, traits_of
from oresund.game.containers import find_container, open_container
from oresund.game.farming import GROWTH_PERIOD
from oresund.game.geometry import Cell
from oresund.game.room import reserve
from oresund.game.schedule import schedule
from oresund.game.state import CHEST_SLOTS, NOBODY, World
from oresund.game.stirring import STILL
from oresund.kernels import kernel
from oresund.sim import arrivals
from oresund.sim.live.slash.scope import Records, Target
from oresund.sim.painting import start_spawner
from oresund.sim.room import Episodes, first_stray
from oresund.sim.saves.archive import REACH, Archive, reached_from
from oresund.sim.saves.belongings import Resident
from oresund.sim.saves.chunks import Chunk
from oresund.sim.saves.files import SaveError
from oresund.sim.shortfalls import Shortfalls

MOST_RESIDENTS = 10_000  # of one visit


class _Site(NamedTuple):
    """One world of a batch, as a `Venue`."""

    episodes: Episodes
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

    def explore(self, episodes: Episodes, number: int) -> None:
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
        traits = 0
        for chunk in chunks:
            traits |= chunk.traits
        site.world["traits"] |= traits
        site.world["due_bound"] += DUE_PER_BLOCK * sum(chunk.timed_blocks for chunk in chunks)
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
    count, room = int(site.episode["visit_count"]), site.episodes.room
    if count == room.visits:
        site.episodes.resize(room._replace(visits=2 * count + 1))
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
    slot = site.call(arrivals.arrive, resident.kind, resident.at, arrivals.STILL, 0.0, 0)
    target = Target(arrivals.array_for(resident.kind), slot)
    if resident.wild:
        site.rows("minds")[slot]["wild"] = True
    for edit in resident.edits:
        edit(site, target)


@kernel
def _resume_tick(world: World, cell: Cell, delay: int, priority: int) -> None:
    state = block_at(world, *cell)
    if not reserve(world, 1, 0, 0, 1):
        return
    if traits_of(state) & TIMED:
        schedule(world, cell, delay, priority)
    elif traits_of(state) & LIQUID and state & STILL:
        set_block(world, cell, state & ~STILL)
        agenda.add_chore(world, agenda.FLOW, cell, delay, 0)
    elif traits_of(state) & FALLS:
        agenda.add_chore(world, agenda.FALL, cell, delay, 0)


@kernel
def _resume_growth(world: World, cell: Cell) -> None:
    if traits_at(world, *cell) & CROP:
        agenda.add_chore(world, agenda.GROW, cell, GROWTH_PERIOD, 0)


@kernel
def _new_container(world: World, cell: Cell) -> int:
    """NOBODY if the block has gone, or has been given contents already."""
    if not traits_at(world, *cell) & CONTAINER or find_container(world, cell) != NOBODY:
        return NOBODY
    return open_container(world, cell)
