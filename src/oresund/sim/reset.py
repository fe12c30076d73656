"""Resetting a world to the start of its mission."""

from oresund.game.entities.pool import GROUPS, group_of
from oresund.game.rng import seed_world
from oresund.game.state import CHEST_SLOTS, World
from oresund.kernels import inlined, kernel
from oresund.kernels.hashing import clear_slots
from oresund.kernels.intrinsics import call, copy_rows, copy_values
from oresund.sim.hooks import delay_observation, run_hook
from oresund.sim.state import Episode


@kernel
def restart(episode: Episode, start: Episode) -> None:
    """Copy `start` and run the reset hook. After an overflow, a retry gives the same result."""
    world = episode.world
    if episode.reseed:
        seed_world(world, world.random)
    random = world.random
    if world.changed_bricks:
        clear_slots(world.change_index)
    if episode.touch_count:
        clear_slots(episode.touches)
    copy_values(episode, start)
    _copy_world(world, start.world)
    copy_rows(episode.agents, 0, start.agents, 0, len(start.agents))
    copy_rows(episode.rule_states, 0, start.rule_states, 0, len(start.rule_states))
    copy_rows(episode.reward_totals, 0, start.reward_totals, 0, len(start.reward_totals))
    copy_rows(episode.task, 0, start.task, 0, len(start.task))
    copy_rows(episode.subgoals, 0, start.subgoals, 0, len(start.subgoals))
    copy_rows(episode.loaded_areas, 0, start.loaded_areas, 0, start.loaded_area_count)
    copy_rows(episode.decorator_states, 0, start.decorator_states, 0, len(start.decorator_states))
    world.random, episode.warming_up = random, True
    if episode.params.rebuild:
        call(episode.params.rebuild, (episode,))
    run_hook(episode, episode.params.reset)
    if world.overflow:
        world.random, episode.restart = random, True
    elif episode.params.observation_lag:
        for tick in range(episode.params.observation_lag + 1):
            delay_observation(episode, tick)


@inlined
def _copy_world(world: World, start: World) -> None:
    for group in range(GROUPS):
        entities, count = group_of(start, group)
        copy_rows(group_of(world, group)[0], 0, entities, 0, count)
    copy_rows(world.ai_states, 0, start.ai_states, 0, start.living_count)
    copy_rows(world.players, 0, start.players, 0, len(start.players))
    copy_rows(world.inventory, 0, start.inventory, 0, len(start.inventory))
    copy_rows(world.containers, 0, start.containers, 0, start.container_count)
    copy_rows(world.contents, 0, start.contents, 0, start.container_count * CHEST_SLOTS)
    copy_rows(world.updates, 0, start.updates, 0, start.update_count)
    copy_rows(world.effects, 0, start.effects, 0, start.effect_count)
    copy_rows(world.block_ticks, 0, start.block_ticks, 0, start.block_tick_count)
    copy_rows(
        world.light_sources,
        0,
        start.light_sources,
        0,
        min(start.light_source_count, len(start.light_sources)),
    )
