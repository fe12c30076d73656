"""What each key of an entity's data tag does."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from oresund.errors import LackingError
from oresund.game.effects import EFFECT_NAMES, add_effect
from oresund.game.entities import WHITE_WOOL
from oresund.game.entity_facts import CREEPER, FACTS, SHEEP
from oresund.game.explosion import MOST_POWER
from oresund.game.item_codes import SUBTYPE_BITS, SUBTYPE_MASK
from oresund.game.item_facts import ITEM_FACTS
from oresund.game.tick import DYING_TICKS
from oresund.mission.values import WORLD_RADIUS
from oresund.sim.live.slash.nbt import compounds_in, number_in
from oresund.sim.live.slash.scope import Target, Venue
from oresund.sim.live.slash.stacks import Goods, goods_in
from oresund.sim.support import FASTEST_DRAWN

Edit = Callable[[Venue, Target], None]

BABY_SIZE, BABY_PACE = 0.5, 1.5
_FIELDS = {  # the array, the field, and its limits
    "Health": ("living", "health", 0, 1024),
    "Invulnerable": ("living", "invulnerable", 0, 1),
    "Fire": ("living", "fire", -20, 32_000),
    "DeathTime": ("living", "dead_ticks", 0, DYING_TICKS - 1),
    "NoGravity": ("living", "flying", 0, 1),
    "NoAI": ("minds", "mindless", 0, 1),
    "generic.attackDamage": ("living", "strength", 0, 2048),
    "generic.armor": ("living", "armour", 0, 30),
    "generic.maxHealth": ("living", "health", 0.1, 1024),
    "generic.movementSpeed": ("minds", "speed", 0, 2),
    "generic.followRange": ("minds", "follow_range", 0, 2048),
}
_VECTORS = {
    "Pos": (("x", "y", "z"), WORLD_RADIUS),
    "Motion": (("vx", "vy", "vz"), FASTEST_DRAWN),
    "Rotation": (("yaw", "pitch"), 360),
}
# Looks and sounds, what Oresund's mobs never do anyway, and keys that the game had dropped by 1.11.
_OF_NO_EFFECT = """
    CustomNameVisible Silent Glowing Profession Career Variant LeftHanded PersistenceRequired
    CanPickUpLoot CanBreakDoors HandDropChances ArmorDropChances DropChances Equipment HealF
    IsVillager
""".split()
ENTITY_KEYS = (
    *_FIELDS, *_VECTORS, "Attributes", "ActiveEffects", "HandItems", "ArmorItems", "Item", "IsBaby",
    "Color", "Sheared", "ExplosionRadius", "ExplosionPower", "CustomName", "Tags",
)  # fmt: skip


def edits_in(tag: dict[str, Any]) -> list[Edit]:
    """Raises `LackingError` for a key that would have an effect in the game and has none here."""
    first = sorted(tag.items(), key=lambda pair: pair[0] != "Attributes")  # Health overrides them
    return [edit for key, value in first for edit in _edits(key, value)]


def goods_on(tag: dict[str, Any]) -> list[Goods]:
    """What a tag says that a dropped item is. Mobs never drop what they hold or wear."""
    return [goods_in(each) for each in compounds_in([tag.get("Item")])]


def _edits(key: str, value: Any) -> Iterator[Edit]:
    if key.startswith("Explosion") and number_in(value, 0, 127) > MOST_POWER:
        raise LackingError(f"Oresund does not simulate an {key} above {MOST_POWER}. Lower it.")
    if key in _FIELDS:
        array, field, low, high = _FIELDS[key]
        yield partial(_set, array, field, number_in(value, low, high))
    elif key in _VECTORS:
        fields, limit = _VECTORS[key]
        numbers = (
            [number_in(each, -limit, limit) for each in value] if isinstance(value, list) else []
        )
        yield partial(_move, dict(zip(fields, numbers, strict=False)))
    elif key == "Attributes":
        for each in compounds_in(value):
            yield from _edits(str(each.get("Name")), each.get("Base"))
    elif key == "ActiveEffects":
        yield from (partial(_afflict, each) for each in compounds_in(value))
    elif key in ("HandItems", "ArmorItems", "Item"):
        stacks = map(goods_in, compounds_in([value] if key == "Item" else value))
        yield from (partial(equip, key, place, goods) for place, goods in enumerate(stacks))
    elif key in ENTITY_KEYS:
        yield partial(_set_other, key, value)
    elif key not in _OF_NO_EFFECT:
        raise LackingError(f"Oresund does not simulate the entity tag {key[:40]!r}. Leave it out.")


def _set(array: str, field: str, number: float, scope: Venue, target: Target) -> None:
    if target.array == "living":
        scope.rows(array)[target.slot][field] = number
        scope.entity(target)["speed"] = scope.rows("minds")[target.slot]["speed"]
        scope.world["blocks_changed"] = True  # which wakes it


def _move(fields: dict[str, float], scope: Venue, target: Target) -> None:
    for field, number in fields.items():
        scope.entity(target)[field] = number
    scope.world["blocks_changed"] = True


def _afflict(tag: dict[str, Any], scope: Venue, target: Target) -> None:
    kind, ticks = int(number_in(tag.get("Id"))), int(number_in(tag.get("Duration"), 0, 1e8))
    if target.array == "living" and 0 < kind < len(EFFECT_NAMES):
        scope.call(
            add_effect, target.slot, kind, int(number_in(tag.get("Amplifier"), 0, 255)) + 1, ticks
        )


def equip(key: str, place: int, goods: Goods, scope: Venue, target: Target) -> None:
    """Give a mob a weapon or a piece of armour, or say what a dropped item is."""
    entity, facts = scope.entity(target), ITEM_FACTS[goods.item >> SUBTYPE_BITS]
    if key == "Item" and target.array == "items":
        entity["item"], entity["count"], entity["wear"], entity["effects"] = goods
    elif key == "HandItems" and target.array == "living" and place == 0 and entity["kind"] != SHEEP:
        held = ITEM_FACTS[entity["item"] >> SUBTYPE_BITS]
        entity["item"] = goods.item
        entity["strength"] = entity["strength"] + facts["damage"] - held["damage"]
    elif key == "ArmorItems" and target.array == "living":
        entity["armour"] = min(int(entity["armour"]) + facts["armour"], 30)
        entity["toughness"] = min(int(entity["toughness"]) + facts["toughness"], 20)
        scope.rows("minds")[target.slot]["shaded"] |= place == 3 and goods.item != 0


def _set_other(key: str, value: Any, scope: Venue, target: Target) -> None:
    entity = scope.entity(target)
    if key == "CustomName":
        scope.records.names[int(entity["serial"])] = str(value)
    elif key == "Tags":
        for tag in value if isinstance(value, list) else ():
            scope.records.tags[str(tag)].add(int(entity["serial"]))
    elif key in ("Color", "Sheared") and entity["kind"] == SHEEP and (value or key == "Color"):
        entity["item"] = (
            0 if key == "Sheared" else WHITE_WOOL | int(number_in(value)) & SUBTYPE_MASK
        )
    elif key.startswith("Explosion") and FACTS["temper"][entity["kind"]] >= CREEPER:
        entity["strength"] = number_in(value, 0, 127)
    elif key == "IsBaby" and value and target.array == "living":
        facts, mind = FACTS[entity["kind"]], scope.rows("minds")[target.slot]
        entity["half_width"] = BABY_SIZE * facts["width"] / 2
        entity["height"] = BABY_SIZE * facts["height"]
        entity["eye_height"], mind["shaded"] = BABY_SIZE * facts["eye_height"], True
        entity["speed"] = mind["speed"] = BABY_PACE * facts["speed"]
