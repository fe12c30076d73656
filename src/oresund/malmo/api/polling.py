"""What happens when a program looks at the world and nothing is new."""

from oresund.malmo.api.world_state import WorldState
from oresund.malmo.clock import MICROSECOND, MILLISECOND, SECOND
from oresund.malmo.errors import say_once
from oresund.malmo.links import Link
from oresund.malmo.venue import Venue

INSTANT = 500 * MICROSECOND  # polls that are closer than this have no real sleep between them
USUAL_TICK = 50 * MILLISECOND
PATIENCE, FEWEST_VAIN_POLLS = 30 * SECOND, 20

ENDED = (
    "the program is still polling a mission that has ended, and nothing more will arrive. "
    "It may be waiting for an observation without checking `is_mission_running`."
)
NOT_STARTED = "the program keeps polling, but no mission has been started on this AgentHost."
NOT_BEGUN = "the program is still waiting for its mission to begin. Has every role been started?"


class Pacer:
    """Lets a loop that never sleeps move a virtual clock, and speaks up if it waits in vain."""

    def __init__(self, venue: Venue) -> None:
        self._venue = venue
        self._last_empty = 0
        self._vain_since = self._vain_polls = 0
        self._missions_then = -1

    def found_nothing(self, link: Link | None, state: WorldState) -> None:
        """The first such poll returns at once, as in Malmo. The next waits for a tick."""
        clock = self._venue.clock
        now = clock.now()
        if not state.is_mission_running:
            waiting = ENDED if state.has_mission_begun else NOT_BEGUN
            self._count_vain_poll(now, waiting if link else NOT_STARTED)
        if now - self._last_empty >= INSTANT:
            self._last_empty = now
            return
        self._last_empty = 0
        clock.idle_until((link and link.next_tick()) or now + USUAL_TICK)
        if link:
            link.refresh()

    def _count_vain_poll(self, now: int, complaint: str) -> None:
        if self._missions_then != self._venue.missions_started:
            self._missions_then = self._venue.missions_started
            self._vain_since, self._vain_polls = now, 0
        self._vain_polls += 1
        if self._vain_polls >= FEWEST_VAIN_POLLS and now - self._vain_since >= PATIENCE:
            say_once(complaint)
