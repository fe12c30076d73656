"""The Gymnasium and PettingZoo interfaces, for a built-in task or any mission file."""

from oresund.envs.making import check_mission, export_episode, make, make_parallel, make_vec
from oresund.envs.single import Env
from oresund.envs.vector import VectorEnv

__all__ = [
    "Env",
    "VectorEnv",
    "check_mission",
    "export_episode",
    "make",
    "make_parallel",
    "make_vec",
]
