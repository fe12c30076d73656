"""The mind of a zombie or other brawler: it notices prey, chases and strikes, or else wanders."""

from oresund.game.hunting import brawl, keep_track, keep_watch
from oresund.game.patrol import walk_beat
from oresund.game.roaming import idle, may_start, walk_on
from oresund.game.state import NOBODY, World
from oresund.kernels import kernel


@kernel
def think(world: World, slot: int) -> None:
    """One tick of its mind, which ends by setting its controls."""
    mind = world.minds[slot]
    keep_watch(world, slot, True)
    if mind.target != NOBODY:
        if keep_track(world, slot):
            brawl(world, slot)
    elif mind.patrol.count:
        walk_beat(world, slot, may_start(world))
    else:
        idle(world, slot)
    walk_on(world, slot)
