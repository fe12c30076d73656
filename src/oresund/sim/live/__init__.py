"""One world played a tick at a time, with commands as text and observations as JSON."""

from oresund.sim.live.game import GameInstance
from oresund.sim.live.mission_run import MissionRun

__all__ = ["GameInstance", "MissionRun"]
