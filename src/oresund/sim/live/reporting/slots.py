"""The hotbar, the inventory, and any container in view."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any

from oresund.game.state import HOTBAR_SLOTS, INVENTORY_SLOTS
from oresund.sim.live.reporting.sheet import Sheet, looks_of, members, unpacked
from oresund.sim.verbs import CONTAINER_NAMES

KEPT_TEXTS = 256  # since what is carried seldom changes from one tick to the next


def hotbar(sheet: Sheet) -> str:
    """Always flat."""
    sheet.take(3)
    return _hotbar(sheet.take_packed(2 * HOTBAR_SLOTS))


def inventory(flat: bool, sheet: Sheet) -> str:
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
