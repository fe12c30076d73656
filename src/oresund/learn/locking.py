"""The lock by which threads that share a learner take turns."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from threading import Lock, RLock, get_ident
from typing import Self


class FairLock:
    """A re-entrant lock that goes to a waiting thread before it goes back to its last holder.

    A training loop asks for a plain lock again so soon that no other thread might ever get it.
    """

    def __init__(self) -> None:
        self._queue, self._lock = Lock(), RLock()
        self._holder: int | None = None

    def __reduce__(self) -> tuple[type[Self], tuple[()]]:
        """A copy is a new lock, which nobody holds."""
        return type(self), ()

    def is_held_by_this_thread(self) -> bool:
        return self._holder == get_ident()

    @contextmanager
    def held(self) -> Iterator[None]:
        if self.is_held_by_this_thread():
            yield
            return
        with ExitStack() as stack:
            with self._queue:  # a waiting thread holds this, which stops the last holder here
                stack.enter_context(self._lock)
            try:
                self._holder = get_ident()
                yield
            finally:
                self._holder = None
