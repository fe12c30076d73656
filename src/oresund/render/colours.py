"""A colour is one integer: red, green and blue, a byte each, 16 bits apart.

The gaps leave room for a product, so one multiplication scales all three channels. A pixel, of a
texture or a canvas, has no gaps, and its opacity as a fourth byte.
"""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from oresund.kernels import inlined
from oresund.render.simd import Lanes, greys, lanewise

GREEN_SHIFT, BLUE_SHIFT = 16, 32
OPACITY_SHIFT = 24  # in a pixel
WHITE = 0xFF | 0xFF << GREEN_SHIFT | 0xFF << BLUE_SHIFT
WHOLE = 256  # the share that is all of a colour


def rgb(code: int) -> NDArray[np.float64]:
    """0xRRGGBB as three numbers from 0 to 1."""
    return np.array([(code >> shift & 0xFF) / 0xFF for shift in (16, 8, 0)])


def _bytes_of(channels: ArrayLike) -> NDArray[np.uint8]:
    return np.asarray(np.rint(np.clip(channels, 0, 1) * 0xFF), np.uint8, order="C")


def packed(channels: ArrayLike) -> NDArray[np.int64]:
    """Colours from a last axis of RGB, each from 0 to 1."""
    return np.asarray((_bytes_of(channels) << np.array([0, GREEN_SHIFT, BLUE_SHIFT])).sum(-1))


def as_pixels(channels: ArrayLike) -> NDArray[np.int32]:
    """Pixels from a last axis of RGBA, each from 0 to 1."""
    return _bytes_of(channels).view(np.int32)[..., 0]


@inlined
def dimmed(colour: int, share: int) -> int:
    """`share / WHOLE` of a colour."""
    return colour * share >> 8 & WHITE


@lanewise
def mixed(first: Lanes, second: Lanes, share: Lanes) -> Lanes:
    """The colours `share / WHOLE` of the way from the first to the second."""
    return (first << 8) + (second - first) * greys(share) >> 8


@lanewise
def lit(colour: Lanes, light: Lanes) -> Lanes:
    """How colours look in a light."""
    return colour * light >> 8
