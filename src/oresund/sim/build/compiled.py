"""A mission made ready to simulate."""

import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

from oresund.mission import Mission, MissionError
from oresund.sim.decorators import Decor
from oresund.sim.build.generators import WorldSource
from oresund.sim.observations.spec import Vocabulary
from oresund.sim.observations.spec import vocabulary_of
from oresund.sim.capacity import EpisodeBatch
from oresund.sim.capacity import Capacities
from oresund.sim.rewards.compiler import RuleTable
from oresund.sim.rewards.compiler import compile_rules
from oresund.sim.observations.spec import ObservationSpec
from oresund.sim.observations.spec import lay_out
from oresund.sim.diagnostics.limitations import Shortfalls
from oresund.sim.diagnostics.unsupported import chat_refusals
from oresund.sim.diagnostics.unsupported import notes_on
from oresund.sim.diagnostics.unsupported import refuse_unsupported
from oresund.sim.build.terrain import Terrain
from oresund.sim.build.terrain import shared_terrain
from oresund.terminal import escaped


class MissionNote(UserWarning):
    """Something about how a mission runs here that its author should know."""


class _Notes:
    """Lists notes while a mission loads. Later ones, from far parts of a save, are warnings."""

    def __init__(self, first: Iterable[str]) -> None:
        self._told, self._loading = dict.fromkeys(first), True

    def tell(self, note: str) -> None:
        if note not in self._told and not self._loading:
            warnings.warn(escaped(note), MissionNote, stacklevel=1)
        self._told[note] = None

    def close(self) -> tuple[str, ...]:
        self._loading = False
        return tuple(self._told)


@dataclass(frozen=True)
class CompiledMission:
    """A mission, its blocks, how it starts, its rules and observation, and notes for its author."""

    mission: Mission
    terrain: Terrain
    start: EpisodeBatch
    decor: Decor
    rules: RuleTable
    vocabulary: Vocabulary
    senses: ObservationSpec
    notes: tuple[str, ...]
    shortfalls: Shortfalls

    def __reduce__(self) -> tuple[Any, ...]:
        return compile_mission, (self.mission, self.rules.goal)


def compile_mission(mission: Mission, goal: Sequence[str] = ()) -> CompiledMission:
    """Check that a mission can run here, and draw it into a new world for a batch to share."""
    with blamed_on(mission):
        refuse_unsupported(mission, can_chat=False)
        notes = _Notes(notes_on(mission))
        for _, problem in chat_refusals(mission):
            notes.tell(f"a Malmo program cannot play this, for a ChatMatch's {problem}")
        builder = WorldSource(notes.tell).new_builder(mission)
        decor = Decor(mission, for_batch=True)
        builder.set_up(mission, decor)
        start = builder.episodes
        terrain = shared_terrain(builder.terrain, start, builder.live_bricks)
        terrain = replace(terrain, decorated=decor.stock.states)
        start.resize(_capacities_in_use(start)._replace(**decor.capacities))
        vocabulary = vocabulary_of(mission, terrain, start, decor.stock)
        senses = lay_out(mission, vocabulary)
        rules = compile_rules(mission, goal)
        return CompiledMission(
            mission, terrain, start, decor, rules, vocabulary, senses, notes.close(), builder.shortfalls
        )


def all_notes(compiled: CompiledMission) -> list[str]:
    """Its own, and those on the far parts of a save, which take too long to read at each load."""
    if not compiled.terrain.archive:
        return list(compiled.notes)
    from oresund.sim.saves.streaming import notes_on_the_rest

    far = notes_on_the_rest(compiled.terrain.archive, compiled.start, compiled.shortfalls)
    return [*compiled.notes, *(f"farther out, {each}" for each in far if each not in compiled.notes)]


def _capacities_in_use(start: EpisodeBatch) -> Capacities:
    world = start.first["world"]
    names = ("item", "cart", "projectile", "container", "block_tick", "effect", "update")
    counted = {"living": "living", **{f"{name}s": name for name in names}}
    used = {name: int(world[f"{count}_count"]) for name, count in counted.items()}
    return Capacities(agents=start.capacities.agents, visits=int(start.first["visit_count"]), **used)


@contextmanager
def blamed_on(mission: Mission) -> Iterator[None]:
    """Add the mission's file to errors about its elements."""
    try:
        yield
    except MissionError as error:
        error.source = mission.source
        raise
