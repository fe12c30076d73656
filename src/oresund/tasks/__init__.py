"""The built-in tasks, and any mission file as a task."""

from oresund.tasks.catalogue import FAMILIES, Family, find_task
from oresund.tasks.task import Task

__all__ = ["FAMILIES", "Family", "Task", "find_task"]
