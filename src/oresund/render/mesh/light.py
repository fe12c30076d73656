"""MERGED: The light in every cell of a mesh, by the rule of `game.light`, and the colours that it gives.

The game's own night is too dark to learn from or to watch, so moonlight here is much brighter.

Smooth light: each corner of a face takes the mean of the four cells before it.
"""

import math
from collections.abc import Callable
from functools import cache
from typing import cast

import numpy as np
from numpy.typing import NDArray

from oresund.game.data.blocks import BLOCK_FLAGS, GLOW_SHIFT, GLOWING, LIGHTPROOF, MURKY, SHADE
from oresund.game.geometry import SIDES, UP, Point
from oresund.game.world.light import FULL_LIGHT, MURKY_LOSS, NIGHT_DARKNESS
from oresund.game.world.storage import flags_of
from oresund.kernels import Rows, UInt8, inlined, kernel
from oresund.kernels.intrinsics import copy_rows
from oresund.render.colours import WHOLE, dimmed, packed, rgb
from oresund.render.mesh.cells import index_of, spoil_around
from oresund.render.raster.quads import Lights
from oresund.render.state import Mesh, MeshScratch, Quad
from oresund.render.vectors import cross, dot, outline_of

LEVELS = FULL_LIGHT + 1
OPEN_SKY = FULL_LIGHT * LEVELS  # its place in a palette
LAMPLIGHT, GLOOM = 0xFFEFCC, 0x3C3C48
LAMP_TAKEOVER = 3
LAMP_GAIN = 1.45  # so that a floor some way under a torch is still well lit
# By day and by night.
SKYLIGHT = 0xFFFFFF, 0x8594C8
SKY = {
    "zenith": (0x4F8FEA, 0x0B1238),
    "horizon": (0xC4DFFB, 0x36457F),
    "cloud": (0xFFFFFF, 0x4D5A92),
}
X_SHADE, Z_SHADE, UNDERSIDE_SHADE = 0.72, 0.86, 0.6  # of the light on a face, by the way it faces
# For each block state, the levels that light loses as it enters.
LOSSES = np.select(
    [BLOCK_FLAGS & LIGHTPROOF != 0, BLOCK_FLAGS & MURKY != 0], [FULL_LIGHT, MURKY_LOSS], 1
).astype(np.uint8)

byte = cast(Callable[[int], int], np.uint8)


def _at_hour(colours: tuple[int, int], darkness: int) -> NDArray[np.float64]:
    night = darkness / NIGHT_DARKNESS
    return rgb(colours[0]) * (1 - night) + rgb(colours[1]) * night


@cache
def colours_at(darkness: int) -> dict[str, NDArray[np.int64]]:
    """The fields of a `Mesh` that depend on the time of day and the weather."""
    levels = np.linspace(0, 1, LEVELS)[:, None]
    from_sky, from_lamps = (
        _at_hour(SKYLIGHT, darkness) * levels,
        rgb(LAMPLIGHT) * levels * LAMP_GAIN,
    )
    from_sky, from_lamps = (
        np.maximum(from_sky, rgb(GLOOM))[:, None],
        from_lamps.clip(max=rgb(LAMPLIGHT)),
    )
    # Where lamps are the brighter, their colour takes over.
    share = (LAMP_TAKEOVER * (from_lamps[..., :1] - from_sky[..., :1])).clip(0, 1)
    light = from_sky * (1 - share) + from_lamps * share
    sky = {name: packed(_at_hour(colours, darkness)) for name, colours in SKY.items()}
    return {"palette": packed(light), **sky}


@kernel
def light_up(bench: MeshScratch, mesh: Mesh) -> None:
    """Work out the light that may have changed, and spoil what it falls on. Above is open sky."""
    states, levels, layer = mesh.states, bench.levels, mesh.width * mesh.depth
    if bench.differences & (LIGHTPROOF | MURKY | SHADE | GLOWING):
        _find_losses(mesh, bench.losses)
    if bench.differences & (LIGHTPROOF | MURKY | SHADE):
        for cell in range(len(states) - 1, -1, -1):
            above = levels[cell + layer] if cell + layer < len(states) else FULL_LIGHT
            levels[cell] = above * (flags_of(states[cell]) & SHADE == 0)
        _spread(bench, mesh, mesh.sky_light)
    if bench.differences & (LIGHTPROOF | MURKY | GLOWING):
        for cell in range(len(states)):
            levels[cell] = flags_of(states[cell]) >> GLOW_SHIFT
        _spread(bench, mesh, mesh.block_light)


@inlined
def _find_losses(mesh: Mesh, losses: Rows[UInt8]) -> None:
    """No light enters the rim, where a cell is next in memory to one on the far side."""
    states = mesh.states
    for cell in range(len(states)):
        losses[cell] = FULL_LIGHT
    for y in range(1, mesh.height - 1):
        for z in range(1, mesh.depth - 1):
            row = index_of(mesh, (0, y, z))
            for cell in range(row + 1, row + mesh.width - 1):
                losses[cell] = LOSSES[states[cell]]


@kernel
def _spread(bench: MeshScratch, mesh: Mesh, light: Rows[UInt8]) -> None:
    """From the sources in `bench.levels`, until no cell grows brighter."""
    levels, brighter = bench.levels, bench.brighter
    copy_rows(brighter, 0, levels, 0, len(light))
    while _brighten(mesh, bench.losses, levels, brighter):
        levels, brighter = brighter, levels
    if not mesh.blank:
        _spoil_changes(bench, mesh, light, levels)
    copy_rows(light, 0, levels, 0, len(light))


@inlined
def _spoil_changes(bench: MeshScratch, mesh: Mesh, old: Rows[UInt8], new: Rows[UInt8]) -> None:
    """Round the stretch of each row in which the light differs."""
    width = mesh.width
    for y in range(mesh.height):
        for z in range(mesh.depth):
            row, first, last = index_of(mesh, (0, y, z)), width, -1
            for x in range(width):
                differs = old[row + x] != new[row + x]
                first, last = min(first, x if differs else width), max(last, x if differs else -1)
            if first <= last:
                spoil_around(bench, mesh, (first, y, z), last - first + 1)


@inlined
def _brighten(mesh: Mesh, losses: Rows[UInt8], levels: Rows[UInt8], brighter: Rows[UInt8]) -> bool:
    """Spread light by one cell, and say if any did. With no branches, this is vectorised."""
    width, layer, gains = mesh.width, mesh.width * mesh.depth, byte(0)
    for cell in range(layer, len(mesh.states) - layer):
        best = max(levels[cell - 1], levels[cell + 1], levels[cell - width], levels[cell + width])
        best = max(best, levels[cell - layer], levels[cell + layer], losses[cell])
        level = max(byte(best - losses[cell]), levels[cell])
        gains = byte(gains | level ^ levels[cell])
        brighter[cell] = level
    return gains != 0


@inlined
def light_in(mesh: Mesh, cell: int) -> int:
    """The colour of the light in a cell."""
    return mesh.palette[mesh.sky_light[cell] * LEVELS + mesh.block_light[cell]]


@kernel
def light_near(mesh: Mesh, point: Point) -> int:
    """The same for a point. Beyond the mesh, it is that of the open sky."""
    x, y, z = math.floor(point.x), math.floor(point.y), math.floor(point.z)
    if 0 <= x < mesh.width and 0 <= y < mesh.height and 0 <= z < mesh.depth:
        return light_in(mesh, index_of(mesh, (x, y, z)))
    return mesh.palette[OPEN_SKY]


@kernel
def shade_of(quad: Quad) -> int:
    """Its share of the light. Each way that it can face has its own, so that edges show."""
    _, u, v = outline_of(quad)
    return shade_facing(cross(u, v))


@kernel
def shade_facing(inward: Point) -> int:
    """The same, given the normal."""
    upright = 1.0 if inward.y < 0 else UNDERSIDE_SHADE
    weighted = Point(inward.x * X_SHADE, inward.y * upright, inward.z * Z_SHADE)
    return round(WHOLE * dot(weighted, inward) / dot(inward, inward))


CORNER_SHADE = 96  # of WHOLE: the light that a solid neighbour adds to a corner
# Of the total light of one to four open cells, the share that is their corner's.
CORNER_SHARES = np.array([(n * WHOLE + (4 - n) * CORNER_SHADE) // (4 * n) for n in range(1, 5)])
COUNT_SHIFT = 48  # in a tally, above the three channels of a colour

Pairs = tuple[int, int]


@inlined
def pairs_at(mesh: Mesh, cell: int, down: int) -> Pairs:
    """The tally of a cell with the one before it, and with the one after."""
    own = _tally(mesh, cell)
    return _tally(mesh, cell - down) + own, own + _tally(mesh, cell + down)


@inlined
def _tally(mesh: Mesh, cell: int) -> int:
    """Its light, and a count of one, unless it is lightproof. Tallies can be added."""
    is_open = not flags_of(mesh.states[cell]) & LIGHTPROOF
    return (light_in(mesh, cell) + (1 << COUNT_SHIFT)) * is_open


@inlined
def corner_lights(mesh: Mesh, front: int, around: tuple[Pairs, Pairs, Pairs], shade: int) -> Lights:
    """Of a face, given the pairs that are before it and to its left and right."""
    left, middle, right = around
    return (
        dimmed(_corner(mesh, front, left[0] + middle[0]), shade),
        dimmed(_corner(mesh, front, middle[0] + right[0]), shade),
        dimmed(_corner(mesh, front, left[1] + middle[1]), shade),
        dimmed(_corner(mesh, front, middle[1] + right[1]), shade),
    )


@inlined
def _corner(mesh: Mesh, front: int, tally: int) -> int:
    """Solid cells darken it, which shows the creases."""
    if not tally:  # behind a slab or a stair, which the game leaves unlit
        return light_in(mesh, min(front + index_of(mesh, SIDES[UP]), len(mesh.states) - 1))
    return dimmed(tally, CORNER_SHARES[(tally >> COUNT_SHIFT) - 1])
