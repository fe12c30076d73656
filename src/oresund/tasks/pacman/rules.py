"""How a game of Pac-Man starts, is scored and ends."""

from oresund.game.chance import below
from oresund.game.entities import place, spawn
from oresund.game.entity_facts import ZOMBIE
from oresund.game.geometry import Point
from oresund.game.state import World
from oresund.kernels import Int32, inlined, kernel, record
from oresund.sim.state import Episode
from oresund.tasks.pacman.maze import CORRIDORS, EDGE, FEET, ZOMBIE_SPAWNS

CATCHING_DISTANCE = 1.5  # blocks, on x and on z

# The mission's own handler pays 1 for each diamond.
STEP_COST, CAUGHT_COST, CLEARED_REWARD = 0.1, 20.0, 10.0


@record
class Game:
    """Pac-Man's own record."""

    maze: Int32
    haunted: bool  # there is a zombie
    total: Int32  # diamonds in the maze
    diamonds: Int32  # collected
    caught: bool
    zombie_x: float  # where the zombie was when the step began
    zombie_z: float


@kernel
def reset(episode: Episode, game: Game) -> None:
    """Release the zombie at one of its spawns; or, with none, start anywhere, facing any way."""
    world = episode.world
    if game.haunted:
        game.zombie_x, game.zombie_z = ZOMBIE_SPAWNS[below(world, len(ZOMBIE_SPAWNS))]
        spawn(world, ZOMBIE, Point(game.zombie_x, float(FEET), game.zombie_z), 0)
        return
    x = z = 0
    while not CORRIDORS[game.maze, x, z]:
        x, z = below(world, 2 * EDGE), below(world, 2 * EDGE)
    place(world.living[0], Point(x - EDGE + 0.5, float(FEET), z - EDGE + 0.5))
    world.living[0].yaw = 90 * below(world, 4)


@inlined
def zombie_gaps(world: World) -> tuple[float, float]:
    """How far the zombie is on x and on z."""
    return abs(world.living[1].x - world.living[0].x), abs(world.living[1].z - world.living[0].z)


@kernel
def watch(episode: Episode, game: Game) -> None:
    """End the game at a catch or at the last diamond. If both come in one tick, it is a catch."""
    world = episode.world
    for number in range(world.event_count):  # not what is left: an item vanishes in the end
        game.diamonds += int(world.events[number].amount)
    if game.haunted:
        hurt = world.players[0].damage_taken > 0
        game.caught = hurt or max(zombie_gaps(world)) <= CATCHING_DISTANCE
    episode.success = game.diamonds == game.total and not game.caught
    episode.terminated |= episode.success or game.caught


@kernel
def score(episode: Episode, game: Game) -> None:
    """Pay for finishing, and finishing soon."""
    episode.agents[0].reward += (
        CLEARED_REWARD * episode.success - CAUGHT_COST * game.caught - STEP_COST
    )


@kernel
def score_as_published(episode: Episode, game: Game) -> None:
    """+100 for every diamond, -5 for a catch, and -1 for a step near the zombie."""
    agent = episode.agents[0]
    agent.reward += 100 * episode.success - 5 * game.caught
    if game.haunted:
        dx, dz = zombie_gaps(episode.world)
        agent.reward -= max(dx, dz) <= 3 and min(dx, dz) <= 2
