"""Meshing: from a world's blocks to their visible quads."""
