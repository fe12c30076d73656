"""Frames as an MP4 or a GIF."""

from collections.abc import Iterable
from contextlib import closing
from io import BytesIO
from itertools import chain

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from oresund.errors import OresundError, unknown_name
from oresund.game.sky import TICKS_PER_SECOND
from oresund.mp4 import Mp4Writer

FORMATS = ("mp4", "gif")
QUALITY = 23  # H.264's constant rate factor: 6 more is about half the size

Frame = NDArray[np.uint8]  # (height, width, RGB)


def encode_video(
    frames: Iterable[Frame], kind: str = "mp4", fps: int = TICKS_PER_SECOND, quality: int = QUALITY
) -> bytes:
    """The contents of a file. An MP4 is H.264, which browsers play; a GIF loops."""
    if kind not in FORMATS:
        raise OresundError(unknown_name("video format", kind, FORMATS))
    rest = iter(frames)
    if (first := next(rest, None)) is None:
        raise OresundError("a video needs at least one frame.")
    file = BytesIO()
    if kind == "mp4":
        with closing(Mp4Writer(file, len(first), first.shape[1], fps, crf=str(quality))) as film:
            for frame in chain([first], rest):
                film.add(frame)
    else:
        cover, later = _in_256_colours(first), map(_in_256_colours, rest)
        cover.save(file, "GIF", save_all=True, append_images=later, duration=1000 / fps, loop=0)
    return file.getvalue()


def _in_256_colours(frame: Frame) -> Image.Image:
    return Image.fromarray(frame).quantize(method=Image.Quantize.FASTOCTREE)
