"""A classroom's walls, and the five ways through one."""

from typing import NamedTuple

from oresund.game.state import World
from oresund.kernels import inlined, kernel
from oresund.sim.build.shapes import draw_box
from oresund.sim.decorators import classroom_styles as f
from oresund.sim.decorators.classroom_layout import ALONG_X, ROOM_HEIGHT
from oresund.sim.decorators.java_random import JavaRandom, next_double, next_int

GAP, BRIDGE, DOOR, PUZZLE, JUMP = range(5)  # obstacles
OPENING, JUMP_OPENING = 2, 3  # blocks wide
CEILING = ROOM_HEIGHT - 1  # the highest cell of a room, where torches are


class Wall(NamedTuple):
    """One wall. Positions on it are (along, up, across) from its first cell at floor level."""

    axis: int  # perpendicular to it
    line: int  # its coordinate on that axis
    first: int  # its first cell's coordinate on the other horizontal axis
    length: int
    y: int
    style: int
    outer: bool
    hinted: bool
    forwards: bool  # it is entered from the north or the west


@kernel
def _fill(
    world: World, wall: Wall, along: tuple[int, int], up: tuple[int, int], across: int, part: int
) -> None:
    line, first, last = wall.line + across, wall.first + along[0], wall.first + along[1]
    low, high, state = wall.y + up[0], wall.y + up[1], f.STYLES[wall.style, part]
    if wall.axis == ALONG_X:
        draw_box(world, (line, low, first), (line, high, last), state, 0)
    else:
        draw_box(world, (first, low, line), (last, high, line), state, 0)


@kernel
def _put(world: World, wall: Wall, along: int, up: int, across: int, part: int) -> None:
    _fill(world, wall, (along, along), (up, up), across, part)


@inlined
def _facing(wall: Wall, across: int) -> int:
    """The facing that points away from the wall, on the given side."""
    return 2 * wall.axis + (across < 0)


@kernel
def build_wall(world: World, rng: JavaRandom, wall: Wall, obstacle: int) -> None:
    """Draw a wall's frame, and its obstacle or solid filling."""
    for up in (-1, ROOM_HEIGHT):
        _fill(world, wall, (0, wall.length - 1), (up, up), 0, f.WALL)
    for along in (-1, wall.length):
        _fill(world, wall, (along, along), (0, CEILING), 0, f.WALL)
    if obstacle == GAP:
        _gap(world, wall, next_int(rng, wall.length - OPENING))
    elif obstacle == BRIDGE:
        _bridge(world, wall, 1 + next_int(rng, wall.length - OPENING - 2))
    elif obstacle == DOOR:
        _door(world, wall, 1 + next_int(rng, wall.length - 2), f.DOOR)
    elif obstacle == PUZZLE:
        door, side = 2 + next_int(rng, wall.length - 4), -1 if wall.forwards else 1
        _door(world, wall, door, f.IRON_DOOR)
        lever = door - 1 if next_double(rng) < 0.5 else door + 1
        _put(world, wall, lever, 1, side, f.LEVER + _facing(wall, side))
    elif obstacle == JUMP:
        _jump(world, rng, wall)
    else:
        _solid(world, wall, 0, wall.length - 1)


@kernel
def _solid(world: World, wall: Wall, first: int, last: int) -> None:
    """Draw a solid stretch of wall, with a torch on each side of every other block."""
    _fill(world, wall, (first, last), (0, CEILING), 0, f.EXTERIOR if wall.outer else f.WALL)
    for along in range(first | 1, min(last + 1, wall.length - 1), 2):
        for across in (-1, 1):
            _put(world, wall, along, CEILING, across, f.TORCH + _facing(wall, across))


@kernel
def _light_opening(world: World, wall: Wall, first: int, last: int) -> None:
    onwards = f.SOUTH if wall.axis == ALONG_X else f.EAST
    _put(world, wall, first, CEILING, 0, f.TORCH + onwards)
    _put(world, wall, last, CEILING, 0, f.TORCH + onwards + 1)


@inlined
def _gap(world: World, wall: Wall, first: int) -> None:
    last = first + OPENING - 1
    _solid(world, wall, 0, first - 1)
    _solid(world, wall, last + 1, wall.length - 1)
    _fill(world, wall, (first, last), (-1, -1), 0, f.HINT if wall.hinted else f.WALL)
    _light_opening(world, wall, first, last)


@kernel
def _basin(world: World, wall: Wall) -> None:
    for across in (-1, 0, 1):
        depth = -1 if across else -2
        _fill(world, wall, (0, wall.length - 1), (depth, depth), across, f.BASIN)
    _light_opening(world, wall, 0, wall.length - 1)


@inlined
def _bridge(world: World, wall: Wall, first: int) -> None:
    _basin(world, wall)
    _fill(world, wall, (-1, wall.length), (-1, -1), 0, f.BASIN)
    for along in range(wall.length):
        if not first <= along < first + OPENING:
            _put(world, wall, along, -1, 0, f.MOAT)
        elif wall.hinted:
            _put(world, wall, along, -1, 0, f.HINT)


@kernel
def _door(world: World, wall: Wall, along: int, door: int) -> None:
    facing = _facing(wall, -1 if wall.forwards else 1)
    _solid(world, wall, 0, wall.length - 1)
    _put(world, wall, along, 0, 0, door + facing)
    _put(world, wall, along, 1, 0, door + f.DOOR_TOP - f.DOOR + facing)
    if wall.hinted:
        _put(world, wall, along, -1, 0, f.HINT)
    if wall.hinted and door == f.DOOR and wall.axis == ALONG_X:
        _put(world, wall, along, -1, 1, f.HINT)


@inlined
def _jump(world: World, rng: JavaRandom, wall: Wall) -> None:
    """Stepping stones between two low walls, each with a notch."""
    _basin(world, wall)
    for along in range(wall.length):
        _put(world, wall, along, -1, 0, f.MOAT if (wall.first + along) % 2 else f.BASIN)
    for across in (-1, 1):
        notch = next_int(rng, wall.length - JUMP_OPENING)
        _fill(world, wall, (0, wall.length - 1), (0, 1), across, f.WALL)
        _fill(world, wall, (notch, notch + JUMP_OPENING - 1), (1, 1), across, f.AIR)
        if wall.hinted:
            _put(world, wall, notch + 1, 0, across, f.HINT)
