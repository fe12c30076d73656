"""A JSON writer for each of Malmo's observation handlers."""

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
from oresund.sim.live.reporting.reader import Reader, as_float32, item_details, members, unpacked

_QUOTED_BLOCKS = np.full(256, '"air"', object)
_QUOTED_BLOCKS[list(BLOCK_IDS.values())] = [f'"{name}"' for name in BLOCK_IDS]
_STATS = (
    '"DistanceTravelled":%d,"TimeAlive":%d,"MobsKilled":%d,"PlayersKilled":%d,"DamageTaken":%d,'
    '"DamageDealt":%d,"Life":%r,"Score":0,"Food":%d,"XP":0,"IsAlive":%s,"Air":%d,"Name":%s,'
    '"XPos":%r,"YPos":%r,"ZPos":%r,"Pitch":%r,"Yaw":%r,"WorldTime":%d,"TotalTime":%d'
)

POSITION_STEPS, ANGLE_STEP = 4096, 360 / 256  # precision of mob poses sent to a client
ROUNDING = 1e-9  # blocks: a point this near a face is on it
SIGN_LINES = 4
KEPT_ENTITIES = 4096  # cached JSON texts: most entities are at rest
_IDENTITY = Struct("2d")  # an entity's first numbers: its serial and its kind
_block_report = cache(report_state)
KEPT_TEXTS = 256  # cached inventory texts: an inventory seldom changes between ticks


def stats(name: str, reader: Reader) -> str:
    """`ObservationFromFullStats`."""
    *tallies, life, food, alive, x, y, z, air, pitch, yaw, time, total, _ = reader.take(
        STATS_NUMBERS
    )
    body = as_float32(life), food, "true" if alive else "false", air, name
    pose = x, y, z, as_float32(pitch), as_float32(math.fmod(yaw, 360))
    return _STATS % (*tallies, *body, *pose, time, total)


def grid(name: str, cells: slice, reader: Reader) -> str:
    """`ObservationFromGrid`: one grid's block names. `name` is already quoted."""
    return f"{name}:[{','.join(_QUOTED_BLOCKS[reader.cells[cells].astype(np.intp)].tolist())}]"


def distance(key: str, reader: Reader) -> str:
    """`ObservationFromDistance`: the distance to one marker."""
    return f"{key}:{as_float32(reader.take(1)[0])}"


def cell(reader: Reader) -> str:
    """`ObservationFromDiscreteCell`: the cell that the agent stands in."""
    x, z, _ = reader.take(3)
    return f'"cell":"({int(x)},{int(z)})"'


def subgoal(listed: Sequence[xml.Subgoal], reader: Reader) -> str:
    """`ObservationFromSubgoalPositionList`: empty once the last subgoal has been reached."""
    if not reader.take(1)[0]:
        return ""
    index, yaw_delta, left, x, y, z = reader.take(6)
    description = listed[-int(left)].description if listed else f"MazeSubpoint_{int(index) + 1}"
    place = {"XPos": x, "YPos": y, "ZPos": z, "description": description}
    return members({"yawDelta": yaw_delta, "nextSubgoal": place})


def compass(reader: Reader) -> str:
    """`ObservationFromCompass`: unset unless the agent carries a compass."""
    carried, offset, _, *cells = reader.take(9)
    if not carried:
        return '"set":false'
    keys = [f"{name}-{axis}" for name in ("compass", "relative") for axis in "xyz"]
    fields = {"set": True, **dict(zip(keys, map(int, cells), strict=True)), "offset": offset}
    return members(
        {**fields, "normalized-offset": offset - 180, "distance": math.hypot(*cells[3:])}
    )


def chat_log(role: int, key: str, reader: Reader) -> str:
    """`ObservationFromChat` or `ObservationFromRecentCommands`: this tick's texts."""
    texts = reader.context.chat_log.of(role, key, reader.tick)
    return members({key: texts}) if texts else ""


def rates(rate: float, _: Reader) -> str:
    """`ObservationFromSystem`: the tick rate that the mission asks for."""
    return members({f"{loop}TicksPerSecond": rate for loop in ("server", "client", "render")})


def turn(role: int, reader: Reader) -> str:
    """`TurnBasedCommands`: the turn's number and key, or empty if it is not this agent's turn."""
    own = reader.context.turn_of(role)
    return members({"turn_number": own[0], "turn_key": own[1]}) if own else ""


def _is_living(kind: float) -> bool:
    return kind in (PLAYER, ZOMBIE) or kind >= CHICKEN


def _as_seen(entity: list[float]) -> list[float]:
    """x, y, z, yaw and pitch, which for a mob reach the agent's client rounded."""
    _, kind, _, x, y, z, _, _, _, yaw, pitch, _ = entity
    if kind != PLAYER and _is_living(kind):
        x, y, z = (math.floor(each * POSITION_STEPS) / POSITION_STEPS for each in (x, y, z))
        yaw = math.floor(yaw / ANGLE_STEP) * ANGLE_STEP
    return [x, y, z, as_float32(yaw), as_float32(pitch)]


def nearby(key: str, period: int, reader: Reader) -> str:
    """`ObservationFromNearbyEntities`: players first, then by age. `key` is already quoted."""
    found = [reader.take_packed(ENTITY_NUMBERS) for _ in range(int(reader.take(1)[0]))]
    if (reader.tick + 1) % period:
        return ""
    listed, context = [], reader.context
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
        name, extra = item_details(item, "variation")
        fields.update(extra, quantity=int(amount))
    elif _is_living(kind):
        fields["life"] = as_float32(amount)
    fields["name"] = name
    return f"{{{members(fields)}}}"


def line_of_sight(with_nbt: bool, reader: Reader) -> str:
    """`ObservationFromRay`: empty if the ray hit nothing."""
    hit_type, distance, in_range = reader.take(3)
    if hit_type == MISSED:
        return ""
    hit = _block_hit(with_nbt, reader) if hit_type == BLOCK else _entity_hit(reader)
    return members(
        {"LineOfSight": {**hit, "inRange": bool(in_range), "distance": as_float32(distance)}}
    )


def _block_hit(with_nbt: bool, reader: Reader) -> dict[str, Any]:
    *point, cell_x, cell_y, cell_z, state = reader.take(7)
    x, y, z = (float(round(each)) if abs(each - round(each)) < ROUNDING else each for each in point)
    hit: dict[str, Any] = {"hitType": "block", "x": x, "y": y, "z": z, **_block_report(int(state))}
    if with_nbt and str(hit["type"]).endswith("_sign"):
        cell = int(cell_x), int(cell_y), int(cell_z)
        lines = reader.context.sign_at(cell) or ("",) * SIGN_LINES
        texts = {f"Text{n}": f"{{{members({'text': line})}}}" for n, line in enumerate(lines, 1)}
        hit["NBTTagCompound"] = {
            **dict(zip("xyz", cell, strict=True)),
            "id": "minecraft:sign",
            **texts,
        }
    return hit


def _entity_hit(reader: Reader) -> dict[str, Any]:
    serial, kind, item, *_, amount = entity = reader.take(ENTITY_NUMBERS)
    hit = dict(zip(("x", "y", "z", "yaw", "pitch"), _as_seen(entity), strict=True))
    if kind == ITEM:
        name, extra = item_details(item, "variant")
        return {**hit, **extra, "stackSize": int(amount), "type": name, "hitType": "item"}
    return {**hit, "type": reader.context.name_of(int(serial), int(kind)), "hitType": "entity"}


def hotbar(reader: Reader) -> str:
    """`ObservationFromHotBar`, which is always flat."""
    reader.take(3)
    return _hotbar(reader.take_packed(2 * HOTBAR_SLOTS))


def inventory(flat: bool, reader: Reader) -> str:
    """`ObservationFromFullInventory`: keys for every slot if `flat`, else a list of stacks."""
    held, kind, size = map(int, reader.take(3))
    return _inventory(flat, held, kind, size, reader.take_packed(2 * (INVENTORY_SLOTS + size)))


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
        name, extra = item_details(item, "variant", key := f"{prefix}{slot}_")
        fields |= {f"{key}size": int(count), **extra, f"{key}item": name}
    return fields


def _listed_slots(holder: str, numbers: Sequence[float]) -> Iterator[dict[str, Any]]:
    for slot, (item, count) in _stacks(numbers):
        if count:
            name, extra = item_details(item, "variant")
            yield extra | {"type": name, "index": slot, "quantity": int(count), "inventory": holder}
