"""Redstone power, circuits, switches and dispensers."""
