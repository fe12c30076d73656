"""Opening runs that were trained on version 1 of a mission file's task.

That had no digging, placing or loot, so its policies take fewer numbers and choose among fewer
actions. They are given the same spaces in today's game.
"""

from dataclasses import replace
from typing import Any

from oresund import mission as xml
from oresund.game.block_facts import SWITCH
from oresund.game.item_codes import ITEM_NAMES, SUBTYPE_BITS
from oresund.game.power import REPEATER_OFF, REPEATER_ON, TORCH_OFF, TORCH_ON
from oresund.mission.vocabulary import BLOCK_IDS, MOBS
from oresund.sim.palette import Palette
from oresund.sim.senses import lay_out
from oresund.sim.setting import Setting, compile_mission
from oresund.tasks import Task
from oresund.tasks.mission_actions import actions_of
from oresund.tasks.mission_file import task_of

_SWITCHED = ({REPEATER_OFF, REPEATER_ON}, {TORCH_OFF, TORCH_ON})


class _FirstSetting(Setting):
    def __reduce__(self) -> tuple[Any, ...]:
        return _first_setting, (self.mission,)


def with_first_spaces(task: Task) -> Task:
    """A mission file's task, with the observation and the actions of its version 1."""
    setting = _first_setting(task.setting.mission)
    actions = actions_of(setting, setting.mission.agents[0], _is_for_combat)
    narrow = task_of(setting, task.name, (actions,))
    return replace(narrow, mission_file=task.mission_file, files=task.files)


def _first_setting(mission: xml.Mission) -> Setting:
    setting = compile_mission(mission)
    palette = _drawn_palette(setting)
    fields = {**vars(setting), "palette": palette, "senses": lay_out(mission, palette)}
    return _FirstSetting(**fields)


def _drawn_palette(setting: Setting) -> Palette:
    arrays, blocks = setting.start.arrays, set((setting.terrain.states >> 4).tolist())
    blocks |= {block for pair in _SWITCHED if pair & blocks for block in pair}
    codes = (
        code for name in ("items", "inventory", "contents") for code in arrays[name]["item"][0]
    )
    items = {ITEM_NAMES[code >> SUBTYPE_BITS] for code in codes} - {"air"}
    kinds = set(setting.palette.kinds) - {"Arrow"}
    items |= {"rotten_flesh"} if "Zombie" in kinds else set()
    kinds |= {"Arrow"} if "arrow" in items and arrays["containers"].size else set()
    names = [name for name, block in BLOCK_IDS.items() if block in blocks]
    return Palette(names, sorted(kinds), sorted(items))


def _is_for_combat(
    setting: Setting, agent: xml.AgentSection, verb: str, handler: xml.CommandHandler
) -> bool:
    carried = {each.type for each in (agent.start.inventory or xml.Inventory()).objects}
    kinds, switches = setting.palette.kinds, bool(setting.terrain.traits & SWITCH)
    usable = "shield" in carried or "MinecartRideable" in kinds or switches
    wanted = any(kind in MOBS for kind in kinds) if verb == "attack" else usable
    return isinstance(handler, xml.ContinuousMovementCommands) and wanted
