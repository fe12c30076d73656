"""Rasterisation: from quads to pixels."""
