"""Malmo's world decorators: what is built before a mission, and what moves while it runs.

Each is a module with a `prepare` function, which turns its element into a `Decoration`.
"""

from oresund.sim.decorators.decor import Decor, merged
from oresund.sim.decorators.decoration import Stock

__all__ = ["Decor", "Stock", "merged"]
