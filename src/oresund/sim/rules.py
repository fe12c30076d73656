"""Malmo's reward and quit handlers. Each is a `Rule`: a trigger, and a reward or an ending."""

import math

from oresund.game.blocks import block_at, cell_key
from oresund.game.geometry import box_of, grown
from oresund.game.state import COLLECTED
from oresund.game.tick import DYING_TICKS
from oresund.kernels import f32, inlined, kernel
from oresund.kernels.hashing import GOLDEN, slot_of
from oresund.sim.state import Episode, Rule

# Triggers. Rewards for those from COMMAND on are running costs rather than prizes.
TOUCH, COLLECT, DAMAGE, POSITION, DEATH, TIME_UP, COMMAND, EACH_TICK, ACCUMULATED, AT_END = range(
    10
)
# How often a reward is paid.
ALWAYS, ONCE, ONCE_PER_BLOCK, ONCE_PER_SPAN = range(4)
# Endings. A limit truncates an episode; the others terminate it.
GOAL, FAILURE, LIMIT = 1, 2, 3

TOUCH_MARGIN = 0.001  # blocks round the agent's box
MOST_TOUCHED = 2 * 2 * 3  # cells


@inlined
def match_key(rule: int, subject: int) -> int:
    """The key in `Plan.matches` that says that a rule is about this subject."""
    return (rule << 16) + subject + 1


@inlined
def is_over(episode: Episode) -> bool:
    """Whether the mission has ended."""
    return episode.terminated or episode.truncated


@inlined
def _is_about(episode: Episode, index: int, trigger: int, role: int, subject: int) -> bool:
    rule = episode.plan.rules[index]
    if rule.trigger != trigger or rule.role != role:
        return False
    return slot_of(episode.plan.matches, match_key(index, subject)).key != 0


@inlined
def _must_wait(rule: Rule, ticks_since_paid: int) -> bool:
    return rule.repeat == ONCE or (rule.repeat == ONCE_PER_SPAN and ticks_since_paid <= rule.limit)


@kernel
def _fire(episode: Episode, index: int, amount: float) -> None:
    rule, memory = episode.plan.rules[index], episode.memories[index]
    agent, now = episode.agents[rule.role], episode.world.tick
    if rule.ending:
        if agent.quit_handlers & rule.handler:
            return
        agent.quit_handlers |= rule.handler
        agent.reached_goal |= rule.ending == GOAL
        episode.terminated |= rule.ending != LIMIT
        episode.truncated = not episode.terminated
    elif memory.count and _must_wait(rule, now - memory.last_tick):
        return
    memory.count, memory.last_tick = memory.count + 1, now
    agent.reward += rule.reward * amount
    if rule.trigger < COMMAND:
        agent.prize += rule.reward * amount


@kernel
def count_command(episode: Episode, role: int, verb: int) -> None:
    """Pay for a command that a handler has accepted, and count it against the quotas."""
    for index in range(len(episode.plan.rules)):
        if _is_about(episode, index, COMMAND, role, verb):
            rule, memory = episode.plan.rules[index], episode.memories[index]
            if rule.ending and memory.count + 1 != rule.limit:
                memory.count += 1
            else:
                _fire(episode, index, 1)


@kernel
def feel_blocks(episode: Episode, role: int, quits_only: bool) -> None:
    """Apply the touch rules to every cell that the agent stands in, stands on or leans on."""
    box = grown(box_of(episode.world.living[role]), TOUCH_MARGIN, TOUCH_MARGIN)
    for x in range(math.floor(box.x0), math.floor(box.x1) + 1):
        for y in range(math.floor(box.y0), math.floor(box.y1) + 1):
            for z in range(math.floor(box.z0), math.floor(box.z1) + 1):
                state = block_at(episode.world, x, y, z)
                if episode.plan.watched[state]:
                    _touch(episode, role, state, cell_key(x, y, z), quits_only)


@kernel
def _touch(episode: Episode, role: int, state: int, cell: int, quits_only: bool) -> None:
    for index in range(len(episode.plan.rules)):
        rule = episode.plan.rules[index]
        if not _is_about(episode, index, TOUCH, role, state) or (quits_only and not rule.ending):
            continue
        if rule.repeat == ONCE_PER_BLOCK:
            key = cell + index * GOLDEN
            paid = slot_of(episode.touches, key)
            if paid.key:
                continue
            paid.key = key
            episode.touch_count += 1
        _fire(episode, index, 1)


@inlined
def _is_at(episode: Episode, rule: Rule) -> bool:
    body = episode.world.living[rule.role]
    squared = (body.x - rule.x) ** 2 + (body.y - rule.y) ** 2 + (body.z - rule.z) ** 2
    return f32(math.sqrt(squared)) <= f32(rule.limit)


@kernel
def survey(episode: Episode, quits_only: bool) -> None:
    """Apply the rules that depend on how things stand, not on what has just happened."""
    world, rules = episode.world, episode.plan.rules
    if episode.plan.touch_rules:
        for role in range(len(episode.agents)):
            feel_blocks(episode, role, quits_only)
    for index in range(len(rules)):
        rule = rules[index]
        if rule.trigger == POSITION:
            met = _is_at(episode, rule) and (rule.ending != 0 or not quits_only)
        elif rule.trigger == DEATH:
            met = world.living[rule.role].dead_ticks == DYING_TICKS
        else:
            met = rule.trigger == TIME_UP and world.tick - episode.began >= rule.limit
        if met:
            _fire(episode, index, 1)


@kernel
def judge(episode: Episode) -> None:
    """Everything that Malmo's handlers do at the end of a tick."""
    world, rules = episode.world, episode.plan.rules
    for number in range(world.event_count):
        event = world.events[number]
        trigger = COLLECT if event.kind == COLLECTED else DAMAGE
        for index in range(len(rules)):
            if _is_about(episode, index, trigger, event.role, event.subject):
                _fire(episode, index, 1 if rules[index].ending else event.amount)
    survey(episode, False)
    for index in range(len(rules)):
        if rules[index].trigger >= EACH_TICK:
            _pay_for_time(episode, index)


@inlined
def _pay_for_time(episode: Episode, index: int) -> None:
    rule, memory = episode.plan.rules[index], episode.memories[index]
    memory.count += 1
    if rule.trigger == EACH_TICK:
        episode.agents[rule.role].reward += rule.reward
    elif rule.trigger == ACCUMULATED or is_over(episode):
        episode.agents[rule.role].reward += rule.initial + rule.reward * memory.count
