"""What is behind everything: a gradient, square clouds, the sun or the moon, and stars."""

import math

import numpy as np
from numpy.typing import NDArray

from oresund.game.geometry import Point
from oresund.game.sky import is_daytime
from oresund.game.state import World
from oresund.kernels import inlined, kernel
from oresund.mission.elements.server import TICKS_PER_DAY
from oresund.render.colours import WHITE, WHOLE, mixed, packed, rgb
from oresund.render.state import Canvas, Mesh
from oresund.render.vectors import Axes, dot, moved

SUN, MOON = (int(packed(rgb(code))) for code in (0xFFF6C8, 0xE8ECF8))
DISC, HALO = 0.06, 0.09  # half the side of the sun and of its glow, as tangents
PATTERN = 64  # cells along each side of the patterns of clouds and stars, which repeat
CLOUD_CELLS = 5.0  # across a stretch of sky as wide as the clouds are high
CLOUD_OPACITY, CLOUDLESS = 200, 64  # of WHOLE: clouds fade out towards the horizon
CLOUD_DRIFT = 0.002  # cells a tick
STAR_CELLS = 340.0  # to a radian


def _patterns() -> tuple[NDArray[np.bool_], NDArray[np.int64]]:
    random = np.random.default_rng(0)
    banks = np.kron(random.random((PATTERN // 2, PATTERN // 2)), np.ones((2, 2)))
    clouds = banks + np.roll(banks, (1, 1), (0, 1)) > 1.3
    shape = (2 * PATTERN, 2 * PATTERN)
    return clouds, (random.integers(60, WHOLE, shape) * (random.random(shape) < 0.004))


CLOUDS, STARS = _patterns()


@kernel
def draw_sky(canvas: Canvas, world: World, mesh: Mesh, camera: Axes) -> None:
    """Fill every pixel that nothing has been drawn on."""
    angle = math.tau * world.time / TICKS_PER_DAY
    sun, pixel = Point(math.cos(angle), math.sin(angle), 0.0), 1 / canvas.focal
    colours, nearness, width = canvas.colours, canvas.nearness, canvas.width
    for row in range(canvas.height):
        middle = moved(camera.ahead, camera.up, ((canvas.height - 1) / 2 - row) * pixel)
        for column in range(width):
            at = max(row * width + column, 0)
            if nearness[at] == 0:
                if len(canvas.labels):
                    colours[at] = canvas.sky_label
                    continue
                ray = moved(middle, camera.left, ((width - 1) / 2 - column) * pixel)
                colours[at] = _sky_colour(world, mesh, ray, sun) if ray.y > 0 else mesh.horizon


@inlined
def _sky_colour(world: World, mesh: Mesh, ray: Point, sun: Point) -> int:
    inverse = 1 / math.sqrt(dot(ray, ray))
    height = min(int(ray.y * inverse * 2 * WHOLE), WHOLE)
    colour = mixed(mesh.horizon, mesh.zenith, height)
    if not is_daytime(world):
        spread, last = STAR_CELLS / (1 / inverse + ray.y), 2 * PATTERN - 1
        star = STARS[math.floor(ray.x * spread) & last, math.floor(ray.z * spread) & last]
        colour = mixed(colour, WHITE, star * height >> 8)
    towards = dot(ray, sun)
    off_centre = max(abs(ray.x * sun.y - ray.y * sun.x), abs(ray.z))
    if off_centre < HALO * abs(towards):
        share = WHOLE if off_centre < DISC * abs(towards) else WHOLE // 5
        colour = mixed(colour, SUN if towards > 0 else MOON, share)
    reach = CLOUD_CELLS / max(ray.y, 1e-3)
    x, z = math.floor(ray.x * reach + world.tick * CLOUD_DRIFT), math.floor(ray.z * reach)
    cover = CLOUDS[x & PATTERN - 1, z & PATTERN - 1] * min(
        max(2 * height - CLOUDLESS, 0), CLOUD_OPACITY
    )
    return mixed(colour, mesh.cloud, cover)
