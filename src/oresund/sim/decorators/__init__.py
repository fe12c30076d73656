"""Malmo's world decorators: what is built before a mission, and what moves while it runs.

Each is a module with a `prepare` function, which turns its element into a `CompiledDecorator`.
"""

from oresund.sim.decorators.base import Stock
from oresund.sim.decorators.sequence import Decor, merged

__all__ = ["Decor", "Stock", "merged"]
