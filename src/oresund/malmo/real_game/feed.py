"""MERGED: One mission in a real game, as a stream of observations.

The mission that a real game is sent for one episode of a task.
"""

import json
import queue
import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from typing import Any

from oresund import mission as xml
from oresund.errors import OresundError
from oresund.malmo import tree
from oresund.malmo.clock import Clock
from oresund.malmo.enums import MissionErrorCode
from oresund.malmo.errors import MissionException
from oresund.malmo.interfaces import Link, Listener
from oresund.malmo.matchmaking import join
from oresund.malmo.messages import Address, MissionEnded, MissionInit, mission_text
from oresund.malmo.timestamped import TimestampedString
from oresund.malmo.wire.client import RemoteClient
from oresund.sim.build.export import as_mission
from oresund.sim.commands.parser import command_handlers
from oresund.tasks import Task
from oresund.tasks.common import nearby_entities

LONGEST_WAIT = 300.0  # seconds: Minecraft can take minutes to build a world
PARTING_TIME, RETRY_TIME = 10.0, 0.5  # seconds

Observation = dict[str, Any]


class Feed(Listener):
    """The mission is started at once. `patience` is how many seconds a busy game is given."""

    def __init__(self, game: Address, mission: str, patience: float) -> None:
        self._game = game
        self._arrivals: queue.Queue[str | MissionEnded] = queue.Queue()
        self._ended: MissionEnded | None = None
        self.most_behind = 0  # observations that have been waiting as commands went out
        self._begun = queue.Queue[None]()
        self._link = self._join(MissionInit(mission=mission), time.monotonic() + patience)

    def _join(self, init: MissionInit, deadline: float) -> Link:
        while True:
            try:
                return join([RemoteClient(self._game, Clock())], init, 1, (), self)
            except MissionException as error:
                code = error.details.errorCode
                is_busy = code == MissionErrorCode.MISSION_INSUFFICIENT_CLIENTS_AVAILABLE
                if not is_busy or time.monotonic() >= deadline:
                    raise OresundError(f"{code}: {error}") from None
            time.sleep(RETRY_TIME)

    def begin(self, init: MissionInit, message: TimestampedString) -> None:
        self._begun.put(None)

    def observe(self, observation: TimestampedString, count: int = 1) -> None:
        self._arrivals.put(observation.text)

    def end(self, ended: MissionEnded, message: TimestampedString) -> None:
        self._begun.put(None)
        self._arrivals.put(ended)

    def wait_to_begin(self) -> None:
        """Observations may come before the word that commands will be heard."""
        with suppress(queue.Empty):
            self._begun.get(timeout=LONGEST_WAIT)

    def send(self, commands: Iterable[str]) -> None:
        """In one packet, so that they are obeyed in one tick."""
        if lines := "\n".join(commands):
            self._link.send(lines)
            self.most_behind = max(self.most_behind, self._arrivals.qsize())

    def receive(self, seconds: float = LONGEST_WAIT) -> Observation | None:
        """The next tick's observation, or None once the mission has ended."""
        try:
            arrival = self._ended or self._arrivals.get(timeout=seconds)
            if isinstance(arrival, str):
                return dict(json.loads(arrival))
        except queue.Empty:
            raise OresundError(f"{self._game} has sent nothing for {seconds:g} seconds.") from None
        except (ValueError, TypeError, RecursionError):
            raise OresundError(f"{self._game} has sent an observation that is not JSON.") from None
        self._ended = arrival
        if not arrival.is_normal:
            raise OresundError(f"{self._game} broke off the mission: {arrival.description}")
        return None

    def close(self) -> None:
        """Quit, and give the game a while to say that it has."""
        self.send(["quit"])
        deadline = time.monotonic() + PARTING_TIME
        with suppress(OresundError):
            while time.monotonic() < deadline and self.receive(PARTING_TIME) is not None:
                pass
        self._link.close()


SIGHT = 128  # blocks: further than Minecraft tells a client of any entity


def mission_for(task: Task, seed: int) -> str:
    """The exported mission, but one that reports all it can and leaves the judging to us.

    Malmo sends no observation of the tick that ends a mission, and a task needs that one most.
    """
    mission = as_mission(task.compiled, task.spec, seed)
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
    decorators = task.compiled.mission.server.handlers.decorators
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
