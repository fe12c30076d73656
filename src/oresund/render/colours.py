"""A colour is one integer: red, green, blue and opacity, a byte each, 16 bits apart.

The gaps leave room for a product, so one multiplication scales all three channels.
"""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from oresund.kernels import inlined

GREEN_SHIFT, BLUE_SHIFT, ALPHA_SHIFT = 16, 32, 48
WHITE = 0xFF | 0xFF << GREEN_SHIFT | 0xFF << BLUE_SHIFT
WHOLE = 256  # the share that is all of a colour


def rgb(code: int) -> NDArray[np.float64]:
    """0xRRGGBB as three numbers from 0 to 1."""
    return np.array([(code >> shift & 0xFF) / 0xFF for shift in (16, 8, 0)])


def packed(channels: ArrayLike) -> NDArray[np.int64]:
    """Colours from a last axis of RGB or RGBA, each from 0 to 1."""
    levels = np.rint(np.clip(channels, 0, 1) * 0xFF).astype(np.int64)
    return np.asarray((levels << GREEN_SHIFT * np.arange(levels.shape[-1])).sum(-1))


@inlined
def dimmed(colour: int, share: int) -> int:
    """`share / WHOLE` of a colour."""
    return colour * share >> 8 & WHITE


@inlined
def mixed(first: int, second: int, share: int) -> int:
    """The colour `share / WHOLE` of the way from the first to the second."""
    return (first << 8) + (second - first) * share >> 8 & WHITE


@inlined
def lit(colour: int, light: int) -> int:
    """How a colour looks in a light."""
    red = (colour & 0xFF) * (light & 0xFF)
    green = (colour & 0xFF << GREEN_SHIFT) * (light >> GREEN_SHIFT & 0xFF)
    blue = (colour & 0xFF << BLUE_SHIFT) * (light >> BLUE_SHIFT)
    return (red | green | blue) >> 8 & WHITE
