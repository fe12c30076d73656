"""A mission made ready to simulate."""

import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

from oresund.mission import Mission, MissionError
from oresund.sim.decorators import Decor
from oresund.sim.origins import Origins
from oresund.sim.palette import Palette, palette_of
from oresund.sim.room import Episodes, Room
from oresund.sim.rulebook import Rulebook, rulebook
from oresund.sim.senses import Layout, lay_out
from oresund.sim.shortfalls import Shortfalls
from oresund.sim.support import chat_refusals, notes_on, refuse_unsupported
from oresund.sim.terrain import Terrain, shared_terrain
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
class Setting:
    """A mission, its blocks, how it starts, its rules and observation, and notes for its author."""

    mission: Mission
    terrain: Terrain
    start: Episodes
    decor: Decor
    rules: Rulebook
    palette: Palette
    senses: Layout
    notes: tuple[str, ...]
    shortfalls: Shortfalls

    def __reduce__(self) -> tuple[Any, ...]:
        return compile_mission, (self.mission, self.rules.goal)


def compile_mission(mission: Mission, goal: Sequence[str] = ()) -> Setting:
    """Check that a mission can run here, and draw it into a new world for a batch to share."""
    with blamed_on(mission):
        refuse_unsupported(mission, can_chat=False)
        notes = _Notes(notes_on(mission))
        for _, problem in chat_refusals(mission):
            notes.tell(f"a Malmo program cannot play this, for a ChatMatch's {problem}")
        stage = Origins(notes.tell).new_stage(mission)
        decor = Decor(mission, for_batch=True)
        stage.set_up(mission, decor)
        start = stage.episodes
        terrain = shared_terrain(stage.terrain, start, stage.live_bricks)
        terrain = replace(terrain, decorated=decor.stock.states)
        start.resize(_room_in_use(start)._replace(**decor.room))
        palette = palette_of(mission, terrain, start, decor.stock)
        senses = lay_out(mission, palette)
        rules = rulebook(mission, goal)
        return Setting(
            mission, terrain, start, decor, rules, palette, senses, notes.close(), stage.shortfalls
        )


def all_notes(setting: Setting) -> list[str]:
    """Its own, and those on the far parts of a save, which take too long to read at each load."""
    if not setting.terrain.archive:
        return list(setting.notes)
    from oresund.sim.saves.surveying import notes_on_the_rest

    far = notes_on_the_rest(setting.terrain.archive, setting.start, setting.shortfalls)
    return [*setting.notes, *(f"farther out, {each}" for each in far if each not in setting.notes)]


def _room_in_use(start: Episodes) -> Room:
    world = start.first["world"]
    counted = {"living": "living", "due": "due", "effects": "effect", "chores": "chore"}
    counted |= {f"{name}s": name for name in ("item", "cart", "arrow", "container")}
    used = {name: int(world[f"{count}_count"]) for name, count in counted.items()}
    return Room(agents=start.room.agents, visits=int(start.first["visit_count"]), **used)


@contextmanager
def blamed_on(mission: Mission) -> Iterator[None]:
    """Add the mission's file to errors about its elements."""
    try:
        yield
    except MissionError as error:
        error.source = mission.source
        raise
