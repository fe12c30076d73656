"""A mission made ready to simulate."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from oresund.mission import Mission, MissionError
from oresund.sim.senses import Layout, lay_out
from oresund.sim.support import notes_on, refuse_unsupported
from oresund.sim.terrain import Terrain, build_terrain


@dataclass(frozen=True)
class Setting:
    """A mission, its blocks, its own observation, and notes for its author."""

    mission: Mission
    terrain: Terrain
    senses: Layout
    notes: tuple[str, ...]

    def __reduce__(self) -> tuple[Any, ...]:
        return compile_mission, (self.mission,)


def compile_mission(mission: Mission) -> Setting:
    """Check that a mission can run here, and draw it."""
    with blamed_on(mission):
        refuse_unsupported(mission)
        terrain = build_terrain(mission)
        senses = lay_out(mission.agents[0], terrain)
    return Setting(mission, terrain, senses, tuple(notes_on(mission, terrain)))


@contextmanager
def blamed_on(mission: Mission) -> Iterator[None]:
    """Add the mission's file to errors about its elements."""
    try:
        yield
    except MissionError as error:
        error.source = mission.source
        raise
