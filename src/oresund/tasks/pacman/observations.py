"""What Pac-Man observes. Both views are turned so that the agent faces up, or ahead."""

import math

from oresund.game.data.blocks import SOLID
from oresund.game.geometry import FACINGS, clamp
from oresund.game.state import World
from oresund.game.world.storage import flags_at
from oresund.kernels import Float32, Rows, inlined, kernel
from oresund.sim.commands.queue import heading_of
from oresund.sim.state import Episode
from oresund.tasks.pacman.maze import EDGE, FEET
from oresund.tasks.pacman.rules import Game

RADIUS = 8  # cells of the published view on each side of the agent
SIDE = 2 * RADIUS + 1
PICTURE_SHAPE = (3, SIDE, SIDE)

NEAR = 4  # blocks: offsets are given both in units of EDGE and, cut off, in these
PROBES = (  # the cells, as (ahead, right), that are checked for a wall
    *((1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1)),
    *((2, 0), (0, 2), (-2, 0), (0, -2)),
)
BANDS = 5  # the surroundings are cut into this many bands each way, for counting diamonds
# Where each part of the default view starts.
PLACE, WALLS = 0, 4
ZOMBIE = WALLS + len(PROBES)
NEAREST = ZOMBIE + 9
AROUND = NEAREST + 4
VIEW_SIZE = AROUND + BANDS**2


@inlined
def turned(facing: tuple[int, int], dx: float, dz: float) -> tuple[float, float]:
    """An offset as (ahead, right)."""
    return dx * facing[0] + dz * facing[1], dz * facing[0] - dx * facing[1]


@inlined
def is_wall(world: World, facing: tuple[int, int], ahead: int, right: int) -> bool:
    """Whether the cell that far from the agent is solid."""
    x = math.floor(world.living[0].x) + ahead * facing[0] - right * facing[1]
    z = math.floor(world.living[0].z) + ahead * facing[1] + right * facing[0]
    return flags_at(world, x, FEET, z) & SOLID != 0


@inlined
def _put_offset(view: Rows[Float32], at: int, ahead: float, right: float) -> None:
    view[at], view[at + 1] = ahead / EDGE, right / EDGE
    view[at + 2], view[at + 3] = clamp(ahead / NEAR, -1, 1), clamp(right / NEAR, -1, 1)


@inlined
def _band(offset: float) -> int:
    """Within reach of a pick-up is the middle band; then come a near one and a far one."""
    return (offset > -5.5) + (offset > -1.5) + (offset > 1.5) + (offset > 5.5)


@kernel
def observe(episode: Episode, game: Game, view: Rows[Float32]) -> None:
    """The agent's place, the walls beside it, the zombie, and where the diamonds are."""
    world = episode.world
    body = world.living[0]
    facing = FACINGS[heading_of(body)]
    for at in range(ZOMBIE, VIEW_SIZE):
        view[at] = 0
    view[PLACE], view[PLACE + 1] = turned(facing, (body.x - 0.5) / EDGE, (body.z - 0.5) / EDGE)
    view[PLACE + 2], view[PLACE + 3] = abs(facing[0]), game.diamonds / game.total
    for probe in range(len(PROBES)):
        view[WALLS + probe] = is_wall(world, facing, *PROBES[probe])
    if game.haunted:
        _see_zombie(world, game, facing, view)
    _see_diamonds(world, facing, view)


@inlined
def _see_zombie(world: World, game: Game, facing: tuple[int, int], view: Rows[Float32]) -> None:
    body, zombie = world.living[0], world.living[1]
    ahead, right = turned(facing, zombie.x - body.x, zombie.z - body.z)
    _put_offset(view, ZOMBIE, ahead, right)
    view[ZOMBIE + 4] = 2 / max(abs(ahead), abs(right), 1)
    moved = turned(facing, zombie.x - game.zombie_x, zombie.z - game.zombie_z)
    view[ZOMBIE + 5], view[ZOMBIE + 6] = clamp(moved[0], -2, 2), clamp(moved[1], -2, 2)
    view[ZOMBIE + 7], view[ZOMBIE + 8] = turned(
        facing, (zombie.x - 0.5) / EDGE, (zombie.z - 0.5) / EDGE
    )


@inlined
def _see_diamonds(world: World, facing: tuple[int, int], view: Rows[Float32]) -> None:
    body, least, nearest = world.living[0], math.inf, (0.0, 0.0)
    for slot in range(world.item_count):
        ahead, right = turned(facing, world.items[slot].x - body.x, world.items[slot].z - body.z)
        at = AROUND + _band(ahead) * BANDS + _band(right)
        view[at] += 0.125 if view[at] else 0.5  # the first counts most
        if abs(ahead) + abs(right) < least:
            least, nearest = abs(ahead) + abs(right), (ahead, right)
    _put_offset(view, NEAREST, *nearest)


@kernel
def remember_zombie(episode: Episode, game: Game, _: Rows[Float32]) -> None:
    """Note where the zombie was last seen, so that the next view can show how it has moved."""
    if game.haunted:
        game.zombie_x, game.zombie_z = episode.world.living[1].x, episode.world.living[1].z


@kernel
def observe_cell(episode: Episode, _: Game, cell: Rows[Float32]) -> None:
    """The published tabular state: the agent's x and z, and nothing of diamonds or the zombie."""
    cell[0], cell[1] = math.floor(episode.world.living[0].x), math.floor(episode.world.living[0].z)


@kernel
def observe_as_published(episode: Episode, game: Game, picture: Rows[Float32]) -> None:
    """Three planes: +1 at diamonds, -1 at the zombie and -2 at walls. A finished game is blank."""
    world = episode.world
    for at in range(len(picture)):
        picture[at] = 0
    if episode.terminated:
        return
    facing = FACINGS[heading_of(world.living[0])]
    for slot in range(world.item_count):
        _mark(world, facing, world.items[slot].x, world.items[slot].z, 0, 1, picture)
    if game.haunted:
        _mark(world, facing, world.living[1].x, world.living[1].z, 1, -1, picture)
    for cell in range(SIDE**2):
        if is_wall(world, facing, RADIUS - cell // SIDE, cell % SIDE - RADIUS):
            picture[2 * SIDE**2 + cell] = -2


@kernel
def _mark(
    world: World,
    facing: tuple[int, int],
    x: float,
    z: float,
    plane: int,
    value: int,
    picture: Rows[Float32],
) -> None:
    dx, dz = x - world.living[0].x, z - world.living[0].z
    if abs(dx) < RADIUS and abs(dz) < RADIUS:  # Malmo's range leaves out its edge
        ahead, right = turned(facing, math.floor(dx + 0.5), math.floor(dz + 0.5))
        picture[(plane * SIDE + RADIUS - int(ahead)) * SIDE + RADIUS + int(right)] = value
