"""Whose turn it is, and the key that proves it."""

import random
from collections import Counter
from collections.abc import Container, Sequence
from string import ascii_lowercase

KEY_LENGTH = 5


class Turns:
    """Goes round the roles that take turns, skipping those that have finished."""

    def __init__(self, order: Sequence[int], chance: random.Random) -> None:
        self._order, self._chance = order, chance
        self._counts: Counter[int] = Counter()
        self._place, self._key = -1, ""  # no key means that the turn has been used

    def of(self, role: int) -> tuple[int, str] | None:
        """The number of a role's turn and its key, if it has the turn."""
        return (self._counts[role], self._key) if self._key and self._holder() == role else None

    def use(self) -> None:
        """The holder has sent its command."""
        self._key = ""

    def pass_on(self, finished: Container[int]) -> None:
        """After a tick: if the turn has been used or its holder has gone, give it to the next."""
        if self._key and self._holder() not in finished:
            return
        self._key = ""
        for _ in self._order:
            self._place += 1
            if self._holder() not in finished:
                self._counts[self._holder()] += 1
                self._key = "".join(self._chance.choices(ascii_lowercase, k=KEY_LENGTH))
                return

    def _holder(self) -> int:
        return self._order[self._place % len(self._order)]
