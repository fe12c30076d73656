"""The colours of a quad's pixels: its texture, the light on it, and the haze before it."""

from typing import NamedTuple

from oresund.kernels import Int32, Rows, inlined
from oresund.render.colours import BLUE_SHIFT, GREEN_SHIFT, OPACITY_SHIFT, WHOLE, lit, mixed
from oresund.render.lanes import (
    Lanes,
    bits_of,
    channels,
    gather,
    lanewise,
    least,
    most,
    paint,
    where,
    whole,
)
from oresund.render.state import ANIMATED, BLENDED, BY_TEXTURE, MIP_LEVELS, TILE, Canvas, Waiting

HAZE_START, HAZE_END = 28.0, 64.0  # blocks
NO_HAZE = 1e30  # blocks
FIXED_BITS = 24  # of a fraction of the way along or down a quad
FIXED = 1 << FIXED_BITS
MAP_OPACITY = 190  # the least that glass has on a map, where it must read as a wall
LABEL_LEVELS = 11  # of each channel, in the colours that tell textures apart
MIP_BLURS = (2.0, 3.0, 6.0, 12.0)  # texels to a pixel, from which each coarser level is used

Blur = tuple[float, float]  # texels to a pixel = a * depth + b * depth**2
Window = tuple[int, int, int, int]  # a quad's s and t, in fixed point, and its ds and dt
Lights = tuple[int, int, int, int]  # at the corners


class Brush(NamedTuple):
    """What shades a quad, read once: the compiler cannot tell that no pixel overwrites it."""

    texels: Rows[Int32]
    tile: int  # its first texel
    window: Window
    blur: Blur
    lights: Lights
    even: bool  # they are all the same
    haze: int
    haze_start: float
    least_opacity: int


@inlined
def brush_for(canvas: Canvas, waiting: Waiting, blur: Blur) -> Brush:
    """For a picture, a map or a colour map, whichever the canvas is."""
    quad = waiting.quad
    lights = quad.top_left, quad.top_right, quad.bottom_left, quad.bottom_right
    haze, haze_start = canvas.haze, NO_HAZE if canvas.overhead else HAZE_START
    least_opacity = MAP_OPACITY if canvas.overhead else 0
    if len(canvas.labels):  # a label is a haze that hides everything, so it costs no test
        haze = _label_of(quad.tile + 0) if waiting.label == BY_TEXTURE else waiting.label
        haze_start, least_opacity = -HAZE_END, 0xFF
    return Brush(
        canvas.art.texels,
        (quad.tile + (canvas.frame if quad.flags & ANIMATED else 0)) * MIP_LEVELS * TILE**2,
        (int(quad.s * FIXED), int(quad.t * FIXED), int(quad.ds), int(quad.dt)),
        blur,
        lights,
        lights[0] == lights[1] == lights[2] == lights[3],
        haze,
        haze_start,
        least_opacity if quad.flags & BLENDED else 0,
    )


@inlined
def _label_of(tile: int) -> int:
    """As in Malmo, the digits of a texture's number are its red, green and blue."""
    base, step = LABEL_LEVELS, 0xFF // LABEL_LEVELS
    return step * (
        tile % base | tile // base % base << GREEN_SHIFT | tile // base**2 % base << BLUE_SHIFT
    )


@lanewise
def shade(brush: Brush, depth: Lanes, s: Lanes, t: Lanes) -> tuple[Lanes, Lanes]:
    """The colours and opacities at these fractions of the way along and down."""
    texel = gather(brush.texels, _level_at(brush.blur, depth) + _texel_at(brush, s, t))
    light = paint(brush.lights[0]) if brush.even else _light_at(brush.lights, s, t)
    colour = lit(channels(texel), light)
    if bits_of(depth > brush.haze_start):
        haziness = (depth - brush.haze_start) * (WHOLE / (HAZE_END - HAZE_START))
        colour = mixed(colour, paint(brush.haze), whole(least(most(haziness, 0), WHOLE)))
    return colour, most(texel >> OPACITY_SHIFT, brush.least_opacity)


@lanewise
def _level_at(blur: Blur, depth: Lanes) -> Lanes:
    """Where in a tile the right mip level starts."""
    texels = depth * (depth * blur[1] + blur[0])
    start = where(texels >= MIP_BLURS[0], TILE * TILE, 0)
    for level in range(2, MIP_LEVELS):
        start = where(texels >= MIP_BLURS[level - 1], level * TILE * TILE, start)
    return start


@lanewise
def _texel_at(brush: Brush, s: Lanes, t: Lanes) -> Lanes:
    """Products overflow, which loses only whole repeats of the texture."""
    left, top, width, height = brush.window
    column, row = s * width + left >> FIXED_BITS, t * height + top >> FIXED_BITS
    return (row & TILE - 1) * TILE + (column & TILE - 1) + brush.tile


@lanewise
def _light_at(corners: Lights, s: Lanes, t: Lanes) -> Lanes:
    right, down = s >> FIXED_BITS - 8, t >> FIXED_BITS - 8
    top = mixed(paint(corners[0]), paint(corners[1]), right)
    return mixed(top, mixed(paint(corners[2]), paint(corners[3]), right), down)
