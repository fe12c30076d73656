"""The mission that a real game is sent for one episode of a task."""

from dataclasses import replace
from typing import Any

from oresund import mission as xml
from oresund.errors import OresundError
from oresund.malmo import tree
from oresund.malmo.messages import mission_text
from oresund.sim.export import as_mission
from oresund.sim.verbs import command_handlers
from oresund.tasks import Task
from oresund.tasks.building import nearby_entities

SIGHT = 128  # blocks: further than Minecraft tells a client of any entity


def mission_for(task: Task, seed: int) -> str:
    """The exported mission, but one that reports all it can and leaves the judging to us.

    Malmo sends no observation of the tick that ends a mission, and a task needs that one most.
    """
    mission = as_mission(task.setting, task.script, seed)
    _refuse_what_malmo_lacks(task, mission)
    (agent,), server = mission.agents, mission.server
    grids = (each for each in agent.handlers if isinstance(each, xml.ObservationFromGrid))
    own: tuple[xml.AgentHandler, ...] = (xml.ChatCommands(), xml.MissionQuitCommands())
    handlers: tuple[Any, ...] = (
        *(each for each in command_handlers(agent.handlers) if type(each) not in map(type, own)),
        *own,
        xml.ObservationFromFullStats(),
        xml.ObservationFromFullInventory(flat=False),
        nearby_entities(SIGHT, SIGHT),
        *(grids if task.mission_file else ()),  # the blocks of the built-in tasks never change
    )
    quits = (xml.ServerQuitWhenAnyAgentFinishes(),)
    played = replace(
        mission,
        server=replace(server, handlers=replace(server.handlers, quits=quits)),
        agents=(replace(agent, handlers=handlers),),
    )
    return mission_text(tree.read(xml.write_mission(played, extensions=False)).need("Mission"))


def _refuse_what_malmo_lacks(task: Task, mission: xml.Mission) -> None:
    decorators = task.setting.mission.server.handlers.decorators
    if xml.write_mission(mission) != xml.write_mission(mission, extensions=False):
        lacking = "patrols, which are Oresund's own addition to missions"
    elif task.beyond_xml and not task.staging:
        lacking = task.beyond_xml
    elif not all(isinstance(each, xml.DrawingDecorator) for each in decorators):
        lacking = "an account of what the mission's decorators have built"
    else:
        return
    raise OresundError(
        f"{task.name} cannot be played in Minecraft: Malmo cannot give it {lacking}."
    )
