"""Plays a task in real Minecraft, by keeping a simulator world in sync with Malmo's reports.

No tick is simulated. The task's own hooks run on that world, so no task is written twice.
"""
