"""Saved worlds of Minecraft 1.8 to 1.11, which are read as they are needed and never written to."""

from oresund.sim.saves.archive import open_save
from oresund.sim.saves.locating import find_save
from oresund.sim.saves.stage import SavedStage

__all__ = ["SavedStage", "find_save", "open_save"]
