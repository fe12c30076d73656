"""The chat and the commands that an agent's observations repeat to it."""

from collections import defaultdict, deque
from collections.abc import Sequence
from functools import partial

CHAT, RECENT_COMMANDS = "Chat", "CommandsSinceLastObservation"  # their keys in an observation
KEPT_TICKS = 2  # one tick's observation may be written while the next one's news is gathering


class ChatLog:
    """Each text belongs to the tick that is `due`."""

    def __init__(self, agents: int) -> None:
        self.due, self._agents = 1, agents
        self._batches: dict[tuple[int, str], deque[tuple[int, list[str]]]]
        self._batches = defaultdict(partial(deque, maxlen=KEPT_TICKS))

    def note(self, role: int, key: str, text: str) -> None:
        """For one agent."""
        batches = self._batches[role, key]
        if not batches or batches[-1][0] != self.due:
            batches.append((self.due, []))
        batches[-1][1].append(text)

    def announce(self, text: str) -> None:
        """In everybody's chat."""
        for role in range(self._agents):
            self.note(role, CHAT, text)

    def of(self, role: int, key: str, tick: int) -> Sequence[str]:
        """Those of a recent tick."""
        return dict(self._batches[role, key]).get(tick, ())
