"""Readings as JSON, with exactly Malmo's keys, order and types."""

import json
import math
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache, partial
from itertools import islice
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from oresund import mission as xml
from oresund.game.block_properties import report_state
from oresund.game.entity_facts import CHICKEN, ITEM, PLAYER, ZOMBIE
from oresund.game.geometry import Cell
from oresund.game.item_codes import describe_item
from oresund.game.state import HOTBAR_SLOTS, INVENTORY_SLOTS
from oresund.kernels.storage import Storage
from oresund.mission.vocabulary import BLOCK_IDS
from oresund.sim import sensors as s
from oresund.sim.live.readings import BLOCK, ENTITY_NUMBERS, MISSED
from oresund.sim.senses import MOST_NUMBERS, corners_of
from oresund.sim.state import Senses
from oresund.sim.verbs import CONTAINER_NAMES
from oresund.sim.wayfinding import observers_of

POSITION_STEPS, ANGLE_STEP = 4096, 360 / 256  # in which the server tells a client of a mob
SIGN_LINES = 4
_QUOTED_BLOCKS = np.full(256, '"air"', object)
_QUOTED_BLOCKS[list(BLOCK_IDS.values())] = [f'"{name}"' for name in BLOCK_IDS]


class Context(Protocol):
    """What an observation tells of that no kernel knows."""

    def name_of(self, serial: int, kind: int) -> str: ...
    def id_of(self, serial: int) -> str: ...
    def sign_at(self, cell: Cell) -> Sequence[str]: ...
    def news(self, role: int, key: str, tick: int) -> Sequence[str]: ...
    def turn_of(self, role: int) -> tuple[int, str] | None: ...


class _Sheet:
    """One observation, as it is read off."""

    def __init__(
        self, numbers: list[float], cells: NDArray[Any], tick: int, context: Context
    ) -> None:
        self.numbers, self.cells, self.tick, self.context = iter(numbers), cells, tick, context

    def take(self, count: int) -> list[float]:
        return list(islice(self.numbers, count))


_Writer = Callable[[_Sheet], str]  # gives some of the members of an object, or none


class Reporter:
    """One agent's observation handlers: the sensors that they need, and how each is written."""

    def __init__(self, mission: xml.Mission, role: int) -> None:
        self._mission, self._role = mission, role
        self._sensors: list[tuple[float, ...]] = []
        self.cell_count = 0
        self._writers = [
            each for handler in observers_of(mission, role) for each in self._wire(handler)
        ]
        self.senses = Storage.single(Senses, sensors=self._sensors)

    def write(self, numbers: list[float], cells: NDArray[Any], tick: int, context: Context) -> str:
        """Empty if the agent has no observation handlers."""
        sheet = _Sheet(numbers, cells, tick, context)
        members = ",".join([text for writer in self._writers if (text := writer(sheet))])
        return f"{{{members}}}" if self._writers else ""

    def _sense(
        self, kind: int, corners: Sequence[float] = (0,) * 6, absolute: bool = False
    ) -> None:
        self._sensors.append((kind, absolute, self._role, self.cell_count, *corners))

    def _wire(self, handler: xml.Element) -> Iterator[_Writer]:
        role = self._role
        match handler:
            case xml.ObservationFromFullStats():
                self._sense(s.STATS)
                yield partial(_stats, json.dumps(self._mission.agents[role].name))
            case xml.ObservationFromGrid():
                yield from map(self._wire_grid, handler.grids)
            case xml.ObservationFromNearbyEntities():
                for each in handler.ranges:
                    self._sense(s.ENTITIES, corners_of(each))
                    yield partial(_entities, each)
            case xml.ObservationFromRay():
                self._sense(s.RAY)
                yield partial(_ray, handler.include_nbt)
            case xml.ObservationFromHotBar():
                self._sense(s.INVENTORY, (0, 0, 0, HOTBAR_SLOTS, 0, 0))
                yield _hotbar
            case xml.ObservationFromFullInventory():
                self._sense(s.INVENTORY, (0, 0, 0, INVENTORY_SLOTS, 0, 0))
                yield partial(_inventory, handler.flat)
            case xml.ObservationFromDistance():
                for marker in handler.markers:
                    self._sense(s.DISTANCE, (marker.x, marker.y, marker.z, 0, 0, 0))
                    yield partial(_distance, json.dumps(f"distanceFrom{marker.name}"))
            case xml.ObservationFromDiscreteCell():
                self._sense(s.CELL)
                yield _cell
            case xml.ObservationFromSubgoalPositionList() | xml.AddNavigationObservations():
                self._sense(s.SUBGOAL)
                yield partial(_subgoal, getattr(handler, "subgoals", ()))
            case xml.ObservationFromCompass():
                self._sense(s.COMPASS)
                yield _compass
            case xml.ObservationFromChat():
                yield partial(_news, role, "Chat")
            case xml.ObservationFromRecentCommands():
                yield partial(_news, role, "CommandsSinceLastObservation")
            case xml.ObservationFromSystem():
                yield partial(_rates, 1000 / self._mission.mod_settings.ms_per_tick)
            case xml.TurnBasedCommands():
                yield partial(_turn, role)

    def _wire_grid(self, grid: xml.Grid) -> _Writer:
        corners, first = corners_of(grid), self.cell_count
        self._sense(s.GRID, corners, grid.absolute_coords)
        self.cell_count += math.prod(int(max(corners[a + 3] - corners[a] + 1, 0)) for a in range(3))
        if self.cell_count > MOST_NUMBERS:
            raise grid.error(
                f"the grids have more than the limit of {MOST_NUMBERS:,} cells. Make them smaller."
            )
        return partial(_grid, json.dumps(grid.name), slice(first, self.cell_count))


def _members(fields: dict[str, Any]) -> str:
    return json.dumps(fields, separators=(",", ":"))[1:-1]


@lru_cache(maxsize=1024)
def _single(number: float) -> float:
    """As Java prints a 32-bit float: 18.62, and not 18.6200008392334."""
    return float(str(np.float32(number)))


def _stats(name: str, sheet: _Sheet) -> str:
    far, age, mobs, players, taken, dealt, life, food, alive, *rest = sheet.take(18)
    x, y, z, air, pitch, yaw, time, total, _ = rest
    return (
        f'"DistanceTravelled":{int(far)},"TimeAlive":{int(age)},"MobsKilled":{int(mobs)},'
        f'"PlayersKilled":{int(players)},"DamageTaken":{int(taken)},"DamageDealt":{int(dealt)},'
        f'"Life":{_single(life)},"Score":0,"Food":{int(food)},"XP":0,'
        f'"IsAlive":{"true" if alive else "false"},"Air":{int(air)},"Name":{name},'
        f'"XPos":{x},"YPos":{y},"ZPos":{z},"Pitch":{_single(pitch)},'
        f'"Yaw":{_single(math.fmod(yaw, 360))},"WorldTime":{int(time)},"TotalTime":{int(total)}'
    )


def _grid(name: str, cells: slice, sheet: _Sheet) -> str:
    return f"{name}:[{','.join(_QUOTED_BLOCKS[sheet.cells[cells].astype(np.intp)].tolist())}]"


def _looks(item: float, variant_key: str, prefix: str = "") -> tuple[str, dict[str, Any]]:
    name, colour, variant = describe_item(int(item))
    looks = {f"{prefix}colour": colour, prefix + variant_key: variant}
    return name, {key: value for key, value in looks.items() if value}


def _is_living(kind: float) -> bool:
    return kind in (PLAYER, ZOMBIE) or kind >= CHICKEN


def _as_seen(entity: list[float]) -> list[float]:
    """x, y, z, yaw and pitch, which for a mob reach the agent's client rounded."""
    _, kind, _, x, y, z, _, _, _, yaw, pitch, _ = entity
    if kind != PLAYER and _is_living(kind):
        x, y, z = (math.floor(each * POSITION_STEPS) / POSITION_STEPS for each in (x, y, z))
        yaw = math.floor(yaw / ANGLE_STEP) * ANGLE_STEP
    return [x, y, z, _single(yaw), _single(pitch)]


def _entities(given: xml.Range, sheet: _Sheet) -> str:
    found = [sheet.take(ENTITY_NUMBERS) for _ in range(int(next(sheet.numbers)))]
    if (sheet.tick + 1) % max(given.update_frequency, 1):
        return ""
    found.sort(key=lambda entity: (entity[1] != PLAYER, entity[0]))
    return _members({given.name: [_entity(each, sheet.context) for each in found]})


def _entity(entity: list[float], context: Context) -> dict[str, Any]:
    serial, kind, item, _, _, _, vx, vy, vz, _, _, amount = entity
    x, y, z, yaw, pitch = _as_seen(entity)
    fields: dict[str, Any] = {"yaw": yaw, "x": x, "y": y, "z": z, "pitch": pitch}
    fields.update(id=context.id_of(int(serial)), motionX=vx, motionY=vy, motionZ=vz)
    if kind == ITEM:
        name, looks = _looks(item, "variation")
        return {**fields, **looks, "quantity": int(amount), "name": name}
    if _is_living(kind):
        fields["life"] = _single(amount)
    fields["name"] = context.name_of(int(serial), int(kind))
    return fields


_block_report = lru_cache(maxsize=None)(report_state)


def _ray(with_nbt: bool, sheet: _Sheet) -> str:
    met, distance, in_range = sheet.take(3)
    if met == MISSED:
        return ""
    hit = _block_hit(with_nbt, sheet) if met == BLOCK else _entity_hit(sheet)
    return _members(
        {"LineOfSight": {**hit, "inRange": bool(in_range), "distance": _single(distance)}}
    )


def _block_hit(with_nbt: bool, sheet: _Sheet) -> dict[str, Any]:
    *point, cell_x, cell_y, cell_z, state = sheet.take(7)
    x, y, z = (float(round(each)) if abs(each - round(each)) < 1e-9 else each for each in point)
    hit: dict[str, Any] = {"hitType": "block", "x": x, "y": y, "z": z, **_block_report(int(state))}
    if with_nbt and str(hit["type"]).endswith("_sign"):
        cell = int(cell_x), int(cell_y), int(cell_z)
        lines = sheet.context.sign_at(cell) or ("",) * SIGN_LINES
        texts = {f"Text{n}": f"{{{_members({'text': line})}}}" for n, line in enumerate(lines, 1)}
        hit["NBTTagCompound"] = {
            **dict(zip("xyz", cell, strict=True)),
            "id": "minecraft:sign",
            **texts,
        }
    return hit


def _entity_hit(sheet: _Sheet) -> dict[str, Any]:
    serial, kind, item, *_, amount = entity = sheet.take(ENTITY_NUMBERS)
    hit = dict(zip(("x", "y", "z", "yaw", "pitch"), _as_seen(entity), strict=True))
    if kind == ITEM:
        name, looks = _looks(item, "variant")
        return {**hit, **looks, "stackSize": int(amount), "type": name, "hitType": "item"}
    return {**hit, "type": sheet.context.name_of(int(serial), int(kind)), "hitType": "entity"}


@lru_cache(maxsize=4096)
def _flat_slot(prefix: str, slot: int, item: float, count: float) -> str:
    name, looks = _looks(item, "variant", f"{prefix}{slot}_")
    return _members({f"{prefix}{slot}_size": int(count), **looks, f"{prefix}{slot}_item": name})


def _flat_slots(prefix: str, numbers: list[float]) -> list[str]:
    stacks = zip(numbers[::2], numbers[1::2], strict=True)
    return [_flat_slot(prefix, slot, item, count) for slot, (item, count) in enumerate(stacks)]


def _listed_slots(inventory: str, numbers: list[float]) -> Iterator[dict[str, Any]]:
    for slot, (item, count) in enumerate(zip(numbers[::2], numbers[1::2], strict=True)):
        if count:
            name, looks = _looks(item, "variant")
            yield {
                **looks,
                "type": name,
                "index": slot,
                "quantity": int(count),
                "inventory": inventory,
            }


def _hotbar(sheet: _Sheet) -> str:
    return ",".join(_flat_slots("Hotbar_", sheet.take(3 + 2 * HOTBAR_SLOTS)[3:]))


def _inventory(flat: bool, sheet: _Sheet) -> str:
    held, kind, size = map(int, sheet.take(3))
    own, other, name = sheet.take(2 * INVENTORY_SLOTS), sheet.take(2 * size), CONTAINER_NAMES[kind]
    if flat:
        slots = _flat_slots("InventorySlot_", own) + _flat_slots(f"container.{name}Slot_", other)
    else:
        slots = [
            _members({"inventory": [*_listed_slots("inventory", own), *_listed_slots(name, other)]})
        ]
    available = [{"name": "inventory", "size": INVENTORY_SLOTS}, {"name": name, "size": size}]
    summary = {"inventoriesAvailable": available[: 2 if kind else 1], "currentItemIndex": held}
    return ",".join([*slots, _members(summary)])


def _distance(key: str, sheet: _Sheet) -> str:
    return f"{key}:{_single(next(sheet.numbers))}"


def _cell(sheet: _Sheet) -> str:
    x, z, _ = sheet.take(3)
    return f'"cell":"({int(x)},{int(z)})"'


def _subgoal(listed: Sequence[xml.Subgoal], sheet: _Sheet) -> str:
    if not next(sheet.numbers):
        return ""
    index, turn, left, x, y, z = sheet.take(6)
    description = listed[-int(left)].description if listed else f"MazeSubpoint_{int(index) + 1}"
    place = {"XPos": x, "YPos": y, "ZPos": z, "description": description}
    return _members({"yawDelta": turn, "nextSubgoal": place})


def _compass(sheet: _Sheet) -> str:
    carried, offset, _, *cells = sheet.take(9)
    if not carried:
        return '"set":false'
    keys = [f"{name}-{axis}" for name in ("compass", "relative") for axis in "xyz"]
    fields = {"set": True, **dict(zip(keys, map(int, cells), strict=True)), "offset": offset}
    return _members(
        {**fields, "normalized-offset": offset - 180, "distance": math.hypot(*cells[3:])}
    )


def _news(role: int, key: str, sheet: _Sheet) -> str:
    news = sheet.context.news(role, key, sheet.tick)
    return _members({key: news}) if news else ""


def _rates(rate: float, _: _Sheet) -> str:
    return _members({f"{loop}TicksPerSecond": rate for loop in ("server", "client", "render")})


def _turn(role: int, sheet: _Sheet) -> str:
    turn = sheet.context.turn_of(role)
    return _members({"turn_number": turn[0], "turn_key": turn[1]}) if turn else ""
