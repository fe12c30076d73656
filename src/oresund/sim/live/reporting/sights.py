"""Entities nearby, and what is in the line of sight."""

import math
from functools import cache, lru_cache
from struct import Struct
from typing import Any

from oresund.game.block_properties import report_state
from oresund.game.entity_facts import CHICKEN, ITEM, PLAYER, ZOMBIE
from oresund.sim.live.readings import BLOCK, ENTITY_NUMBERS, MISSED
from oresund.sim.live.reporting.sheet import Sheet, looks_of, members, single, unpacked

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


def nearby(key: str, period: int, sheet: Sheet) -> str:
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


def line_of_sight(with_nbt: bool, sheet: Sheet) -> str:
    """Nothing if the ray has met nothing."""
    met, distance, in_range = sheet.take(3)
    if met == MISSED:
        return ""
    hit = _block_hit(with_nbt, sheet) if met == BLOCK else _entity_hit(sheet)
    return members(
        {"LineOfSight": {**hit, "inRange": bool(in_range), "distance": single(distance)}}
    )


def _block_hit(with_nbt: bool, sheet: Sheet) -> dict[str, Any]:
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


def _entity_hit(sheet: Sheet) -> dict[str, Any]:
    serial, kind, item, *_, amount = entity = sheet.take(ENTITY_NUMBERS)
    hit = dict(zip(("x", "y", "z", "yaw", "pitch"), _as_seen(entity), strict=True))
    if kind == ITEM:
        name, looks = looks_of(item, "variant")
        return {**hit, **looks, "stackSize": int(amount), "type": name, "hitType": "item"}
    return {**hit, "type": sheet.context.name_of(int(serial), int(kind)), "hitType": "entity"}
