"""The HUD: health, reward and action, drawn over a frame."""

import math
from functools import cache

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

HEARTS, HEALTH_PER_HEART = 10, 2
ROWS_PER_DOT = 180  # frame rows for each step of the HUD's integer scale
PANEL, INK = (12, 14, 24, 150), (255, 255, 255)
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
