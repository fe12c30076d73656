"""Notes on whatever can come into a world and does less than in the game."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from oresund.game import shortfall_facts as facts
from oresund.game.shortfall_facts import Shortfall
from oresund.mission.vocabulary import MOBS
from oresund.sim.decorators.decoration import Stock, pooled
from oresund.sim.supply import Names, Supply, given, names_in, obtainable

KEPT_SUPPLIES = 64  # for programs that start the same few missions over and over
IN_PLAY = "play can yield {kind} that do less than in the game{cause}: {names}."
_SPAWNER = frozenset(["mob_spawner"])
_CAUSES = {"crafting": {"craft"}, "digging": {"attack"}, "placing or using items": {"use", "build"}}


class Note(NamedTuple):
    """One sort of shortfall."""

    text: str  # with a place for the names
    pool: str  # where `_pools` lists its subjects
    lack: str = ""  # of rows that give none, where `IN_PLAY` lists them beside others


_NOTES: dict[Note, tuple[Shortfall, ...]] = {
    Note(
        "these blocks are only scenery, and do not work: {}.", "blocks", "only scenery"
    ): facts.IDLE_BLOCKS,
    Note("these blocks do less than in the game: {}.", "blocks"): facts.PARTIAL_BLOCKS,
    Note(
        "these mobs are only scenery, and neither move nor fight: {}.", "mobs", "only scenery"
    ): facts.IDLE_MOBS,
    Note("these mobs do less than in the game: {}.", "mobs"): facts.PARTIAL_MOBS,
    Note("these items do nothing when used: {}.", "items", "no effect when used"): facts.IDLE_ITEMS,
    Note("these items do less than in the game: {}.", "items"): facts.PARTIAL_ITEMS,
    Note(
        "a dispenser only tosses these items out, where the game's would use them: {}.", "dispensed"
    ): facts.TOSSED_ITEMS,
    Note(
        "unlike in the game, these mobs never spawn in the wild: {}.", "spawnable"
    ): facts.UNSPAWNED_MOBS,
    Note(
        "as in Malmo, spawners will not make mobs that the mission does not allow: {}. Set "
        "<AllowSpawning> to true, and add them to <AllowedMobs> if the mission has that list.",
        "barred",
    ): (Shortfall(frozenset(MOBS)),),
    Note("a {} makes mobs only if a drawing, /setblock or a saved world puts it there.", "blank"): (
        Shortfall(_SPAWNER),
    ),
}


class Finding(NamedTuple):
    """One name in one note."""

    note: Note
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
        for note in _notes_on(self._supply, findings):
            self._tell(note)

    def notes_if(self, *stocks: Stock) -> list[str]:
        """What `add` would tell."""
        return list(_notes_on(*self._with(stocks)))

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
        Finding(note, row.lack, name): name not in at_first[note.pool]
        for note, rows in _NOTES.items()
        for row in rows
        if all(need & present for need in row.needs) and not row.unless & present
        for name in row.names & in_all[note.pool]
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


def _notes_on(supply: Supply, findings: dict[Finding, bool]) -> Iterator[str]:
    """What is there from the start comes first. What play can yield has one line for each kind."""
    notes: dict[Note, list[Finding]] = defaultdict(list)
    in_play: dict[str, list[Finding]] = defaultdict(list)
    for each, takes_play in findings.items():
        is_merged = takes_play and each.note.pool in Names._fields
        (in_play[each.note.pool] if is_merged else notes[each.note]).append(each)
    for note, group in notes.items():
        yield note.text.format(_listed((each.lack, each.name) for each in group))
    for kind, group in in_play.items():
        names = _listed((each.lack or each.note.lack, each.name) for each in group)
        yield IN_PLAY.format(kind=kind, cause=_likeliest_cause(supply, group), names=names)


def _listed(pairs: Iterable[tuple[str, str]]) -> str:
    """Of a lack and a name. Names with the same lack go together."""
    lacks: dict[str, list[str]] = defaultdict(list)
    for lack, name in pairs:
        lacks[lack].append(name)
    return "; ".join(
        ", ".join(sorted(names)) + (lack and f" ({lack})") for lack, names in lacks.items()
    )


def _likeliest_cause(supply: Supply, group: list[Finding]) -> str:
    """The first means without which at least half of them could not come in."""
    for cause, verbs in _CAUSES.items():
        left = _obtainable_names(supply._replace(verbs=supply.verbs - verbs))._asdict()
        if 2 * sum(each.name not in left[each.note.pool] for each in group) >= len(group):
            return f", most likely by {cause}"
    return ""


@lru_cache(KEPT_SUPPLIES)
def _obtainable_names(supply: Supply) -> Names:
    return names_in(obtainable(supply))
