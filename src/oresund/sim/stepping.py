"""The one compiled call that steps a batch: actions in; observations and outcomes out.

It reaches a task's hooks through their addresses, so it compiles once for all tasks.
"""

from oresund.game.chance import seed_world
from oresund.game.state import ITEM_ROOM, Scratch, World
from oresund.game.tick import tick
from oresund.kernels import Float32, Rows, Table, inlined, kernel
from oresund.kernels.hashing import empty
from oresund.kernels.intrinsics import call, claim, clear, copy_values, point
from oresund.sim.commands import run_commands, send
from oresund.sim.rules import MOST_TOUCHED, is_over, judge
from oresund.sim.state import COMMAND_ROOM, DIAL, TOUCH_ROOM, Episode, Outcome
from oresund.sim.steering import steer

TAKEN, TICKS, STALLED = range(3)
CHUNK = 16  # worlds that a thread takes at a time
HOOK_COMMANDS = 16  # that a task's hooks may send between two ticks


@kernel
def step_worlds(
    scratch: Scratch,
    counters: Rows[int],
    episodes: Rows[Episode],
    start: Rows[Episode],
    actions: Table[Float32],
    observations: Table[Float32],
    outcomes: Rows[Outcome],
) -> None:
    """Step each pending world, and observe them all. One that is short of room stays pending.

    The threads share three counters: worlds taken, ticks run, and worlds left pending.
    """
    ticks = stalled = 0
    first = claim(counters, TAKEN, CHUNK)
    while first < len(episodes):
        for index in range(first, min(first + CHUNK, len(episodes))):
            episode, outcome = episodes[index], outcomes[index]
            point(episode.world, "scratch", scratch)
            if outcome.pending:
                ticks += _advance(episode, start[0], actions[index], outcome)
            if outcome.pending:
                stalled += 1
            else:
                call(episode.plan.observe, (episode, episode.task[0], observations[index]))
        first = claim(counters, TAKEN, CHUNK)
    claim(counters, TICKS, ticks)
    claim(counters, STALLED, stalled)


@inlined
def _advance(episode: Episode, start: Episode, action: Rows[Float32], outcome: Outcome) -> int:
    """Step or restart a world, and say how many ticks that took."""
    ticks = 0
    if episode.restart:
        _restart(episode, start)
    else:
        before = episode.world.tick
        _step(episode, action)
        ticks = episode.world.tick - before
    if not episode.world.short_of:
        _report(episode, outcome)
    return ticks


@kernel
def ask_worlds(
    scratch: Scratch, episodes: Rows[Episode], hook: int, answers: Table[Float32]
) -> None:
    """Call a hook that fills a vector, for each world."""
    for index in range(len(episodes)):
        episode = episodes[index]
        point(episode.world, "scratch", scratch)
        call(hook, (episode, episode.task[0], answers[index]))


@inlined
def _run_hook(episode: Episode, hook: int) -> None:
    if hook:
        call(hook, (episode, episode.task[0]))


@inlined
def _step(episode: Episode, action: Rows[Float32]) -> None:
    plan = episode.plan
    if not episode.ticks_left:
        if not _has_room(episode):
            return
        _begin_step(episode, action)
    while episode.ticks_left and not is_over(episode):
        if not _has_room(episode):
            return
        episode.ticks_left -= 1
        run_tick(episode)
        _run_hook(episode, plan.watch)
    episode.steps += 1
    _run_hook(episode, plan.score)
    _insist_on_room(episode.world)
    episode.truncated = not episode.terminated and (
        episode.truncated or episode.steps >= plan.max_steps
    )


@inlined
def _begin_step(episode: Episode, action: Rows[Float32]) -> None:
    episode.ticks_left = episode.plan.ticks_per_step
    for agent in episode.agents:
        agent.reward = agent.prize = 0
    for entry in episode.plan.menu:
        if entry.choice == DIAL or entry.choice == action[entry.dimension]:
            command = send(episode, 0, 0, 0)
            copy_values(command, entry.command)
            if entry.choice == DIAL:
                command.a = action[entry.dimension]
    if episode.plan.act:
        call(episode.plan.act, (episode, episode.task[0], action))


@inlined
def run_tick(episode: Episode) -> None:
    """Commands, the game's tick, then the handlers."""
    if episode.command_count == 0 or run_commands(episode):
        for role in range(len(episode.agents)):
            steer(episode, role)
        tick(episode.world)
    else:
        episode.world.event_count = 0
    judge(episode)


@inlined
def _insist_on_room(world: World) -> None:
    if world.short_of:
        raise RuntimeError("only a task's reset hook may draw blocks or add entities")


@inlined
def _has_room(episode: Episode) -> bool:
    """Whether the most that a tick can add would fit."""
    world, plan = episode.world, episode.plan
    _insist_on_room(world)
    if world.item_count + world.living_count > len(world.items):
        world.short_of |= ITEM_ROOM
    touched = MOST_TOUCHED * plan.touch_rules * (episode.command_count + 1)
    if 2 * (episode.touch_count + touched) > len(episode.touches):
        world.short_of |= TOUCH_ROOM
    if episode.command_count + plan.most_commands + HOOK_COMMANDS > len(episode.commands):
        world.short_of |= COMMAND_ROOM
    return not world.short_of


@inlined
def _report(episode: Episode, outcome: Outcome) -> None:
    outcome.reward, outcome.success = episode.agents[0].reward, episode.success
    outcome.terminated, outcome.truncated = episode.terminated, episode.truncated
    outcome.pending = False
    episode.restart = is_over(episode)


@kernel
def _restart(episode: Episode, start: Episode) -> None:
    """Go back to the mission's start. If room runs out, this can be done again, identically."""
    world = episode.world
    if episode.reseed:
        seed_world(world, world.random)
    random = world.random
    if world.changed_bricks:
        empty(world.change_index)
    if episode.touch_count:
        empty(episode.touches)
    copy_values(episode, start)
    _copy_entities(world, start.world)
    for role in range(len(episode.agents)):
        copy_values(episode.agents[role], start.agents[role])
    for word in range(len(episode.task)):
        copy_values(episode.task[word], start.task[word])
    for memory in episode.memories:
        clear(memory)
    world.random = random
    _run_hook(episode, episode.plan.reset)
    if world.short_of:
        world.random, episode.restart = random, True


@inlined
def _copy_entities(world: World, start: World) -> None:
    for slot in range(start.living_count):
        copy_values(world.living[slot], start.living[slot])
        copy_values(world.minds[slot], start.minds[slot])
    for slot in range(start.item_count):
        copy_values(world.items[slot], start.items[slot])
    for slot in range(min(start.lamp_count, len(world.lamps))):
        copy_values(world.lamps[slot], start.lamps[slot])
    for role in range(len(world.players)):
        copy_values(world.players[role], start.players[role])
    for slot in range(len(world.inventory)):
        copy_values(world.inventory[slot], start.inventory[slot])
