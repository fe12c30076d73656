"""Minecraft 1.11.2's rules as kernels, grouped by subject. Start reading at `tick.py`.

Units are blocks, ticks (20 a second), degrees and health points. Yaw 0 faces +z and 90 faces -x.
"""
