"""What paces a game. Times are nanoseconds since 1970."""

import time
from datetime import datetime, timedelta

MICROSECOND, MILLISECOND, SECOND = 10**3, 10**6, 10**9
_EPOCH = datetime(1970, 1, 1)


class Clock:
    """Real time, which an adjustment of the system's clock does not disturb."""

    def __init__(self) -> None:
        self._offset = time.time_ns() - time.monotonic_ns()

    def now(self) -> int:
        """The time."""
        return self._offset + time.monotonic_ns()

    def idle_until(self, moment: int) -> None:
        """Hear that a polling loop has nothing to gain before then. Real time needs no help."""

    def note_player(self) -> None:
        """Hear that this thread is playing a mission."""


def as_datetime(moment: int) -> datetime:
    """In UTC with no time zone, as Malmo's timestamps are."""
    return _EPOCH + timedelta(microseconds=moment // MICROSECOND)


def from_datetime(stamp: datetime) -> int:
    """The reverse."""
    return (stamp.replace(tzinfo=None) - _EPOCH) // timedelta(microseconds=1) * MICROSECOND


def as_text(moment: int) -> str:
    """As Malmo prints a timestamp."""
    return f"{as_datetime(moment):%Y-%b-%d %H:%M:%S.%f}"
