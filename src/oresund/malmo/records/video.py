"""The frames of a record: an MP4 or an archive of bitmaps, and a list of where each was taken."""

import tarfile
from abc import ABC, abstractmethod
from io import BytesIO
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from oresund.malmo.clock import SECOND
from oresund.malmo.enums import FrameType
from oresund.malmo.records.spec import Encoding
from oresund.malmo.records.writer import COMPRESSION, write_line
from oresund.malmo.timestamped import FrameFormat, TimestampedVideoFrame
from oresund.mp4 import Mp4Writer

# Malmo's names, by `FrameType`.
MP4S = ("video.mp4", "depth_video.mp4", "luminance_video.mp4", "colourmap_video.mp4")
FOLDERS = ("video_frames", "depth_frames", "luminance_frames", "colour_map_frames")
LISTS = ("frame_info", "depth_frame_info", "luminance_frame_info", "colour_map_info")
HUE_CYCLE, BLACK_DEPTH = 6, 200  # blocks: Malmo films depth as a rainbow that darkens


class Film(ABC):
    """Frames of one kind."""

    def __init__(self, folder: Path, kind: FrameType) -> None:
        self._list = (folder / f"{LISTS[kind]}.txt").open("w", encoding="utf-8")
        self._count = 0

    @abstractmethod
    def add(self, frame: TimestampedVideoFrame) -> None:
        """Write the next frame."""

    def close(self) -> None:
        """Finish the files."""
        self._list.close()

    def _enter(self, frame: TimestampedVideoFrame) -> None:
        self._count += 1
        pose = " ".join(f"{value:g}" for value in frame.picture.pose)
        write_line(self._list, frame.time, f"frame_{self._count:06} xyzyp: {pose}")


class _Mp4(Film):
    def __init__(self, folder: Path, form: FrameFormat, encoding: Encoding) -> None:
        super().__init__(folder, form.kind)
        self._list.write(f"width={form.width}\nheight={form.height}\n")
        rate, path = encoding.frames_per_second, str(folder / MP4S[form.kind])
        self._writer = Mp4Writer(path, form.height, form.width, rate, b=str(encoding.bit_rate))
        self._gap, self._due = SECOND // rate * encoding.drop_frames, 0

    def add(self, frame: TimestampedVideoFrame) -> None:
        if frame.time >= self._due:
            self._due = frame.time + self._gap
            self._enter(frame)
            self._writer.add(_in_colour(_array_of(frame)))

    def close(self) -> None:
        self._writer.close()
        super().close()


class _Bitmaps(Film):
    def __init__(self, folder: Path, form: FrameFormat) -> None:
        folder /= FOLDERS[form.kind]
        folder.mkdir()
        super().__init__(folder, form.kind)
        path = folder / "bmps_000000.tar.gz"
        self._archive = tarfile.open(path, "w:gz", compresslevel=COMPRESSION)  # noqa: SIM115

    def add(self, frame: TimestampedVideoFrame) -> None:
        for suffix, contents in _files_of(_array_of(frame)).items():
            entry = tarfile.TarInfo(f"frame_{self._count:06}.{suffix}")
            entry.size, entry.mtime = len(contents), frame.time // SECOND
            self._archive.addfile(entry, BytesIO(contents))
        self._enter(frame)

    def close(self) -> None:
        self._archive.close()
        self._list.write(f"# EOF - frames written: {self._count}\n")
        super().close()


def new_film(folder: Path, form: FrameFormat, encoding: Encoding | None) -> Film:
    """An MP4 if there is an encoding, and otherwise bitmaps."""
    return _Mp4(folder, form, encoding) if encoding else _Bitmaps(folder, form)


def _array_of(frame: TimestampedVideoFrame) -> NDArray[np.generic]:
    """Depths as (row, column), and anything else as (row, column, channel)."""
    kind, width, height, channels = frame.format
    if kind == FrameType.DEPTH_MAP:
        return np.frombuffer(frame.pixels, np.float32).reshape(height, width)
    return np.frombuffer(frame.pixels, np.uint8).reshape(height, width, channels)


def _in_colour(pixels: NDArray[np.generic]) -> NDArray[np.uint8]:
    if pixels.ndim == 2:
        depths = pixels.astype(np.float32)
        hue, value = depths / HUE_CYCLE % 1, np.clip(1 - depths / BLACK_DEPTH, 0, 1)
        cone = (np.stack([hue, np.ones_like(hue), value], -1) * 255).astype(np.uint8)
        rainbow = Image.frombytes("HSV", pixels.shape[::-1], cone.tobytes())
        return np.asarray(rainbow.convert("RGB"))
    # Of a video with depth, Malmo films only the depth.
    shown = pixels if pixels.shape[-1] == 3 else np.repeat(pixels[..., -1:], 3, -1)
    return np.asarray(shown, np.uint8)


def _files_of(pixels: NDArray[np.generic]) -> dict[str, bytes]:
    if pixels.ndim == 2:
        np.save(file := BytesIO(), pixels)
        return {"npy": file.getvalue()}
    planes = {}
    if pixels.shape[-1] != 3:
        planes["pgm"] = pixels[..., -1]
    if pixels.shape[-1] >= 3:
        planes["ppm"] = pixels[..., :3]
    return {suffix: _netpbm(plane) for suffix, plane in planes.items()}


def _netpbm(plane: NDArray[np.generic]) -> bytes:
    Image.fromarray(plane).save(file := BytesIO(), "PPM")
    return file.getvalue()
