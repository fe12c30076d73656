"""One world played a tick at a time, with commands as text and observations as JSON."""

from oresund.sim.live.game import Game
from oresund.sim.live.mission_run import Match

__all__ = ["Game", "Match"]
