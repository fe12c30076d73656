"""What a slash command acts on."""

import random
from collections import defaultdict
from collections.abc import Callable, Container, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

from oresund.game.data.mobs import NOTHING
from oresund.game.geometry import Point
from oresund.mission import Mission
from oresund.sim.build.world import WorldBuilder

_COUNTS = {
    "living": "living_count",
    "items": "item_count",
    "carts": "cart_count",
    "projectiles": "projectile_count",
}


@dataclass
class Records:
    """What a world knows of its entities that no rule reads. Each goes by its serial number."""

    salt: int
    names: dict[int, str] = field(default_factory=dict)
    tags: dict[str, set[int]] = field(default_factory=lambda: defaultdict(set))
    scores: dict[str, dict[int, int]] = field(default_factory=dict)  # by objective

    def keep_only(self, serials: Container[int]) -> None:
        """Forget entities that have gone, so that a world can be reused for ever."""
        tables: list[dict[int, Any]] = [self.names, *self.scores.values()]
        for table in tables:
            for serial in [each for each in table if each not in serials]:
                del table[serial]
        for tag, tagged in list(self.tags.items()):
            tagged -= {each for each in tagged if each not in serials}
            if not tagged:
                del self.tags[tag]

    def id_of(self, serial: int) -> str:
        """A UUID."""
        return f"{self.salt:08x}-0000-4000-8000-{serial:012x}"


class Target(NamedTuple):
    """An entity, by the name of its array and its slot there."""

    array: str
    slot: int


class Tell(Protocol):
    """Gives the user a note, unless one of that kind has been given. It may be its own kind."""

    def __call__(self, message: str, kind: str = "") -> None: ...


class DataTagScope(Protocol):
    """As much of a `Scope` as an entity's data tag acts on."""

    @property
    def records(self) -> Records: ...
    @property
    def world(self) -> Any: ...
    def rows(self, name: str) -> Any: ...
    def entity(self, target: Target) -> Any: ...
    def call(self, kernel: Callable[..., Any], *arguments: Any) -> Any: ...


class Scope(NamedTuple):
    """The world, and who has sent the command."""

    builder: WorldBuilder
    records: Records
    mission: Mission
    sender: int  # a role
    chance: random.Random
    announce: Callable[[str], None]  # in the chat
    tell: Tell

    @property
    def world(self) -> Any:
        """Its record."""
        return self.builder.world

    def rows(self, name: str) -> Any:
        """One of the world's arrays, good until that next grows."""
        return self.builder.episodes.arrays[name][0]

    def entity(self, target: Target) -> Any:
        """Its record, likewise."""
        return self.rows(target.array)[target.slot]

    def position(self, target: Target | None = None) -> Point:
        """That of an entity, or of the sender."""
        entity = self.entity(target or Target("living", self.sender))
        return Point(float(entity["x"]), float(entity["y"]), float(entity["z"]))

    def is_player(self, target: Target) -> bool:
        """If so, its slot is its role."""
        return target.array == "living" and target.slot < len(self.mission.agents)

    def everything(self) -> Iterator[Target]:
        """Every entity."""
        for array, count in _COUNTS.items():
            kinds = self.rows(array)["kind"][: self.world[count]].tolist()
            yield from (Target(array, slot) for slot, kind in enumerate(kinds) if kind != NOTHING)

    def call(self, kernel: Callable[..., Any], *arguments: Any) -> Any:
        """Call a kernel on the world, making room for it if need be."""
        return self.builder.episodes.call(kernel, *arguments)


Deed = Callable[[Scope], None]
