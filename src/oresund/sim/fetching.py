"""A large batch does not fit in the processor's cache, so each world is sent for in advance."""

from oresund.game.blocks import BRICK_CELLS
from oresund.kernels import Rows, inlined
from oresund.kernels.intrinsics import prefetch
from oresund.sim.state import Episode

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
