import sys
from pathlib import Path

import av
import pytest

QUICK = ("--size", "64x36", "--env", "max_steps=2")

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="elsewhere a window would open")


@pytest.fixture(autouse=True)
def _no_display(monkeypatch):
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "SDL_VIDEODRIVER"):
        monkeypatch.delenv(name, raising=False)


def frames_in(path):
    with av.open(path) as video:
        return sum(1 for _ in video.decode(video=0))


def test_with_no_display_it_writes_a_new_file_each_time_and_says_so(oresund):
    first, second = (oresund("watch", "pacman:map2", *QUICK) for _ in range(2))
    assert "there is no display" in first.err
    assert "Wrote pacman-map2.mp4" in first.err
    assert "Wrote pacman-map2-2.mp4" in second.err
    assert "in 12 ticks" in first.out
    assert frames_in("pacman-map2.mp4") == 1 + 12


def test_with_a_display_it_writes_nothing(oresund, monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    assert oresund("watch", "arena", *QUICK).status == 0
    assert list(Path().iterdir()) == []


def test_a_run_from_pixels_trains_and_is_watched(oresund):
    env = ("--env", "pixels=16x16", "--env", "depth=true", "--env", "max_steps=2")
    assert oresund("train", "pacman:empty", "--steps", 100, "--out", "run", *env).status == 0
    assert oresund("watch", "run", "--out", "run.gif", "--camera", "map").status == 0
    assert frames_in("run.gif") > 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("pacman", "--out", "old.mp4"), "old.mp4 already exists"),
        (("pacman", "--out", "new.avi"), "must end in .mp4 or .gif"),
        (("pacman", "--out", "nowhere/new.mp4"), "there is no folder nowhere"),
        (("pacman", "--camera", "top"), "Choose from: first, follow, map"),
        (("pacman", "--size", "big"), "--size must be a width and a height"),
        (("pacman", "--policy", "best"), "unknown policy"),
        ((".",), "is not a run"),
    ],
)
def test_bad_input_is_refused_and_nothing_is_touched(oresund, arguments, message):
    Path("old.mp4").write_text("precious")
    result = oresund("watch", *arguments)
    assert result.status == 1
    assert message in result.err
    assert [path.read_text() for path in Path().iterdir()] == ["precious"]


def test_play_with_no_display_says_what_is_missing(oresund):
    result = oresund("play", "pacman")
    assert result.status == 1
    assert "neither DISPLAY nor WAYLAND_DISPLAY is set" in result.err
