"""Collision and movement."""
