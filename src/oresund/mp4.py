"""Writes H.264 video, which browsers play, a frame at a time."""

from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO

import av
import numpy as np
from numpy.typing import NDArray

INDEX_FIRST = {"movflags": "+faststart"}  # so that a player can begin before it has the whole file


class Mp4Writer:
    """An MP4 encoder. `options` go to FFmpeg's libx264, such as `crf` or `b`."""

    def __init__(
        self, file: BinaryIO | str, height: int, width: int, fps: int, **options: str
    ) -> None:
        self._closing = ExitStack()
        path = file if isinstance(file, str) else self._temporary_path_for(file)
        self._container = av.open(path, "w", format="mp4", container_options=INDEX_FIRST)
        self._stream = self._container.add_stream("libx264", fps, {"preset": "veryfast"} | options)
        codec = self._stream.codec_context
        # Browsers need 4:2:0 chroma subsampling, which needs an even width and height.
        codec.height, codec.width = height + height % 2, width + width % 2
        codec.pix_fmt = "yuv420p"

    def add(self, frame: NDArray[np.uint8]) -> None:
        """A frame is (height, width, RGB)."""
        self._container.mux(self._stream.encode(av.VideoFrame.from_ndarray(frame, "rgb24")))

    def close(self) -> None:
        """Finish the file."""
        with self._closing, self._container:
            self._container.mux(self._stream.encode())

    def _temporary_path_for(self, file: BinaryIO) -> str:
        """A temporary path, copied to `file` on closing. FFmpeg reopens it to move the index."""
        path = Path(self._closing.enter_context(TemporaryDirectory()), "video.mp4")
        path.touch()  # FFmpeg makes no file until there is a frame
        self._closing.callback(lambda: file.write(path.read_bytes()))
        return str(path)
