"""Simulated Minecraft clients. They have no thread: they run the ticks that are due when polled."""
