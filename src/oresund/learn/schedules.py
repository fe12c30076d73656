"""Settings that move as training goes on."""

from typing import NamedTuple

from oresund.learn.settings import Course


def interpolate(first: float, last: float, progress: float) -> float:
    """Go from `first` to `last` as `progress` goes from 0 to 1, and stay there."""
    return first + (last - first) * min(progress, 1.0)


class Schedule(NamedTuple):
    """A number between 0 and 1 that moves from `first` to `last`."""

    course: Course
    first: float
    last: float
    span: float
    """The steps that a linear course takes."""
    decay: float
    """An exponential course's factor per step: on the number, or if it rises, on its gap to 1."""

    def at(self, steps: int) -> float:
        match self.course:
            case "constant":
                return self.first
            case "linear":
                return interpolate(self.first, self.last, steps / self.span)
            case "exponential":
                if self.last > self.first:
                    return min(1 - (1 - self.first) * self.decay**steps, self.last)
                return max(self.first * self.decay**steps, self.last)
