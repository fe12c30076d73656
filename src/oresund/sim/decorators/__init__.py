"""Malmo's world decorators: what is built before a mission, and what moves while it runs.

Each is a module with a `prepare` function, which turns its element into a `CompiledDecorator`.
"""

from oresund.sim.decorators.base import ContentSet
from oresund.sim.decorators.sequence import DecoratorSequence, merge_drawings

__all__ = ["ContentSet", "DecoratorSequence", "merge_drawings"]
