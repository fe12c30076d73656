"""Annotated pictures for people: a HUD over a frame, and an overhead map to plot on."""

import math
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image, ImageDraw, ImageFont

from oresund.errors import OresundError
from oresund.sim.simulation import Simulation

HEARTS, HEALTH_PER_HEART = 10, 2
ROWS_PER_DOT = 180  # frame rows for each step of the HUD's integer scale
PANEL, INK = (12, 14, 24, 150), (255, 255, 255)
MAX_SCALE = 64  # pixels a block
_HEART = np.array(
    [list(row) for row in ".kk.kk.. krrkrrk. krrrrrk. krrrrrk. .krrrk.. ..krk... ...k....".split()]
)
_OUTLINE, _FULL, _EMPTY = (24, 8, 8, 255), (236, 44, 44, 255), (70, 62, 68, 255)


@cache
def _font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(size)


@cache
def _hearts(health: int, dot: int) -> Image.Image:
    row = np.tile(_HEART, HEARTS)
    filled = np.arange(row.shape[1]) < health * _HEART.shape[1] / HEALTH_PER_HEART
    picture = np.zeros((*row.shape, 4), np.uint8)
    picture[row == "k"], picture[row == "r"] = _OUTLINE, _EMPTY
    picture[(row == "r") & filled] = _FULL
    return Image.fromarray(picture.repeat(dot, 0).repeat(dot, 1))


def with_hud(
    frame: NDArray[np.uint8], health: float, reward: float, action: str
) -> NDArray[np.uint8]:
    """A copy of an RGB frame, with health, reward and action in a strip along its bottom."""
    image = Image.fromarray(frame)
    dot = max(min(image.height, image.width * 9 // 16) // ROWS_PER_DOT, 1)
    pen, font, middle = ImageDraw.Draw(image, "RGBA"), _font(7 * dot), image.height - 6 * dot
    pen.rectangle((0, image.height - 12 * dot, *image.size), PANEL)
    hearts = _hearts(math.ceil(health), dot)
    image.paste(hearts, (4 * dot, middle - hearts.height // 2), hearts)
    pen.text((hearts.width + 10 * dot, middle), f"reward {reward:z.1f}", INK, font, "lm")
    pen.text((image.width - 4 * dot, middle), action, INK, font, "rm")
    return np.array(image)


@dataclass(frozen=True)
class Map:
    """A world from straight above. North (-z) is up and east (+x) is to the right."""

    picture: NDArray[np.uint8]
    """(height, width, RGB)"""
    west: int
    """The x of the left edge."""
    north: int
    """The z of the top edge."""
    scale: int
    """Pixels a block."""

    @property
    def extent(self) -> tuple[int, int, int, int]:
        """(west, east, south, north), as Matplotlib's `imshow` takes them to plot in blocks."""
        depth, width = (side // self.scale for side in self.picture.shape[:2])
        return self.west, self.west + width, self.north + depth, self.north

    def to_pixel(self, x: ArrayLike, z: ArrayLike) -> tuple[NDArray[np.float64], ...]:
        """The (column, row) of a position, from the picture's top left corner."""
        return np.subtract(x, self.west) * self.scale, np.subtract(z, self.north) * self.scale


def draw_map(simulation: Simulation, scale: int, *, entities: bool = True) -> Map:
    """What has been built round the first world's agent, cut off above its head."""
    from oresund.render.renderer import Overhead, Renderer

    if not 1 <= scale <= MAX_SCALE:
        raise OresundError(f"scale must be from 1 to {MAX_SCALE} pixels a block, not {scale}.")
    renderer = Renderer(simulation)
    west, north, east, south = area = renderer.built_area()
    size = (east - west) * scale, (south - north) * scale
    return Map(renderer.draw(Overhead(area, entities), size)[0], west, north, scale)
