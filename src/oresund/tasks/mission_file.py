"""Any mission as a task: its handlers give the actions, the observation, rewards and endings."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from gymnasium.spaces import Box

from oresund import mission as xml
from oresund.kernels import kernel
from oresund.mission.values import WORLD_RADIUS
from oresund.sim.actions import Actions
from oresund.sim.sensors import observe_mission
from oresund.sim.setting import Setting, compile_mission
from oresund.sim.simulation import NO_STEP_LIMIT, Script
from oresund.sim.state import Episode, Word
from oresund.tasks.mission_actions import actions_of, notes_on_actions
from oresund.tasks.task import MISSION_FILE, Task

VERSION = 2
UNLIMITED_STEPS = 6000  # five minutes of game time, for a mission that sets no limit of its own

TRAINING: dict[str, dict[str, Any]] = {
    "ppo": {"num_envs": 256, "steps": 3_000_000, "normalise_observations": True},
    "dqn": {"steps": 1_000_000, "normalise_observations": True},
    **{
        tabular: {
            "num_envs": 1024,
            "steps": 4_000_000,
            "resolution": 1,  # whole blocks
            "alpha": 0.5,
            "exploration_share": 0.5,
            "final_epsilon": 0,  # so that the greedy policy's loops are met, and unlearned
        }
        for tabular in ("q", "sarsa")
    },
}


def read_task(path: Path) -> Task:
    """The task in a mission file."""
    task = mission_task(xml.read_mission(path), path.name)
    copy = portable(task.setting.mission, path.read_bytes())
    return replace(task, mission_file=path, files={MISSION_FILE: copy})


def portable(mission: xml.Mission, text: bytes) -> bytes:
    """A mission's text, with the full path of any saved world, so that a copy finds that too."""
    server, generator = mission.server, mission.server.handlers.generator
    if not isinstance(generator, xml.FileWorldGenerator):
        return text
    from oresund.sim.saves import find_save

    handlers = replace(server.handlers, generator=replace(generator, src=str(find_save(mission))))
    return xml.write_mission(replace(mission, server=replace(server, handlers=handlers))).encode()


def mission_task(mission: xml.Mission, name: str) -> Task:
    """A mission as a task, at one tick a step."""
    setting = compile_mission(mission)
    setting = replace(setting, notes=(*setting.notes, *dict.fromkeys(_notes(setting))))
    return task_of(setting, name, tuple(actions_of(setting, agent) for agent in mission.agents))


def task_of(setting: Setting, name: str, actions: tuple[Actions, ...]) -> Task:
    """The same, given each agent's actions."""
    names = setting.senses.names
    script = Script(
        actions=actions[0],
        others=actions[1:],
        ticks_per_step=1,
        max_steps=NO_STEP_LIMIT if _has_limit(setting.mission) else UNLIMITED_STEPS,
        sandbox=True,
        observation_size=len(names),
        observe=observe_mission,
        score=_score,
    )
    return Task(
        name=name,
        preset="default",
        version=VERSION,
        setting=setting,
        script=script,
        observation_space=Box(-2 * WORLD_RADIUS, 2 * WORLD_RADIUS, (len(names),), np.float32),
        observation_names=names,
        training=TRAINING,
    )


@kernel
def _score(episode: Episode, _: Word) -> None:
    episode.success = has_succeeded(episode, 0)


@kernel
def has_succeeded(episode: Episode, role: int) -> bool:
    """A success is being stopped by a block, an item or a place, unharmed and at no penalty."""
    agent = episode.agents[role]
    return agent.reached_goal and agent.prize >= 0 and episode.world.living[role].health > 0


def _has_limit(mission: xml.Mission) -> bool:
    quits = mission.server.handlers.quits
    limited = [any(map(_is_limit, (*quits, *agent.handlers))) for agent in mission.agents]
    end_together = any(isinstance(each, xml.ServerQuitWhenAnyAgentFinishes) for each in quits)
    return any(limited) if end_together else all(limited)


def _is_limit(handler: xml.Element) -> bool:
    if isinstance(handler, xml.AgentQuitFromReachingCommandQuota):
        return (handler.total or 0) > 0
    return isinstance(handler, xml.ServerQuitFromTimeUp | xml.AgentQuitFromTimeUp)


def _notes(setting: Setting) -> Iterator[str]:
    for agent in setting.mission.agents:
        yield from notes_on_actions(setting, agent)
        ranges = [each for handler in agent.handlers for each in getattr(handler, "ranges", ())]
        if any(each.update_frequency != 1 for each in ranges):
            yield "nearby entities are in every observation, whatever update_frequency says."
    if len(setting.rules.dimensions) > 1:
        yield "the reward is the sum of all its dimensions."
    if not _has_limit(setting.mission):
        yield f"there is no time limit, so episodes are cut off after {UNLIMITED_STEPS:,} steps."
