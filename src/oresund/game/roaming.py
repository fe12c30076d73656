"""What every walking mob does: wander when it has nothing better to do, and keep afloat."""

from oresund.game.block_facts import OBSTACLE
from oresund.game.blocks import traits_at
from oresund.game.chance import below, uniform
from oresund.game.geometry import Point
from oresund.game.navigation import cell_of, follow_path, has_path, set_off
from oresund.game.state import World
from oresund.kernels import inlined, kernel

GOAL_PERIOD = 3  # ticks between chances to start something new
WANDER_ODDS = 120  # one in this many of those chances
WANDER_RANGE, WANDER_RISE, WANDER_TRIES = 10, 7, 10  # blocks; blocks; spots considered
PADDLE_CHANCE = 0.8  # of a stroke upwards, each tick in a liquid
ANY_WAY = Point(0.0, 0.0, 0.0)


@inlined
def may_start(world: World) -> bool:
    """Whether this is a tick on which a mob can take up a new goal."""
    return world.tick % GOAL_PERIOD == 0


@inlined
def idle(world: World, slot: int) -> bool:
    """Now and then, set off for somewhere near. Says whether it has just done so."""
    if may_start(world) and not has_path(world.minds[slot]) and below(world, WANDER_ODDS) == 0:
        return wander(world, slot, WANDER_RANGE, WANDER_RISE, ANY_WAY)
    return False


@kernel
def wander(world: World, slot: int, reach: int, rise: int, away: Point) -> bool:
    """Make for a random spot that has a floor, on the side that `away` points to."""
    here_x, here_y, here_z = cell_of(world.living[slot])
    for _ in range(WANDER_TRIES):
        dx = below(world, 2 * reach + 1) - reach
        y = here_y + below(world, 2 * rise + 1) - rise
        dz = below(world, 2 * reach + 1) - reach
        x, z = here_x + dx, here_z + dz
        if dx * away.x + dz * away.z >= 0 and traits_at(world, x, y - 1, z) & OBSTACLE:
            while traits_at(world, x, y, z) & OBSTACLE:
                y += 1
            return set_off(world, slot, (x, y, z))
    return False


@inlined
def halt(world: World, slot: int) -> None:
    """Give up the path."""
    mind = world.minds[slot]
    mind.chasing, mind.waypoint = False, mind.path.length


@inlined
def walk_on(world: World, slot: int) -> None:
    """Set the mob's controls, as the last thing that its mind does in a tick."""
    mob = world.living[slot]
    mob.forward = 0
    mob.jumping = (mob.in_water or mob.in_lava) and uniform(world) < PADDLE_CHANCE
    if has_path(world.minds[slot]):
        follow_path(world, slot)
