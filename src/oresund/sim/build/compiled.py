"""Compiling a mission: building its starting world, its rules and its observation spec."""

import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

from oresund.mission import Mission, MissionError
from oresund.sim.build.generators import WorldSource
from oresund.sim.build.terrain import Terrain, shared_terrain
from oresund.sim.capacity import Capacities, EpisodeBatch
from oresund.sim.decorators import Decor
from oresund.sim.diagnostics.limitations import Shortfalls
from oresund.sim.diagnostics.unsupported import chat_refusals, notes_on, refuse_unsupported
from oresund.sim.observations.spec import (
    ObservationSpec,
    Vocabulary,
    observation_spec_of,
    vocabulary_of,
)
from oresund.sim.rewards.compiler import RuleTable, compile_rules
from oresund.terminal import escaped


class MissionNote(UserWarning):
    """Something about how a mission runs here that its author should know."""


class _Notes:
    """Collects notes while a mission loads. Later ones, from far parts of a save, are warnings."""

    def __init__(self, first: Iterable[str]) -> None:
        self._reported, self._loading = dict.fromkeys(first), True

    def add(self, note: str) -> None:
        if note not in self._reported and not self._loading:
            warnings.warn(escaped(note), MissionNote, stacklevel=1)
        self._reported[note] = None

    def close(self) -> tuple[str, ...]:
        self._loading = False
        return tuple(self._reported)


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
            notes.add(f"a Malmo program cannot play this, for a ChatMatch's {problem}")
        builder = WorldSource(notes.add).new_builder(mission)
        decor = Decor(mission, for_batch=True)
        builder.set_up(mission, decor)
        start = builder.episodes
        terrain = shared_terrain(builder.terrain, start, builder.live_bricks)
        terrain = replace(terrain, decorated=decor.stock.states)
        start.resize(_capacities_in_use(start)._replace(**decor.capacities))
        vocabulary = vocabulary_of(mission, terrain, start, decor.stock)
        senses = observation_spec_of(mission, vocabulary)
        rules = compile_rules(mission, goal)
        return CompiledMission(
            mission,
            terrain,
            start,
            decor,
            rules,
            vocabulary,
            senses,
            notes.close(),
            builder.shortfalls,
        )


def all_notes(compiled: CompiledMission) -> list[str]:
    """The mission's notes, and those on the far parts of a save, which are slow to read."""
    if not compiled.terrain.archive:
        return list(compiled.notes)
    from oresund.sim.saves.streaming import notes_on_the_rest
    from oresund.sim.saves.world_file import Archive

    assert isinstance(compiled.terrain.archive, Archive)
    far = notes_on_the_rest(compiled.terrain.archive, compiled.start, compiled.shortfalls)
    return [
        *compiled.notes,
        *(f"farther out, {each}" for each in far if each not in compiled.notes),
    ]


def _capacities_in_use(start: EpisodeBatch) -> Capacities:
    world = start.first["world"]
    names = ("item", "cart", "projectile", "container", "block_tick", "effect", "update")
    counted = {"living": "living", **{f"{name}s": name for name in names}}
    used = {name: int(world[f"{count}_count"]) for name, count in counted.items()}
    return Capacities(
        agents=start.capacities.agents, visits=int(start.first["visit_count"]), **used
    )


@contextmanager
def blamed_on(mission: Mission) -> Iterator[None]:
    """Add the mission's file to errors about its elements."""
    try:
        yield
    except MissionError as error:
        error.source = mission.source
        raise
