"""Any mission as a task: its handlers give the actions, the observation, rewards and endings."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from gymnasium.spaces import Box

from oresund import mission as xml
from oresund.game.block_facts import SWITCH
from oresund.kernels import kernel
from oresund.mission.values import WORLD_RADIUS
from oresund.sim.actions import Actions, Choices, Dials
from oresund.sim.sensors import observe_mission
from oresund.sim.setting import Setting, compile_mission
from oresund.sim.simulation import NO_STEP_LIMIT, Script
from oresund.sim.state import Episode, Word
from oresund.sim.verbs import BLOCK_VERBS, COMPASS, RATES, command_handlers
from oresund.tasks.task import MISSION_FILE, Task

VERSION = 1
UNLIMITED_STEPS = 6000  # five minutes of game time, for a mission that sets no limit of its own
TELEPORT_RANGE = 64  # blocks from the start, in the action space of an agent that only teleports
_COUNTING = xml.RewardForSendingCommand | xml.AgentQuitFromReachingCommandQuota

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
    return replace(task, mission_file=path, files={MISSION_FILE: path.read_bytes()})


def mission_task(mission: xml.Mission, name: str) -> Task:
    """A mission as a task, at one tick a step."""
    setting = compile_mission(mission)
    setting = replace(setting, notes=(*setting.notes, *_notes(setting)))
    names = setting.senses.names
    script = Script(
        actions=_actions(setting),
        ticks_per_step=1,
        max_steps=NO_STEP_LIMIT if _has_limit(mission) else UNLIMITED_STEPS,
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
    """A success is being stopped by a block, an item or a place, unharmed and at no penalty."""
    agent = episode.agents[0]
    episode.success = agent.reached_goal and agent.prize >= 0 and episode.world.living[0].health > 0


def _has_limit(mission: xml.Mission) -> bool:
    return any(
        isinstance(each, xml.ServerQuitFromTimeUp | xml.AgentQuitFromTimeUp)
        or (isinstance(each, xml.AgentQuitFromReachingCommandQuota) and (each.total or 0) > 0)
        for each in (*mission.server.handlers.quits, *mission.agents[0].handlers)
    )


def _usable_verbs(setting: Setting) -> dict[str, xml.CommandHandler]:
    """The movement verbs that do something here, each with the first handler that takes it."""
    agent = setting.mission.agents[0]
    carried = {each.type for each in (agent.start.inventory or xml.Inventory()).objects}
    drawn = {each.type for each in setting.terrain.survivors if isinstance(each, xml.DrawEntity)}
    has_mobs = bool(drawn - {"MinecartRideable"})
    usable = "MinecartRideable" in drawn or bool(setting.terrain.traits & SWITCH)
    combat = {"attack": has_mobs, "use": "shield" in carried or usable}
    verbs: dict[str, xml.CommandHandler] = {}
    for handler in command_handlers(agent.handlers):
        if isinstance(handler, xml.ContinuousMovementCommands | xml.DiscreteMovementCommands):
            for verb in handler.allowed_verbs:
                verbs.setdefault(verb, handler)
    return {
        verb: handler
        for verb, handler in verbs.items()
        if verb not in BLOCK_VERBS
        or (isinstance(handler, xml.ContinuousMovementCommands) and combat[verb])
    }


def _actions(setting: Setting) -> Actions:
    agent, verbs = setting.mission.agents[0], _usable_verbs(setting)
    if not verbs:
        return _teleports(agent, setting.mission.source)
    continuous = all(isinstance(each, xml.ContinuousMovementCommands) for each in verbs.values())
    if continuous and not any(isinstance(each, _COUNTING) for each in agent.handlers):
        return Dials(tuple(verbs), (-1,) * len(verbs), (1,) * len(verbs))
    # Where commands are counted, a step is one command.
    menu = (
        f"{verb} {value}" for verb, handler in verbs.items() for value in _values(verb, handler)
    )
    return Choices((tuple(menu),))


def _values(verb: str, handler: xml.CommandHandler) -> tuple[int, ...]:
    if isinstance(handler, xml.ContinuousMovementCommands):
        return (1, 0, -1) if verb in RATES else (1, 0)
    return (1,) if verb == "jump" or verb.endswith(tuple(COMPASS)) else (1, -1)


def _teleports(agent: xml.AgentSection, source: str | None) -> Dials:
    start = agent.start.placement or xml.Placement(x=0, y=0, z=0)
    ranges = {"setYaw": (-180.0, 180.0), "setPitch": (-90.0, 90.0)}
    for verb, centre in (("tpx", start.x), ("tpy", start.y), ("tpz", start.z)):
        ranges[verb] = centre - TELEPORT_RANGE, centre + TELEPORT_RANGE
    allowed = [verb for each in command_handlers(agent.handlers) for verb in each.allowed_verbs]
    if verbs := tuple(verb for verb in allowed if verb in ranges):
        low, high = zip(*(ranges[verb] for verb in verbs), strict=True)
        return Dials(verbs, low, high)
    raise agent.error(
        "the agent has no way to move. Add ContinuousMovementCommands, DiscreteMovementCommands "
        "or AbsoluteMovementCommands to its handlers.",
        source,
    )


def _notes(setting: Setting) -> Iterator[str]:
    handlers = setting.mission.agents[0].handlers
    allowed = {verb for each in command_handlers(handlers) for verb in each.allowed_verbs}
    if allowed & BLOCK_VERBS:
        yield "no action breaks or places a block."
    for handler in handlers:
        if isinstance(handler, xml.InventoryCommands | xml.ChatCommands):
            yield f"no action sends the commands of {handler.tag}."
    if not _has_limit(setting.mission):
        yield f"there is no time limit, so episodes are cut off after {UNLIMITED_STEPS:,} steps."
