"""The Gymnasium door: one env or a batch, for a task or any mission file."""

from oresund.envs.making import check_mission, export_episode, make, make_vec
from oresund.envs.single import Env
from oresund.envs.vector import VectorEnv

__all__ = ["Env", "VectorEnv", "check_mission", "export_episode", "make", "make_vec"]
