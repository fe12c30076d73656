"""Saved worlds of Minecraft 1.8 to 1.11, which are read as they are needed and never written to."""

from oresund.sim.saves.paths import find_save
from oresund.sim.saves.streaming import SavedWorldBuilder
from oresund.sim.saves.world_file import open_save

__all__ = ["SavedWorldBuilder", "find_save", "open_save"]
