"""A mission made ready to simulate."""

from collections.abc import Iterator, Sequence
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
from oresund.sim.support import notes_on, refuse_unsupported
from oresund.sim.terrain import Terrain, shared_terrain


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

    def __reduce__(self) -> tuple[Any, ...]:
        return compile_mission, (self.mission, self.rules.goal)


def compile_mission(mission: Mission, goal: Sequence[str] = ()) -> Setting:
    """Check that a mission can run here, and draw it into a new world for a batch to share."""
    with blamed_on(mission):
        refuse_unsupported(mission)
        notes = dict.fromkeys(notes_on(mission))
        stage = Origins(notes.setdefault).new_stage(mission)
        decor = Decor(mission, for_batch=True)
        stage.set_up(mission, decor)
        start = stage.episodes
        terrain = shared_terrain(stage.terrain, start, stage.live_bricks)
        terrain = replace(terrain, decorated=decor.stock.states)
        start.resize(_room_in_use(start)._replace(**decor.room))
        palette = palette_of(mission, terrain, start, decor.stock)
        senses = lay_out(mission, palette)
        return Setting(
            mission, terrain, start, decor, rulebook(mission, goal), palette, senses, tuple(notes)
        )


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
