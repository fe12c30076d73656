"""MERGED: The handlers that need only a few lines each.

Entities nearby, and what is in the line of sight.

The hotbar, the inventory, and any container in view.
"""

import math
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from struct import Struct
from typing import Any

import numpy as np

from oresund import mission as xml
from oresund.game.data.block_properties import report_state
from oresund.game.data.mobs import CHICKEN, ITEM, PLAYER, ZOMBIE
from oresund.game.state import HOTBAR_SLOTS, INVENTORY_SLOTS
from oresund.mission.vocabulary import BLOCK_IDS
from oresund.sim.commands.parser import CONTAINER_NAMES
from oresund.sim.live.readings import BLOCK, ENTITY_NUMBERS, MISSED, STATS_NUMBERS
from oresund.sim.live.reporting.reader import Reader, looks_of, members, single, unpacked

_QUOTED_BLOCKS = np.full(256, '"air"', object)
_QUOTED_BLOCKS[list(BLOCK_IDS.values())] = [f'"{name}"' for name in BLOCK_IDS]
_STATS = (
    '"DistanceTravelled":%d,"TimeAlive":%d,"MobsKilled":%d,"PlayersKilled":%d,"DamageTaken":%d,'
    '"DamageDealt":%d,"Life":%r,"Score":0,"Food":%d,"XP":0,"IsAlive":%s,"Air":%d,"Name":%s,'
    '"XPos":%r,"YPos":%r,"ZPos":%r,"Pitch":%r,"Yaw":%r,"WorldTime":%d,"TotalTime":%d'
)


def stats(name: str, sheet: Reader) -> str:
    """`ObservationFromFullStats`."""
    *tallies, life, food, alive, x, y, z, air, pitch, yaw, time, total, _ = sheet.take(
        STATS_NUMBERS
    )
    body = single(life), food, "true" if alive else "false", air, name
    pose = x, y, z, single(pitch), single(math.fmod(yaw, 360))
    return _STATS % (*tallies, *body, *pose, time, total)


def grid(name: str, cells: slice, sheet: Reader) -> str:
    """The names of its blocks. Its own `name` is in quotes already."""
    return f"{name}:[{','.join(_QUOTED_BLOCKS[sheet.cells[cells].astype(np.intp)].tolist())}]"


def distance(key: str, sheet: Reader) -> str:
    """To a marker."""
    return f"{key}:{single(sheet.take(1)[0])}"


def cell(sheet: Reader) -> str:
    """The one that the agent stands in."""
    x, z, _ = sheet.take(3)
    return f'"cell":"({int(x)},{int(z)})"'


def subgoal(listed: Sequence[xml.Subgoal], sheet: Reader) -> str:
    """Nothing once the last has been reached."""
    if not sheet.take(1)[0]:
        return ""
    index, way, left, x, y, z = sheet.take(6)
    description = listed[-int(left)].description if listed else f"MazeSubpoint_{int(index) + 1}"
    place = {"XPos": x, "YPos": y, "ZPos": z, "description": description}
    return members({"yawDelta": way, "nextSubgoal": place})


def compass(sheet: Reader) -> str:
    """It reads only if the agent carries one."""
    carried, offset, _, *cells = sheet.take(9)
    if not carried:
        return '"set":false'
    keys = [f"{name}-{axis}" for name in ("compass", "relative") for axis in "xyz"]
    fields = {"set": True, **dict(zip(keys, map(int, cells), strict=True)), "offset": offset}
    return members(
        {**fields, "normalized-offset": offset - 180, "distance": math.hypot(*cells[3:])}
    )


def news(role: int, key: str, sheet: Reader) -> str:
    """This tick's chat, or its commands."""
    texts = sheet.context.news.of(role, key, sheet.tick)
    return members({key: texts}) if texts else ""


def rates(rate: float, _: Reader) -> str:
    """Those that the mission asks for."""
    return members({f"{loop}TicksPerSecond": rate for loop in ("server", "client", "render")})


def turn(role: int, sheet: Reader) -> str:
    """Nothing unless it is this agent's."""
    own = sheet.context.turn_of(role)
    return members({"turn_number": own[0], "turn_key": own[1]}) if own else ""


POSITION_STEPS, ANGLE_STEP = 4096, 360 / 256  # in which the server tells a client of a mob
ROUNDING = 1e-9  # blocks: a point this near a face is on it
SIGN_LINES = 4
KEPT_ENTITIES = 4096  # texts: most entities are at rest
_IDENTITY = Struct("2d")  # an entity's first numbers: its serial and its kind

_block_report = cache(report_state)


def _is_living(kind: float) -> bool:
    return kind in (PLAYER, ZOMBIE) or kind >= CHICKEN


def _as_seen(entity: list[float]) -> list[float]:
    """x, y, z, yaw and pitch, which for a mob reach the agent's client rounded."""
    _, kind, _, x, y, z, _, _, _, yaw, pitch, _ = entity
    if kind != PLAYER and _is_living(kind):
        x, y, z = (math.floor(each * POSITION_STEPS) / POSITION_STEPS for each in (x, y, z))
        yaw = math.floor(yaw / ANGLE_STEP) * ANGLE_STEP
    return [x, y, z, single(yaw), single(pitch)]


def nearby(key: str, period: int, sheet: Reader) -> str:
    """Players first, and then by age. The `key` is in quotes already."""
    found = [sheet.take_packed(ENTITY_NUMBERS) for _ in range(int(sheet.take(1)[0]))]
    if (sheet.tick + 1) % period:
        return ""
    listed, context = [], sheet.context
    for entity in found:
        serial, kind = map(int, _IDENTITY.unpack_from(entity))
        text = _entity(entity, context.id_of(serial), context.name_of(serial, kind))
        listed.append((kind != PLAYER, serial, text))
    return f"{key}:[{','.join([text for _, _, text in sorted(listed)])}]"


@lru_cache(KEPT_ENTITIES)
def _entity(packed: bytes, uuid: str, name: str) -> str:
    _, kind, item, _, _, _, vx, vy, vz, _, _, amount = entity = unpacked(packed)
    x, y, z, yaw, pitch = _as_seen(entity)
    fields: dict[str, Any] = {"yaw": yaw, "x": x, "y": y, "z": z, "pitch": pitch}
    fields.update(id=uuid, motionX=vx, motionY=vy, motionZ=vz)
    if kind == ITEM:
        name, looks = looks_of(item, "variation")
        fields.update(looks, quantity=int(amount))
    elif _is_living(kind):
        fields["life"] = single(amount)
    fields["name"] = name
    return f"{{{members(fields)}}}"


def line_of_sight(with_nbt: bool, sheet: Reader) -> str:
    """Nothing if the ray has met nothing."""
    met, distance, in_range = sheet.take(3)
    if met == MISSED:
        return ""
    hit = _block_hit(with_nbt, sheet) if met == BLOCK else _entity_hit(sheet)
    return members(
        {"LineOfSight": {**hit, "inRange": bool(in_range), "distance": single(distance)}}
    )


def _block_hit(with_nbt: bool, sheet: Reader) -> dict[str, Any]:
    *point, cell_x, cell_y, cell_z, state = sheet.take(7)
    x, y, z = (float(round(each)) if abs(each - round(each)) < ROUNDING else each for each in point)
    hit: dict[str, Any] = {"hitType": "block", "x": x, "y": y, "z": z, **_block_report(int(state))}
    if with_nbt and str(hit["type"]).endswith("_sign"):
        cell = int(cell_x), int(cell_y), int(cell_z)
        lines = sheet.context.sign_at(cell) or ("",) * SIGN_LINES
        texts = {f"Text{n}": f"{{{members({'text': line})}}}" for n, line in enumerate(lines, 1)}
        hit["NBTTagCompound"] = {
            **dict(zip("xyz", cell, strict=True)),
            "id": "minecraft:sign",
            **texts,
        }
    return hit


def _entity_hit(sheet: Reader) -> dict[str, Any]:
    serial, kind, item, *_, amount = entity = sheet.take(ENTITY_NUMBERS)
    hit = dict(zip(("x", "y", "z", "yaw", "pitch"), _as_seen(entity), strict=True))
    if kind == ITEM:
        name, looks = looks_of(item, "variant")
        return {**hit, **looks, "stackSize": int(amount), "type": name, "hitType": "item"}
    return {**hit, "type": sheet.context.name_of(int(serial), int(kind)), "hitType": "entity"}


KEPT_TEXTS = 256  # since what is carried seldom changes from one tick to the next


def hotbar(sheet: Reader) -> str:
    """Always flat."""
    sheet.take(3)
    return _hotbar(sheet.take_packed(2 * HOTBAR_SLOTS))


def inventory(flat: bool, sheet: Reader) -> str:
    """With keys for every slot if `flat`, and otherwise as a list of the stacks."""
    held, kind, size = map(int, sheet.take(3))
    return _inventory(flat, held, kind, size, sheet.take_packed(2 * (INVENTORY_SLOTS + size)))


@lru_cache(KEPT_TEXTS)
def _hotbar(stacks: bytes) -> str:
    return members(_flat_slots("Hotbar_", unpacked(stacks)))


@lru_cache(KEPT_TEXTS)
def _inventory(flat: bool, held: int, kind: int, size: int, stacks: bytes) -> str:
    numbers = unpacked(stacks)
    own, other = numbers[: 2 * INVENTORY_SLOTS], numbers[2 * INVENTORY_SLOTS :]
    name = CONTAINER_NAMES[kind]
    if flat:
        slots = _flat_slots("InventorySlot_", own) | _flat_slots(f"container.{name}Slot_", other)
    else:
        slots = {"inventory": [*_listed_slots("inventory", own), *_listed_slots(name, other)]}
    available = [{"name": "inventory", "size": INVENTORY_SLOTS}, {"name": name, "size": size}]
    summary = {"inventoriesAvailable": available[: 2 if kind else 1], "currentItemIndex": held}
    return members(slots | summary)


def _stacks(numbers: Sequence[float]) -> Iterator[tuple[int, tuple[float, float]]]:
    """Each slot, with its item and its count."""
    return enumerate(zip(numbers[::2], numbers[1::2], strict=True))


def _flat_slots(prefix: str, numbers: Sequence[float]) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for slot, (item, count) in _stacks(numbers):
        name, looks = looks_of(item, "variant", key := f"{prefix}{slot}_")
        fields |= {f"{key}size": int(count), **looks, f"{key}item": name}
    return fields


def _listed_slots(holder: str, numbers: Sequence[float]) -> Iterator[dict[str, Any]]:
    for slot, (item, count) in _stacks(numbers):
        if count:
            name, looks = looks_of(item, "variant")
            yield looks | {"type": name, "index": slot, "quantity": int(count), "inventory": holder}
