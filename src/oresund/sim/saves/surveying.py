"""Notes on the parts of a save that no agent starts near."""

import heapq
from collections.abc import Iterator

from oresund.sim.decorators.decoration import Stock, pooled
from oresund.sim.room import Episodes
from oresund.sim.saves.archive import Archive, reached_from
from oresund.sim.saves.files import SaveError
from oresund.sim.shortfalls import Shortfalls

MOST_SURVEYED = 4096  # chunks: a square of 1 km


def notes_on_the_rest(archive: Archive, start: Episodes, shortfalls: Shortfalls) -> Iterator[str]:
    """The nearest chunks are read first. Damage is only noted, since no agent may come to it."""
    visits = start.arrays["visits"][0, : start.first["visit_count"]].tolist()
    try:
        places = set(archive.places()).difference(*(reached_from(*each) for each in visits))
    except SaveError as error:
        yield str(error)
        return
    x, z = visits[0]
    nearest = heapq.nsmallest(
        MOST_SURVEYED, places, lambda place: ((place[0] - x) ** 2 + (place[1] - z) ** 2, place)
    )
    stock, notes, damage = Stock(), dict[str, None](), list[str]()
    for place in nearest:
        try:
            chunk = archive.decode(*place)[0]
        except SaveError as error:
            damage.append(str(error))
        else:
            stock, notes = pooled([stock, chunk.stock]), notes | dict.fromkeys(chunk.notes)
    yield from (*shortfalls.notes_if(stock), *notes, *damage[:1])
    if unread := len(places) - len(nearest):
        yield f"some chunks were not looked at: {unread:,}. They get their notes when visited."
