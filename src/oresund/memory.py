"""Refusing settings that the machine has no room for, before anything is allocated."""

import os
from functools import cache
from typing import NamedTuple

from oresund.errors import OresundError

GIGABYTE = 10**9
LARGEST_SHOWN = GIGABYTE**2  # a product of settings can overflow a float
ASSUMED_MEMORY = 1000 * GIGABYTE  # where the system does not say


class Need(NamedTuple):
    """Something that takes memory."""

    size: int
    """At least this many bytes."""
    what: str
    remedy: str


@cache
def installed_memory() -> int:
    """In bytes."""
    try:
        return os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    except (AttributeError, ValueError):
        return ASSUMED_MEMORY


def require_room(*needs: Need) -> None:
    """Raise, naming the largest, if `needs` cannot possibly fit together."""
    total, memory = sum(need.size for need in needs), installed_memory()
    if total > memory:
        largest = max(needs)
        raise OresundError(
            f"this needs at least {_gigabytes(total)} of memory, and this machine has "
            f"{_gigabytes(memory)}. The largest part is {largest.what}. {largest.remedy}"
        )


def _gigabytes(size: int) -> str:
    return f"{min(size, LARGEST_SHOWN) / GIGABYTE:,.1f} GB"
