"""Recent chat messages and commands, for the observations that report them."""

from collections import defaultdict, deque
from collections.abc import Sequence
from functools import partial

CHAT, RECENT_COMMANDS = "Chat", "CommandsSinceLastObservation"  # their keys in an observation
KEPT_TICKS = 2  # one tick's observation may be written while the next tick's texts arrive


class ChatLog:
    """Texts by agent, observation key and tick. New ones are filed under `next_tick`."""

    def __init__(self, agents: int) -> None:
        self.next_tick, self._agents = 1, agents
        self._batches: dict[tuple[int, str], deque[tuple[int, list[str]]]]
        self._batches = defaultdict(partial(deque, maxlen=KEPT_TICKS))

    def note(self, role: int, key: str, text: str) -> None:
        """Log a text for one agent."""
        batches = self._batches[role, key]
        if not batches or batches[-1][0] != self.next_tick:
            batches.append((self.next_tick, []))
        batches[-1][1].append(text)

    def announce(self, text: str) -> None:
        """Log a chat message for every agent."""
        for role in range(self._agents):
            self.note(role, CHAT, text)

    def of(self, role: int, key: str, tick: int) -> Sequence[str]:
        """An agent's texts for a recent tick."""
        return dict(self._batches[role, key]).get(tick, ())
