"""Writing H.264, which browsers play, a frame at a time."""

from typing import BinaryIO

import av
import numpy as np
from numpy.typing import NDArray


class Mp4Writer:
    """`options` are those of FFmpeg's libx264, such as `crf` or `b`."""

    def __init__(
        self, file: BinaryIO | str, height: int, width: int, fps: int, **options: str
    ) -> None:
        self._container = av.open(file, "w", format="mp4")
        self._stream = self._container.add_stream("libx264", fps, {"preset": "veryfast"} | options)
        # Browsers want colour at half resolution, and that needs even sides.
        self._stream.height, self._stream.width = height + height % 2, width + width % 2
        self._stream.pix_fmt = "yuv420p"

    def add(self, frame: NDArray[np.uint8]) -> None:
        """A frame is (height, width, RGB)."""
        self._container.mux(self._stream.encode(av.VideoFrame.from_ndarray(frame, "rgb24")))

    def close(self) -> None:
        """Finish the file."""
        with self._container:
            self._container.mux(self._stream.encode())
