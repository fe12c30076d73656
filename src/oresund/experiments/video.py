"""Frames as an MP4 or a GIF."""

from collections.abc import Iterable, Iterator
from io import BytesIO
from itertools import chain

import av
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from oresund.errors import OresundError, unknown_name
from oresund.game.sky import TICKS_PER_SECOND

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
        _write_mp4(file, first, rest, fps, quality)
    else:
        cover, later = _in_256_colours(first), map(_in_256_colours, rest)
        cover.save(file, "GIF", save_all=True, append_images=later, duration=1000 / fps, loop=0)
    return file.getvalue()


def _in_256_colours(frame: Frame) -> Image.Image:
    return Image.fromarray(frame).quantize(method=Image.Quantize.FASTOCTREE)


def _write_mp4(file: BytesIO, first: Frame, rest: Iterator[Frame], fps: int, quality: int) -> None:
    with av.open(file, "w", format="mp4") as container:
        options = {"crf": str(quality), "preset": "veryfast"}
        stream = container.add_stream("libx264", fps, options)
        # Browsers want colour at half resolution, and that needs even sides.
        stream.height, stream.width = (side + side % 2 for side in first.shape[:2])
        stream.pix_fmt = "yuv420p"
        for frame in chain([first], rest):
            container.mux(stream.encode(av.VideoFrame.from_ndarray(frame, "rgb24")))
        container.mux(stream.encode())
