"""MERGED: A large batch does not fit in the processor's cache, so each world is sent for in advance.

The one compiled call that steps a batch: actions in; observations and outcomes out.

It reaches a task's hooks through their addresses, so it compiles once for all tasks.
"""

from oresund.game.state import Scratch
from oresund.game.tick import tick
from oresund.game.world.storage import BRICK_CELLS
from oresund.kernels import Float32, Rows, Table, inlined, kernel
from oresund.kernels.intrinsics import atomic_add, call, point, prefetch
from oresund.sim.capacity import has_capacity, require_no_overflow
from oresund.sim.commands.queue import run_commands, send_parsed, steer
from oresund.sim.hooks import delay_observation, observe, restart, run_hook
from oresund.sim.rewards.rules import is_over, judge
from oresund.sim.state import CONTINUOUS_CHOICE, PAUSED, Episode, StepResult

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
        world.ai_states,
        len(world.players),
        min(world.living_count - len(world.players), MOST_FETCHED),
    )
    prefetch(world.players, 0, len(world.players))
    prefetch(world.carts, 0, min(world.cart_count, MOST_FETCHED))
    prefetch(world.projectiles, 0, min(world.projectile_count, MOST_FETCHED))
    prefetch(world.lamps, 0, min(world.lamp_count, len(world.lamps)))
    prefetch(episode.agents, 0, len(episode.agents))
    prefetch(episode.commands, 0, episode.params.most_commands)
    prefetch(episode.task, 0, len(episode.task))
    if world.changed_bricks:
        prefetch(world.change_index, 0, min(len(world.change_index), 2 * MOST_FETCHED))
    if world.block_tick_count:
        soonest = min(world.block_tick_count, MOST_FETCHED)  # which are last
        prefetch(world.block_ticks, world.block_tick_count - soonest, soonest)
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
    outcomes: Rows[StepResult],
) -> None:
    """Step each pending world, and observe them all. One that is short of room stays pending.

    The threads share three counters: worlds taken, ticks run, and worlds left pending.
    """
    ticks = stalled = 0
    first = atomic_add(counters, TAKEN, CHUNK)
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
        first = atomic_add(counters, TAKEN, CHUNK)
    atomic_add(counters, TICKS, ticks)
    atomic_add(counters, STALLED, stalled)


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
def _advance(episode: Episode, start: Episode, action: Rows[Float32], outcome: StepResult) -> int:
    """Step or restart a world, or go on with that after a stall. Gives the ticks of play."""
    world = episode.world
    if episode.restart:
        restart(episode, start)
    elif not episode.ticks_left and has_capacity(episode):
        begin_step(episode, action)
    before, playing = world.tick, not episode.warming_up
    while not world.overflow and _has_ticks_to_run(episode) and has_capacity(episode):
        _run_tick(episode)
    if not world.overflow:
        finish_step(episode, outcome)
    return (world.tick - before) * playing


@inlined
def _has_ticks_to_run(episode: Episode) -> bool:
    return episode.ticks_left != 0 and (episode.world.mid_tick or not is_over(episode))


@inlined
def begin_step(episode: Episode, action: Rows[Float32]) -> None:
    """Queue an action's commands."""
    episode.ticks_left = episode.params.ticks_per_step
    for agent in episode.agents:
        agent.reward = 0
    for entry in episode.params.menu:
        if entry.choice == CONTINUOUS_CHOICE or entry.choice == action[entry.dimension]:
            argument = (
                action[entry.dimension] if entry.choice == CONTINUOUS_CHOICE else entry.command.a
            )
            send_parsed(episode, entry.command, argument)
    if episode.params.act:
        call(episode.params.act, (episode, episode.task[0], action))
        require_no_overflow(episode.world)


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
    if episode.params.update and (episode.decorating or not world.mid_tick):
        call(episode.params.update, (episode,))
    if not world.mid_tick:
        close_tick(episode)
    if (
        episode.params.pausing
        and episode.ticks_left
        and not is_over(episode)
        and not world.mid_tick
    ):
        world.overflow |= PAUSED


@inlined
def close_tick(episode: Episode) -> None:
    """What follows the game's own tick."""
    episode.ticks_left -= 1
    judge(episode)
    run_hook(episode, episode.params.watch)
    require_no_overflow(episode.world)
    if episode.params.observation_lag:
        delay_observation(episode, episode.world.tick)


@inlined
def finish_step(episode: Episode, outcome: StepResult) -> None:
    """Score the step, and say how it ended."""
    outcome.pending = False
    if episode.warming_up:
        episode.warming_up = False
        return
    episode.steps += 1
    run_hook(episode, episode.params.score)
    require_no_overflow(episode.world)
    out_of_steps = episode.steps >= episode.params.max_steps
    episode.truncated = not episode.terminated and (episode.truncated or out_of_steps)
    outcome.reward, outcome.success = episode.agents[0].reward, episode.success
    outcome.terminated, outcome.truncated = episode.terminated, episode.truncated
    episode.restart = is_over(episode)
