"""Project Malmo's Python API, played in Oresund's simulator."""

from oresund.malmo.api import *  # noqa: F403
