"""Readings as JSON, with exactly Malmo's keys, order and types.

`reporter.py` picks a writer for each handler. The others hold the writers.
"""

from oresund.sim.live.reporting.reporter import Reporter

__all__ = ["Reporter"]
