"""Readings as JSON, with exactly Malmo's keys, order and types.

`reporter.py` picks a writer from `handlers.py` for each observation handler.
"""

from oresund.sim.live.reporting.reporter import Reporter

__all__ = ["Reporter"]
