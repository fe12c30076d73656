"""Playing a task in a real game, by keeping one of our worlds in step with what Malmo reports.

No tick is simulated. The task's own hooks run on that world, so no task is written twice.
"""
