"""Notes on whatever can come into a world and does less than in the game."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from oresund.game import shortfall_facts as facts
from oresund.game.shortfall_facts import Shortfall
from oresund.mission.vocabulary import MOBS
from oresund.sim.decorators.decoration import Stock, pooled
from oresund.sim.supply import Supply, given, names_in, obtainable

KEPT_SUPPLIES = 64  # for programs that start the same few missions over and over
IN_PLAY = ", which play can yield,"
_SPAWNER = frozenset(["mob_spawner"])

# For each note: its heading, where `_pools` lists its subjects, and which of them fall short.
_NOTES: tuple[tuple[str, str, tuple[Shortfall, ...]], ...] = (
    ("these blocks{} stay as they are, and work nothing", "blocks", facts.IDLE_BLOCKS),
    ("these blocks{} do less than in the game", "blocks", facts.PARTIAL_BLOCKS),
    ("these mobs{} are scenery, and neither move nor fight", "mobs", facts.IDLE_MOBS),
    ("these mobs{} do less than in the game", "mobs", facts.PARTIAL_MOBS),
    ("these items{} do nothing when used", "items", facts.IDLE_ITEMS),
    ("these items{} do less than in the game", "items", facts.PARTIAL_ITEMS),
    ("a dispenser only tosses these{} and never uses them", "dispensed", facts.TOSSED_ITEMS),
    ("these mobs never spawn in the wild, whatever the biome", "spawnable", facts.UNSPAWNED_MOBS),
    (
        "as in Malmo, a spawner makes only what AllowSpawning and AllowedMobs allow, so none of",
        "barred",
        (Shortfall(frozenset(MOBS)),),
    ),
    (
        "these blocks{} make mobs only if a drawing, /setblock or a save puts them there",
        "blank",
        (Shortfall(_SPAWNER),),
    ),
)


class Finding(NamedTuple):
    """One name in one note."""

    heading: str
    lack: str
    name: str


class Shortfalls:
    """Keeps account of what has come into one world, and tells of each shortfall once."""

    def __init__(self, ground: Stock, tell: Callable[[str], object]) -> None:
        self._supply, self._tell = Supply(ground), tell
        self._told: set[Finding] = set()

    def begin(self, supply: Supply) -> None:
        """A mission starts, among what earlier ones have left. The next `add` tells of it."""
        self._supply = supply._replace(stock=pooled([self._supply.stock, supply.stock]))

    def add(self, *stocks: Stock) -> None:
        """These have come in."""
        self._supply, findings = self._with(stocks)
        self._told.update(findings)
        for note in _notes_on(findings):
            self._tell(note)

    def notes_if(self, *stocks: Stock) -> list[str]:
        """What `add` would tell."""
        return list(_notes_on(self._with(stocks)[1]))

    def _with(self, stocks: Iterable[Stock]) -> tuple[Supply, dict[Finding, bool]]:
        supply = self._supply._replace(stock=pooled([self._supply.stock, *stocks]))
        found = _findings_in(supply)
        return supply, {each: found[each] for each in found if each not in self._told}


@lru_cache(KEPT_SUPPLIES)
def _findings_in(supply: Supply) -> dict[Finding, bool]:
    """In the order of the notes, and with whether it takes play to bring each in."""
    stock = obtainable(supply)
    at_first, in_all = _pools(supply, given(supply)), _pools(supply, stock)
    present = supply.verbs.union(*names_in(stock))
    return {
        Finding(heading, row.lack, name): name not in at_first[pool]
        for heading, pool, rows in _NOTES
        for row in rows
        if all(need & present for need in row.needs) and not row.unless & present
        for name in row.names & in_all[pool]
    }


def _pools(supply: Supply, stock: Stock) -> dict[str, frozenset[str]]:
    names = names_in(stock)
    spawned = stock.spawned - {0}
    can_load = "dispenser" in names.blocks and "swapInventoryItems" in supply.verbs
    return {
        **names._asdict(),
        "dispensed": names.items if can_load else names_in(Stock(items=stock.dispensed)).items,
        "spawnable": names_in(Stock(kinds=supply.spawnable)).mobs,
        "barred": names_in(Stock(kinds=spawned - supply.spawnable)).mobs,
        "blank": frozenset() if spawned else names.blocks & _SPAWNER,
    }


def _notes_on(findings: dict[Finding, bool]) -> Iterator[str]:
    """What is there from the start comes first."""
    notes: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for each, takes_play in sorted(findings.items(), key=lambda pair: pair[1]):
        notes[each.heading.format(IN_PLAY * takes_play)][each.lack].append(each.name)
    for heading, lacks in notes.items():
        parts = (
            ", ".join(sorted(names)) + (lack and f" ({lack})") for lack, names in lacks.items()
        )
        yield f"{heading}: {'; '.join(parts)}."
