"""Light propagation in a mesh, by the rule of `game.world.light`, and the colours that it gives.

Lighting is smooth: each corner of a face averages the four cells in front of it. The game's own
night is too dark to learn from or to watch, so moonlight here is much brighter.
"""

import math
from collections.abc import Callable
from functools import cache
from typing import cast

import numpy as np
from numpy.typing import NDArray

from oresund.game.data.blocks import (
    BLOCK_FLAGS,
    BLOCKS_SKY,
    DIMS_LIGHT,
    EMISSION_SHIFT,
    EMITS_LIGHT,
    LIGHTPROOF,
)
from oresund.game.geometry import SIDES, UP, Point
from oresund.game.world.light import DIMMING_LOSS, FULL_LIGHT, NIGHT_DARKNESS
from oresund.game.world.storage import flags_of
from oresund.kernels import Rows, UInt8, inlined, kernel
from oresund.kernels.intrinsics import copy_rows
from oresund.render.colours import UNITY, dimmed, packed, rgb
from oresund.render.mesh.cells import index_of, invalidate_around
from oresund.render.raster.quads import Lights
from oresund.render.state import Mesh, MeshScratch, Quad
from oresund.render.vectors import cross, dot, geometry_of

LEVELS = FULL_LIGHT + 1
OPEN_SKY = FULL_LIGHT * LEVELS  # its index in the lightmap
LAMPLIGHT, GLOOM = 0xFFEFCC, 0x3C3C48
LAMP_TAKEOVER = 3  # how fast block light's colour replaces the sky's where it is brighter
LAMP_GAIN = 1.45  # so that a floor some way under a torch is still well lit
# By day and by night.
SKYLIGHT = 0xFFFFFF, 0x8594C8
SKY = {
    "zenith": (0x4F8FEA, 0x0B1238),
    "horizon": (0xC4DFFB, 0x36457F),
    "cloud": (0xFFFFFF, 0x4D5A92),
}
X_SHADE, Z_SHADE, UNDERSIDE_SHADE = 0.72, 0.86, 0.6  # brightness of a face, by its direction
# For each block state, the levels that light loses as it enters.
LOSSES = np.select(
    [BLOCK_FLAGS & LIGHTPROOF != 0, BLOCK_FLAGS & DIMS_LIGHT != 0], [FULL_LIGHT, DIMMING_LOSS], 1
).astype(np.uint8)
CORNER_SHADE = 96  # out of 256: the light that a solid neighbour adds to a corner
# The weight that turns the summed light of one to four open cells into their corner's light.
CORNER_WEIGHTS = np.array([(n * UNITY + (4 - n) * CORNER_SHADE) // (4 * n) for n in range(1, 5)])
COUNT_SHIFT = 48  # in a tally, above the three channels of a colour

Pairs = tuple[int, int]

byte = cast(Callable[[int], int], np.uint8)


def _at_hour(colours: tuple[int, int], darkness: int) -> NDArray[np.float64]:
    night = darkness / NIGHT_DARKNESS
    return rgb(colours[0]) * (1 - night) + rgb(colours[1]) * night


@cache
def colours_at(darkness: int) -> dict[str, NDArray[np.int64]]:
    """The fields of a `Mesh` that depend on the time of day and the weather."""
    levels = np.linspace(0, 1, LEVELS)[:, None]
    from_sky = _at_hour(SKYLIGHT, darkness) * levels
    from_lamps = rgb(LAMPLIGHT) * levels * LAMP_GAIN
    from_sky = np.maximum(from_sky, rgb(GLOOM))[:, None]
    from_lamps = from_lamps.clip(max=rgb(LAMPLIGHT))
    weight = (LAMP_TAKEOVER * (from_lamps[..., :1] - from_sky[..., :1])).clip(0, 1)
    light = from_sky * (1 - weight) + from_lamps * weight
    sky = {name: packed(_at_hour(colours, darkness)) for name, colours in SKY.items()}
    return {"lightmap": packed(light), **sky}


@kernel
def update_light(scratch: MeshScratch, mesh: Mesh) -> None:
    """Recompute the light that may have changed, and invalidate what it lights. Above is sky."""
    states, levels, layer = mesh.states, scratch.levels, mesh.width * mesh.depth
    if scratch.changed_flags & (LIGHTPROOF | DIMS_LIGHT | BLOCKS_SKY | EMITS_LIGHT):
        _find_losses(mesh, scratch.losses)
    if scratch.changed_flags & (LIGHTPROOF | DIMS_LIGHT | BLOCKS_SKY):
        for cell in range(len(states) - 1, -1, -1):
            above = levels[cell + layer] if cell + layer < len(states) else FULL_LIGHT
            levels[cell] = above * (flags_of(states[cell]) & BLOCKS_SKY == 0)
        _spread(scratch, mesh, mesh.sky_light)
    if scratch.changed_flags & (LIGHTPROOF | DIMS_LIGHT | EMITS_LIGHT):
        for cell in range(len(states)):
            levels[cell] = flags_of(states[cell]) >> EMISSION_SHIFT
        _spread(scratch, mesh, mesh.block_light)


@inlined
def _find_losses(mesh: Mesh, losses: Rows[UInt8]) -> None:
    """Fill in each cell's attenuation. The border admits no light, so none wraps between rows."""
    states = mesh.states
    for cell in range(len(states)):
        losses[cell] = FULL_LIGHT
    for y in range(1, mesh.height - 1):
        for z in range(1, mesh.depth - 1):
            row = index_of(mesh, (0, y, z))
            for cell in range(row + 1, row + mesh.width - 1):
                losses[cell] = LOSSES[states[cell]]


@kernel
def _spread(scratch: MeshScratch, mesh: Mesh, light: Rows[UInt8]) -> None:
    """Propagate light from the sources in `scratch.levels`, until no cell grows brighter."""
    levels, brighter = scratch.levels, scratch.brighter
    copy_rows(brighter, 0, levels, 0, len(light))
    while _brighten(mesh, scratch.losses, levels, brighter):
        levels, brighter = brighter, levels
    if not mesh.blank:
        _invalidate_changes(scratch, mesh, light, levels)
    copy_rows(light, 0, levels, 0, len(light))


@inlined
def _invalidate_changes(
    scratch: MeshScratch, mesh: Mesh, old: Rows[UInt8], new: Rows[UInt8]
) -> None:
    """Invalidate the parts round the stretch of each row in which the light differs."""
    width = mesh.width
    for y in range(mesh.height):
        for z in range(mesh.depth):
            row, first, last = index_of(mesh, (0, y, z)), width, -1
            for x in range(width):
                differs = old[row + x] != new[row + x]
                first, last = min(first, x if differs else width), max(last, x if differs else -1)
            if first <= last:
                invalidate_around(scratch, mesh, (first, y, z), last - first + 1)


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
    return mesh.lightmap[mesh.sky_light[cell] * LEVELS + mesh.block_light[cell]]


@kernel
def light_near(mesh: Mesh, point: Point) -> int:
    """The colour of the light at a point. Outside the mesh, it is that of the open sky."""
    x, y, z = math.floor(point.x), math.floor(point.y), math.floor(point.z)
    if 0 <= x < mesh.width and 0 <= y < mesh.height and 0 <= z < mesh.depth:
        return light_in(mesh, index_of(mesh, (x, y, z)))
    return mesh.lightmap[OPEN_SKY]


@kernel
def shade_of(quad: Quad) -> int:
    """A quad's brightness, out of 256. It depends on the direction, so that edges show."""
    _, u, v = geometry_of(quad)
    return shade_facing(cross(u, v))


@kernel
def shade_facing(inward: Point) -> int:
    """The brightness, out of 256, of a face with this inward normal."""
    upright = 1.0 if inward.y < 0 else UNDERSIDE_SHADE
    weighted = Point(inward.x * X_SHADE, inward.y * upright, inward.z * Z_SHADE)
    return round(UNITY * dot(weighted, inward) / dot(inward, inward))


@inlined
def pairs_at(mesh: Mesh, cell: int, down: int) -> Pairs:
    """The tally of a cell with the one before it, and with the one after."""
    own = _tally(mesh, cell)
    return _tally(mesh, cell - down) + own, own + _tally(mesh, cell + down)


@inlined
def _tally(mesh: Mesh, cell: int) -> int:
    """A cell's light with a count of one, or 0 if it is lightproof. Tallies can be summed."""
    is_open = not flags_of(mesh.states[cell]) & LIGHTPROOF
    return (light_in(mesh, cell) + (1 << COUNT_SHIFT)) * is_open


@inlined
def corner_lights(mesh: Mesh, front: int, around: tuple[Pairs, Pairs, Pairs], shade: int) -> Lights:
    """A face's corner lights, from the tallies in front of it and to its left and right."""
    left, middle, right = around
    return (
        dimmed(_corner(mesh, front, left[0] + middle[0]), shade),
        dimmed(_corner(mesh, front, middle[0] + right[0]), shade),
        dimmed(_corner(mesh, front, left[1] + middle[1]), shade),
        dimmed(_corner(mesh, front, middle[1] + right[1]), shade),
    )


@inlined
def _corner(mesh: Mesh, front: int, tally: int) -> int:
    """A corner's light. Solid cells darken it, which gives ambient occlusion."""
    if not tally:  # behind a slab or a stair, which the game leaves unlit
        return light_in(mesh, min(front + index_of(mesh, SIDES[UP]), len(mesh.states) - 1))
    return dimmed(tally, CORNER_WEIGHTS[(tally >> COUNT_SHIFT) - 1])
