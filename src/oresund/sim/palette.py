"""The blocks, mobs and items that can occur in a mission, which one-hot codes range over."""

from dataclasses import dataclass

import numpy as np

from oresund import mission as xml
from oresund.game import agenda
from oresund.game.entity_facts import (
    ANIMALS,
    ARCHER,
    FACTS,
    FIREBALL,
    GHAST,
    KIND_NAMES,
    MONSTERS,
    PLAYER,
)
from oresund.game.item_codes import ITEM_NAMES, SUBTYPE_BITS
from oresund.game.loot import LOOT_TABLE
from oresund.game.power import REPEATER_OFF, REPEATER_ON, TORCH_OFF, TORCH_ON
from oresund.game.state import CHEST_SLOTS
from oresund.mission.vocabulary import BLOCK_IDS
from oresund.sim.decorators import Stock
from oresund.sim.room import Episodes
from oresund.sim.terrain import Terrain
from oresund.sim.verbs import command_handlers

_SWITCHED = ({REPEATER_OFF, REPEATER_ON}, {TORCH_OFF, TORCH_ON})
_LIQUIDS = tuple({BLOCK_IDS[name], BLOCK_IDS[f"flowing_{name}"]} for name in ("water", "lava"))
_DIGGING_TOOLS = ("_pickaxe", "_axe", "_shovel")


@dataclass(frozen=True)
class Palette:
    """Names, in the order of their codes. Whatever else turns up has a code of zeros."""

    blocks: list[str]
    kinds: list[str]
    items: list[str]


def digs(agent: xml.AgentSection) -> bool:
    """Whether a mission means this agent to break blocks."""
    carried = [each.type for each in (agent.start.inventory or xml.Inventory()).objects]
    asked = any(
        isinstance(each, xml.DiscreteMovementCommands) and "attack" in each.modifier_list.commands
        for each in command_handlers(agent.handlers)
        if each.modifier_list.type == "allow-list"
    )
    return asked or any(name.endswith(_DIGGING_TOOLS) for name in carried)


def palette_of(mission: xml.Mission, terrain: Terrain, start: Episodes, stock: Stock) -> Palette:
    """From what is there at the start, and what can plainly come of it."""
    world, arrays = start.first["world"], {name: rows[0] for name, rows in start.arrays.items()}
    chores = arrays["chores"][: world["chore_count"]]
    blocks = set((terrain.states >> 4).tolist())
    pairs = _SWITCHED + (_LIQUIDS if agenda.FLOW in chores["kind"] or stock.states else ())
    blocks |= {block for pair in pairs if pair & blocks for block in pair}
    kinds = _kinds(start, stock)
    stocked = set(arrays["contents"][: world["container_count"] * CHEST_SLOTS]["item"].tolist())
    carried = set(arrays["inventory"]["item"].tolist())
    codes = stocked | carried | stock.items | set(arrays["items"]["item"].tolist())
    codes |= set(LOOT_TABLE[list(kinds), :, 0].ravel().tolist())
    if any(map(digs, mission.agents)):
        from oresund.game.digging_facts import DROPS

        codes |= set(DROPS["item"][terrain.states].tolist())
    items = {ITEM_NAMES[code >> SUBTYPE_BITS] for code in codes} - {"air"}
    if any(map(digs, mission.agents)) or any(
        ITEM_NAMES[c >> SUBTYPE_BITS] in BLOCK_IDS for c in carried - {0}
    ):
        blocks |= {BLOCK_IDS[name] for name in items if name in BLOCK_IDS}
    names = {KIND_NAMES[kind] for kind in kinds}
    shot = "bow" in items or len(arrays["containers"]) or ARCHER in FACTS["temper"][list(kinds)]
    names |= {"Arrow"} if shot and "arrow" in items else set()
    return Palette(
        [name for name, block in BLOCK_IDS.items() if block in blocks], sorted(names), sorted(items)
    )


def _kinds(start: Episodes, stock: Stock) -> set[int]:
    """Those of entities other than items, and of players only if there are several."""
    world, arrays = start.first["world"], start.arrays
    kinds = {
        kind for name in ("living", "carts", "arrows") for kind in arrays[name]["kind"][0].tolist()
    }
    chores = arrays["chores"][0]
    kinds |= stock.kinds
    spawned = {
        *stock.spawned,
        *chores["detail"][chores["kind"] == agenda.SPAWNER].tolist(),
        *MONSTERS.tolist(),
        *ANIMALS.tolist(),
    }
    kinds |= {kind for kind in spawned if int(world["laws"]["spawnable"]) >> kind & 1}
    kinds |= {FIREBALL} if np.isin(GHAST, FACTS["temper"][list(kinds)]) else set()
    return kinds - {0} - ({PLAYER} if start.room.agents == 1 else set())
