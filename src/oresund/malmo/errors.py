"""Why a mission did not start, and notes for the person who is running the program."""

import sys
from functools import lru_cache
from typing import NamedTuple

from oresund.malmo.enums import MissionErrorCode
from oresund.terminal import escaped

NOTES_REMEMBERED = 1024


class MissionExceptionDetails(NamedTuple):
    message: str
    errorCode: MissionErrorCode


class MissionException(RuntimeError):
    """Programs read `details.errorCode` to decide whether to try again."""

    def __init__(
        self, message: str, code: MissionErrorCode = MissionErrorCode.MISSION_TRANSMISSION_ERROR
    ) -> None:
        super().__init__(message)
        self.message = message  # Python 2 had this, and Malmo's samples still read it
        self.is_told = False  # whether the reason has been printed
        self.details = MissionExceptionDetails(message, code)


def say(message: str) -> None:
    """Print on standard error, marked as ours among the program's own output."""
    print(escaped(f"oresund: {message}"), file=sys.stderr, flush=True)


@lru_cache(NOTES_REMEMBERED)
def say_once(message: str) -> None:
    """For what would otherwise be repeated with every mission."""
    say(message)
