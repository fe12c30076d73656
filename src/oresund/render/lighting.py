"""The light in every cell of a mesh, by the rule of `game.light`, and the colours that it gives.

The game's own night is too dark to learn from or to watch, so moonlight here is much brighter.
"""

import math
from functools import cache

import numpy as np
from numpy.typing import NDArray

from oresund.game.block_facts import GLOW_SHIFT, LIGHTPROOF, MURKY, SHADE
from oresund.game.blocks import traits_of
from oresund.game.geometry import Point
from oresund.game.light import MURKY_LOSS
from oresund.game.sky import FULL_LIGHT, NIGHT_DARKNESS
from oresund.kernels import Rows, UInt8, inlined, kernel
from oresund.render.colours import WHOLE, dimmed, packed, rgb
from oresund.render.state import Mesh
from oresund.render.vectors import dot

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
def light_up(mesh: Mesh) -> None:
    """Fill in both kinds of light. Above the mesh is open sky."""
    layer = mesh.width * mesh.depth
    for column in range(layer):
        sky = FULL_LIGHT
        for cell in range(column + (mesh.height - 1) * layer, -1, -layer):
            traits = traits_of(mesh.states[cell])
            sky = 0 if traits & SHADE else sky
            mesh.sky_light[cell], mesh.block_light[cell] = sky, traits >> GLOW_SHIFT
    _spread(mesh, mesh.sky_light)
    _spread(mesh, mesh.block_light)


@kernel
def _spread(mesh: Mesh, levels: Rows[UInt8]) -> None:
    """Sweep up and down the cells until none grows brighter."""
    width, layer, states = mesh.width, mesh.width * mesh.depth, mesh.states
    first, last, step, changed = layer, len(levels) - layer - 1, 1, True
    while changed:
        changed = False
        for cell in range(first, last + step, step):
            traits = traits_of(states[cell])
            if levels[cell] == FULL_LIGHT or traits & LIGHTPROOF:
                continue
            best = max(levels[cell - 1], levels[cell + 1], levels[cell - width])
            best = max(best, levels[cell + width], levels[cell - layer], levels[cell + layer])
            level = best - (MURKY_LOSS if traits & MURKY else 1)
            if level > levels[cell] and _is_inner(mesh, cell):
                levels[cell], changed = level, True
        first, last, step = last, first, -step


@inlined
def _is_inner(mesh: Mesh, cell: int) -> bool:
    """A cell on the rim is next, in memory, to one on the far side."""
    return 0 < cell % mesh.width < mesh.width - 1 and 0 < cell // mesh.width % mesh.depth < (
        mesh.depth - 1
    )


@inlined
def light_in(mesh: Mesh, cell: int) -> int:
    """The colour of the light in a cell."""
    return mesh.palette[mesh.sky_light[cell] * LEVELS + mesh.block_light[cell]]


@kernel
def light_near(mesh: Mesh, point: Point) -> int:
    """The same for a point. Beyond the mesh, it is that of the open sky."""
    x, y, z = math.floor(point.x), math.floor(point.y), math.floor(point.z)
    if 0 <= x < mesh.width and 0 <= y < mesh.height and 0 <= z < mesh.depth:
        return light_in(mesh, (y * mesh.depth + z) * mesh.width + x)
    return mesh.palette[OPEN_SKY]


@kernel
def shaded(light: int, inward: Point) -> int:
    """The light on a face with this normal. Each way has its own shade, so that edges show."""
    upright = 1.0 if inward.y < 0 else UNDERSIDE_SHADE
    weighted = Point(inward.x * X_SHADE, inward.y * upright, inward.z * Z_SHADE)
    return dimmed(light, round(WHOLE * dot(weighted, inward) / dot(inward, inward)))
