"""A mission's reward and quit handlers, as a table of rules."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from oresund import mission as xml
from oresund.game.block_facts import FIRE, LAVA, STATES, TRAITS
from oresund.game.block_states import states_matching
from oresund.game.entity_facts import KIND_NAMES
from oresund.game.item_codes import items_matching
from oresund.kernels import dtype_of
from oresund.kernels.compiling import in_python
from oresund.kernels.hashing import table_of
from oresund.mission.vocabulary import VERBS
from oresund.sim import rules as r
from oresund.sim.state import Rule
from oresund.sim.verbs import verb_number

TICK_MS = 50  # time limits count this for a tick, whatever MsPerTick says
DEATH_CODE = "MALMO_AGENT_DIED"
EVERY_VERB = range(len(VERBS))

_REPEATS = {
    "onceOnly": r.ONCE,
    "oncePerBlock": r.ONCE_PER_BLOCK,
    "oncePerTimeSpan": r.ONCE_PER_SPAN,
    "constant": r.ALWAYS,
}
_DENSITIES = {
    "PER_TICK": r.EACH_TICK,
    "PER_TICK_ACCUMULATED": r.ACCUMULATED,
    "MISSION_END": r.AT_END,
}


@dataclass(frozen=True)
class _Draft:
    """A `Rule`, with what it is about and the description of its ending."""

    trigger: int
    subjects: Iterable[int] = ()
    reward: float = 0
    description: str = ""
    ending: int = 0
    repeat: int = r.ALWAYS
    limit: float = 0
    initial: float = 0
    x: float = 0
    y: float = 0
    z: float = 0
    role: int = 0
    handler: int = 0


def rulebook(mission: xml.Mission) -> dict[str, Any]:
    """The fields of a `Plan` that hold the mission's rewards and quits."""
    drafts = [draft for role in range(len(mission.agents)) for draft in _agent_rules(mission, role)]
    names = dtype_of(Rule).names or ()
    rows = [tuple(getattr(draft, name) for name in names) for draft in drafts]
    key = in_python(r.match_key)
    matches = {key(index, each): 0 for index, draft in enumerate(drafts) for each in draft.subjects}
    touching = [draft for draft in drafts if draft.trigger == r.TOUCH]
    watched = np.zeros(STATES, bool)
    watched[[state for draft in touching for state in draft.subjects]] = True
    return {
        "rules": rows,
        "matches": table_of(matches),
        "watched": watched,
        "touch_rules": len(touching),
    }


def _agent_rules(mission: xml.Mission, role: int) -> Iterator[_Draft]:
    handlers = (*mission.agents[role].handlers, *mission.server.handlers.quits)
    ends = [each for each in handlers if isinstance(each, xml.RewardForMissionEnd)]
    for handler in handlers:
        yield from (replace(draft, role=role) for draft in _rewards(handler))
    death = _Draft(r.DEATH, (), sum(end.reward_for_death for end in ends), DEATH_CODE, r.FAILURE)
    quitters = [quits for handler in handlers if (quits := list(_quits(handler)))]
    for number, quits in enumerate([*quitters, [death]]):
        for draft in quits:
            reward = draft.reward + _reward_for_ending(ends, draft.description)
            yield replace(draft, role=role, handler=1 << number, reward=reward)


def _reward_for_ending(ends: list[xml.RewardForMissionEnd], description: str) -> float:
    codes = description.lower().split(";") if description else []
    cases = [case for end in ends for case in end.rewards]
    return sum(case.reward * codes.count(case.description.lower()) for case in cases)


def _rewards(handler: xml.Element) -> Iterator[_Draft]:
    match handler:
        case xml.RewardForTouchingBlockType():
            for block in handler.blocks:
                states = states_matching(block.type, block.colour, block.variant)
                repeat, cooldown = _REPEATS[block.behaviour], block.cooldown_in_ms / TICK_MS
                yield _Draft(r.TOUCH, states, block.reward, repeat=repeat, limit=cooldown)
        case xml.RewardForCollectingItem():
            for item in handler.items:
                yield _Draft(r.COLLECT, _codes(item), item.reward)
        case xml.RewardForDamagingEntity():
            for mob in handler.mobs:
                kinds = [kind for kind, name in enumerate(KIND_NAMES) if name in mob.type]
                yield _Draft(r.DAMAGE, kinds, mob.reward)
        case xml.RewardForReachingPosition():
            for marker in handler.markers:
                repeat = r.ONCE if marker.oneshot else r.ALWAYS
                yield replace(_at(marker), reward=marker.reward, repeat=repeat)
        case xml.RewardForSendingCommand():
            yield _Draft(r.COMMAND, EVERY_VERB, handler.reward)
        case xml.RewardForTimeTaken():
            yield _Draft(
                _DENSITIES[handler.density], (), handler.delta, initial=handler.initial_reward
            )


def _quits(handler: xml.Element) -> Iterator[_Draft]:
    match handler:
        case xml.AgentQuitFromTouchingBlockType():
            for block in handler.blocks:
                states = states_matching(block.type, block.colour, block.variant, lenient=True)
                deadly = any(TRAITS[state] & (LAVA | FIRE) for state in states)
                yield _Draft(r.TOUCH, states, 0, block.description, r.FAILURE if deadly else r.GOAL)
        case xml.AgentQuitFromCollectingItem():
            for item in handler.items:
                yield _Draft(r.COLLECT, _codes(item), 0, item.description, r.GOAL)
        case xml.AgentQuitFromReachingPosition():
            for marker in handler.markers:
                yield replace(_at(marker), description=marker.description, ending=r.GOAL)
        case xml.AgentQuitFromReachingCommandQuota():
            if handler.total is not None:
                yield _Draft(
                    r.COMMAND, EVERY_VERB, 0, handler.description, r.LIMIT, limit=handler.total
                )
            for quota in handler.quotas:
                verbs = [verb_number(verb) for verb in quota.commands]
                yield _Draft(r.COMMAND, verbs, 0, quota.description, r.LIMIT, limit=quota.quota)
        case xml.AgentQuitFromTimeUp() | xml.ServerQuitFromTimeUp():
            ticks = math.ceil(handler.time_limit_ms / TICK_MS)
            yield _Draft(r.TIME_UP, (), 0, handler.description, r.LIMIT, limit=ticks)
        case xml.MissionQuitCommands():
            verbs = [verb_number("quit")]
            yield _Draft(r.COMMAND, verbs, 0, handler.quit_description, r.FAILURE, limit=1)


def _at(marker: xml.RewardMarker | xml.QuitMarker) -> _Draft:
    return _Draft(r.POSITION, limit=marker.tolerance, x=marker.x, y=marker.y, z=marker.z)


def _codes(item: xml.RewardItem | xml.QuitItem) -> set[int]:
    return items_matching(item.type, item.colour, item.variant)
