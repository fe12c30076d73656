import tempfile
from contextlib import closing
from io import BytesIO
from pathlib import Path

import av
import numpy as np
import pytest

from oresund.mp4 import Mp4Writer

GREYS = range(20, 240, 10)


def write(file, greys=GREYS):
    with closing(Mp4Writer(file, 31, 47, 20)) as writer:
        for grey in greys:
            writer.add(np.full((31, 47, 3), grey, np.uint8))


def boxes(contents):
    """The names of a file's top boxes. Each begins with four bytes of size and four of name."""
    while contents:
        yield contents[4:8].decode()
        contents = contents[int.from_bytes(contents[:4]) :]


@pytest.fixture(params=["to a path", "to an open file"])
def contents(request, tmp_path):
    if request.param == "to a path":
        write(str(tmp_path / "film.mp4"))
        return (tmp_path / "film.mp4").read_bytes()
    write(file := BytesIO())
    return file.getvalue()


def test_the_index_comes_before_the_frames(contents):
    assert [name for name in boxes(contents) if name != "free"] == ["ftyp", "moov", "mdat"]


def test_every_frame_plays(contents):
    with av.open(BytesIO(contents)) as video:
        found = [frame.to_ndarray(format="rgb24").mean() for frame in video.decode(video=0)]
    np.testing.assert_allclose(found, GREYS, atol=4)


@pytest.mark.parametrize("greys", [GREYS, []], ids=["frames", "none"])
def test_no_other_file_is_left(greys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    write(BytesIO(), greys)
    assert list(Path().iterdir()) == []
