"""A reward or a quit as Python sees it, before it becomes a row of the table of rules."""

import math
from collections.abc import Collection
from dataclasses import dataclass
from typing import NamedTuple

from oresund import mission as xml
from oresund.sim.rules import ALWAYS


class Prize(NamedTuple):
    """A reward, before it is shared out."""

    reward: float
    dimension: int
    distribution: str
    blame: xml.Element
    initial: float = 0


@dataclass(frozen=True)
class Draft:
    """A `Rule`, with what it is about, what it pays, and its description or pattern."""

    trigger: int
    subjects: Collection[int] = ()
    prizes: tuple[Prize, ...] = ()
    description: str = ""
    ending: int = 0
    repeat: int = ALWAYS
    limit: float = 0
    position: tuple[float, float, float] = (0, 0, 0)
    role: int = 0
    handler: int = 0
    wins: bool = False


def shares_of(mission: xml.Mission, role: int, prize: Prize) -> dict[int, float]:
    """By role. A distribution reads `me:0.5 Sam:0.5`, and gives nothing to those it leaves out."""
    try:
        pairs = [word.rpartition(":") for word in prize.distribution.split()] or [("me", "", "1")]
        named = {name: float(share) for name, _, share in pairs}
        if not all(map(math.isfinite, named.values())):
            raise ValueError
    except ValueError:
        raise prize.blame.error(
            f"the distribution {prize.distribution!r} should be names with their shares, "
            "such as 'me:0.5 Sam:0.5'."
        ) from None
    shares = {
        other: named[each.name] for other, each in enumerate(mission.agents) if each.name in named
    }
    return {role: named.get("me", 0), **shares}
