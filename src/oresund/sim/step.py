"""MERGED: A large batch does not fit in the processor's cache, so each world is sent for in advance.

The one compiled call that steps a batch: actions in; observations and outcomes out.

It reaches a task's hooks through their addresses, so it compiles once for all tasks.
"""

from oresund.game.state import Scratch
from oresund.game.tick import tick
from oresund.game.world.storage import BRICK_CELLS
from oresund.kernels import Float32, Rows, Table, inlined, kernel
from oresund.kernels.intrinsics import call, claim, point, prefetch
from oresund.sim.capacity import has_room, insist_on_room
from oresund.sim.commands.queue import run_commands, send_parsed, steer
from oresund.sim.hooks import note_sighting, observe, restart, run_hook
from oresund.sim.rewards.rules import is_over, judge
from oresund.sim.state import DIAL, PAUSED, Episode, Outcome

MOST_FETCHED = 16  # of any one kind of row: a world with more is slow enough not to notice
MOST_FETCHED_BRICKS = 4  # of a world with running circuits, which read most of theirs each tick


@inlined
def fetch_ahead(episodes: Rows[Episode], index: int) -> None:
    """Send for the rows of the next world, and for the head of the one after, which links them."""
    prefetch(episodes, index + 2, 1)
    if index + 1 == len(episodes):
        return
    episode = episodes[index + 1]
    world = episode.world
    prefetch(world.living, 0, min(world.living_count, MOST_FETCHED))
    prefetch(
        world.minds, len(world.players), min(world.living_count - len(world.players), MOST_FETCHED)
    )
    prefetch(world.players, 0, len(world.players))
    prefetch(world.carts, 0, min(world.cart_count, MOST_FETCHED))
    prefetch(world.arrows, 0, min(world.arrow_count, MOST_FETCHED))
    prefetch(world.lamps, 0, min(world.lamp_count, len(world.lamps)))
    prefetch(episode.agents, 0, len(episode.agents))
    prefetch(episode.commands, 0, episode.plan.most_commands)
    prefetch(episode.task, 0, len(episode.task))
    if world.changed_bricks:
        prefetch(world.change_index, 0, min(len(world.change_index), 2 * MOST_FETCHED))
    if world.due_count:
        soonest = min(world.due_count, MOST_FETCHED)  # which are last
        prefetch(world.due, world.due_count - soonest, soonest)
        prefetch(world.changes, 0, min(world.changed_bricks, MOST_FETCHED_BRICKS) * BRICK_CELLS)


TAKEN, TICKS, STALLED = range(3)
CHUNK = 16  # worlds that a thread takes at a time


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
            fetch_ahead(episodes, index)
            if outcome.pending:
                ticks += _advance(episode, start[0], actions[index], outcome)
            if outcome.pending:
                stalled += 1
            else:
                observe(episode, observations[index])
        first = claim(counters, TAKEN, CHUNK)
    claim(counters, TICKS, ticks)
    claim(counters, STALLED, stalled)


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
def _advance(episode: Episode, start: Episode, action: Rows[Float32], outcome: Outcome) -> int:
    """Step or restart a world, or go on with that after a stall. Gives the ticks of play."""
    world = episode.world
    if episode.restart:
        restart(episode, start)
    elif not episode.ticks_left and has_room(episode):
        begin_step(episode, action)
    before, playing = world.tick, not episode.in_prelude
    while not world.short_of and _has_ticks_to_run(episode) and has_room(episode):
        _run_tick(episode)
    if not world.short_of:
        finish_step(episode, outcome)
    return (world.tick - before) * playing


@inlined
def _has_ticks_to_run(episode: Episode) -> bool:
    return episode.ticks_left != 0 and (episode.world.mid_tick or not is_over(episode))


@inlined
def begin_step(episode: Episode, action: Rows[Float32]) -> None:
    """Queue an action's commands."""
    episode.ticks_left = episode.plan.ticks_per_step
    for agent in episode.agents:
        agent.reward = 0
    for entry in episode.plan.menu:
        if entry.choice == DIAL or entry.choice == action[entry.dimension]:
            argument = action[entry.dimension] if entry.choice == DIAL else entry.command.a
            send_parsed(episode, entry.command, argument)
    if episode.plan.act:
        call(episode.plan.act, (episode, episode.task[0], action))
        insist_on_room(episode.world)


@inlined
def _run_tick(episode: Episode) -> None:
    """Commands, the game's tick, Malmo's handlers, and then the task."""
    world, ticking = episode.world, True
    if not world.mid_tick:
        world.event_count = 0
        ticking = episode.command_count == 0 or run_commands(episode)
        for role in range(len(episode.agents) if ticking else 0):
            steer(episode, role)
    if ticking and not episode.decorating:
        tick(world)
    if episode.plan.update and (episode.decorating or not world.mid_tick):
        call(episode.plan.update, (episode,))
    if not world.mid_tick:
        close_tick(episode)
    if episode.plan.pausing and episode.ticks_left and not is_over(episode) and not world.mid_tick:
        world.short_of |= PAUSED


@inlined
def close_tick(episode: Episode) -> None:
    """What follows the game's own tick."""
    episode.ticks_left -= 1
    judge(episode)
    run_hook(episode, episode.plan.watch)
    insist_on_room(episode.world)
    if episode.plan.observation_lag:
        note_sighting(episode, episode.world.tick)


@inlined
def finish_step(episode: Episode, outcome: Outcome) -> None:
    """Score the step, and say how it ended."""
    outcome.pending = False
    if episode.in_prelude:
        episode.in_prelude = False
        return
    episode.steps += 1
    run_hook(episode, episode.plan.score)
    insist_on_room(episode.world)
    out_of_steps = episode.steps >= episode.plan.max_steps
    episode.truncated = not episode.terminated and (episode.truncated or out_of_steps)
    outcome.reward, outcome.success = episode.agents[0].reward, episode.success
    outcome.terminated, outcome.truncated = episode.terminated, episode.truncated
    episode.restart = is_over(episode)
