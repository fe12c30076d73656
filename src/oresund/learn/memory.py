"""Refusing settings that the machine has no room for, before anything is allocated."""

import os

from oresund.errors import OresundError

GIGABYTE = 10**9
ASSUMED_MEMORY = 1000 * GIGABYTE  # where the system does not say


def installed_memory() -> int:
    """In bytes."""
    try:
        return os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    except (AttributeError, ValueError):
        return ASSUMED_MEMORY


def require_room(size: int, what: str, remedy: str) -> None:
    """Raise if `what`, of at least `size` bytes, cannot possibly fit."""
    if size > (memory := installed_memory()):
        raise OresundError(
            f"{what} would take at least {size // GIGABYTE:,} GB, and this machine has "
            f"{memory / GIGABYTE:,.1f} GB of memory. {remedy}"
        )
