"""Notes on what a mission says that Malmo, and so Oresund, ignores or takes for something else."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from reprlib import repr as brief
from typing import Any

from oresund import mission as xml
from oresund.errors import OresundError
from oresund.game.block_properties import report_state
from oresund.game.block_states import block_state, describe_state, states_matching
from oresund.game.item_codes import describe_item, item_code, items_matching
from oresund.mission.elements.decorating import RANDOM
from oresund.mission.flat_world import WORLD_HEIGHT
from oresund.mission.vocabulary import MOBS, NOTES
from oresund.sim.arrivals import Drawn
from oresund.sim.rulebook import DEATH_CODE

MOST_LISTED = 8  # in one note
KEPT_LOOKS = 1024

_LOOKS = ("colour", "variant", "face")
_STACKS = xml.DrawItem | xml.ContainedObject | xml.InventoryObject
# Variants that mean something to Malmo, and are no part of a block's state or an item's code.
_OTHER_VARIANTS = {"mob_spawner": MOBS, "spawn_egg": MOBS, "noteblock": NOTES}
_NOT_QUITS = xml.Reward | xml.ChatMatch | xml.Subgoal | xml.RewardCatch


def notes_on_fallbacks(mission: xml.Mission, drawings: Sequence[xml.Drawing]) -> Iterator[str]:
    """`drawings` are all of the mission's."""
    server = mission.server
    parts = [each for root in (server, *mission.agents) for each in _parts_of(root)]
    boxes = [each for each in drawings if type(each) is xml.DrawContainer]
    things: list[Any] = [
        *(each for each in drawings if type(each) is not xml.DrawEntity),
        *(stack for box in boxes for stack in box.objects),
        *(each for each in parts if isinstance(each, xml.InventoryObject | xml.BlockType)),
    ]
    kinds = {
        (isinstance(each, _STACKS), each.type, each.colour, each.variant, _face_of(each))
        for each in things
    }
    if isinstance(generator := server.handlers.generator, xml.FlatWorldGenerator):
        yield from (f"generatorString: {x}" for x in xml.flat_faults(generator.generator_string))
    lists = {
        "these attributes are ignored, since the type has no such value": (
            look for kind in kinds for look in _ignored_looks(*kind)
        ),
        "these blocks cannot be held as items, so their stacks are empty": (
            name for is_item, name, *_ in kinds if is_item and name != "air" and not item_code(name)
        ),
        f"these draw nothing, since they lie outside y=0 to y={WORLD_HEIGHT - 1}": _empty(server),
        "these can match nothing, since nothing has that type, colour and variant": _unmatchable(
            parts
        ),
        "no quit handler has these descriptions, so their rewards are never paid": _unpaid(parts),
        "no agent has these names, so their shares of rewards are lost": _strangers(mission, parts),
        "these inventory slots are filled again, so only the last stack is kept": _refilled(parts),
        "these have no effect": _idle(mission, parts),
    }
    for heading, members in lists.items():
        if names := sorted(set(members)):
            more = f" and {len(names) - MOST_LISTED:,} more" * (len(names) > MOST_LISTED)
            yield f"as in Malmo, {heading}: {', '.join(names[:MOST_LISTED])}{more}."


def _parts_of(element: xml.Element) -> Iterator[Any]:
    """It and all the elements in it, except drawings, which can be very many."""
    yield element
    for slot in () if isinstance(element, xml.DrawingDecorator) else element.layout.slots:
        if slot.classes and (value := getattr(element, slot.field)):
            for child in value if slot.count else [value]:
                yield from _parts_of(child)


def _face_of(element: xml.Element) -> str | None:
    return vars(element).get("face")


def _shown(element: xml.Element) -> str:
    return f"<{element.tag}>" + (f" on line {element.line}" if element.line else "")


@lru_cache(KEPT_LOOKS)
def _ignored_looks(is_item: bool, name: str, *values: str | None) -> list[str]:
    return [
        f"the {look} of {name}"
        for look, value in zip(_LOOKS, values, strict=True)
        if value and not _applies(is_item, name, look, value)
    ]


def _applies(is_item: bool, name: str, look: str, value: str) -> bool:
    """Whether it changes the thing, or is what the thing has anyway."""
    if value in _OTHER_VARIANTS.get(name, ()):
        return True
    if is_item:
        return look != "face" and value in describe_item(item_code(name, **{look: value}))[1:]
    plain = block_state(name)
    try:
        changed = block_state(name, **{look: value}) != plain
    except OresundError:  # drawing it is refused, with its line
        return True
    return changed or value in (*describe_state(plain)[1:], report_state(plain).get("variant"))


def _empty(server: xml.ServerSection) -> Iterator[str]:
    """An animation's drawings are left out, since it moves them."""
    stills = [each for each in server.handlers.decorators if isinstance(each, xml.DrawingDecorator)]
    for drawing in (each for still in stills for each in still.drawings):
        if isinstance(drawing, xml.DrawCuboid | xml.DrawLine):
            low, high = sorted((drawing.y1, drawing.y2))
        else:
            radius = drawing.radius if isinstance(drawing, xml.DrawSphere) else 0
            low, high = int(drawing.y) - radius, int(drawing.y) + radius
        if (high < max(low, 0) or low >= WORLD_HEIGHT) and not isinstance(drawing, Drawn):
            yield _shown(drawing)


def _unmatchable(parts: Iterable[Any]) -> Iterator[str]:
    for each in parts:
        if isinstance(each, xml.RewardBlock | xml.QuitBlock):
            lenient = isinstance(each, xml.QuitBlock)
            if not states_matching(each.type, each.colour, each.variant, lenient=lenient):
                yield _shown(each)
        elif isinstance(each, xml.RewardItem | xml.QuitItem):
            if not items_matching(each.type, each.colour, each.variant):
                yield _shown(each)


def _unpaid(parts: Sequence[Any]) -> Iterator[str]:
    endings = [
        vars(each).get(field, "")
        for each in parts
        if not isinstance(each, _NOT_QUITS)
        for field in ("description", "quit_description")
    ]
    codes = set(";".join([DEATH_CODE, *endings]).lower().split(";")) - {""}
    for each in parts:
        if isinstance(each, xml.Reward) and each.reward and each.description.lower() not in codes:
            yield brief(each.description)


def _strangers(mission: xml.Mission, parts: Iterable[Any]) -> Iterator[str]:
    known = {"me", *(agent.name for agent in mission.agents)}
    for each in parts:
        for field, value in vars(each).items():
            if field.endswith("distribution"):
                names = {share.rpartition(":")[0] for share in value.split()}
                yield from map(brief, names - known)


def _refilled(parts: Iterable[Any]) -> Iterator[str]:
    for inventory in (each for each in parts if isinstance(each, xml.Inventory)):
        counts = Counter(each.slot for each in inventory.objects)
        yield from (str(slot) for slot, count in counts.items() if count > 1)


def _idle(mission: xml.Mission, parts: Sequence[Any]) -> Iterator[str]:
    conditions, tags = mission.server.initial_conditions, {each.tag for each in parts}
    if conditions.allowed_mobs and not conditions.allow_spawning:
        yield "<AllowedMobs> without <AllowSpawning>"
    if "RewardForStructureCopying" in tags and "BuildBattleDecorator" not in tags:
        yield "<RewardForStructureCopying> without <BuildBattleDecorator>"
    for each in parts:
        if isinstance(each, xml.BlockSpec | xml.ItemSpec) and each.amount != 1:
            yield f"the amount of <{each.tag}>"
        elif isinstance(each, xml.ClassroomDecorator) and each.fixed_seed is None:
            if each.seed not in ("", RANDOM):
                yield f"the classroom's seed {brief(each.seed)} (it is no 32-bit number)"
