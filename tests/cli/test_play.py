"""`oresund play` in a real window, on a virtual screen of its own, with real key presses."""

import re
import select
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest
from scenario import CONTINUOUS, cuboid, mission_xml

TIMEOUT = 300  # seconds, enough to compile the kernels on a busy machine

pytestmark = pytest.mark.skipif(
    not (shutil.which("Xvfb") and shutil.which("xdotool")), reason="needs Xvfb and xdotool"
)


def line_from(stream):
    assert select.select([stream], [], [], TIMEOUT)[0], "nothing was printed"
    return stream.readline().decode()


@pytest.fixture
def _screen(monkeypatch):
    command = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "640x480x24"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            monkeypatch.setenv("DISPLAY", f":{line_from(server.stdout).strip()}")
            monkeypatch.setenv("SDL_VIDEODRIVER", "x11")
            yield
        finally:
            server.terminate()


@pytest.fixture
def game(_screen):
    """The agent faces south, and wins by reaching gold to its right within three seconds."""
    handlers = f"""{CONTINUOUS}<AgentQuitFromTouchingBlockType>
        <Block type="gold_block"/></AgentQuitFromTouchingBlockType>"""
    gold, quits = (
        cuboid(-9, 3, -20, -2, 3, 20, "gold_block"),
        '<ServerQuitFromTimeUp timeLimitMs="3000"/>',
    )
    Path("gold.xml").write_text(mission_xml(gold, handlers, quits=quits))
    command = [sys.executable, "-m", "oresund", "play", "gold.xml", "--size", "160x90"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "bufsize": 0}
    with subprocess.Popen(command, **pipes) as process:
        try:
            while "escape" not in (line := line_from(process.stderr)):
                assert line, "it ended before it listed the keys"
            yield process
        finally:
            process.kill()


def xdotool(command):
    subprocess.run(["xdotool", *command.split()], check=True, timeout=20)


def test_keys_and_mouse_play_at_twenty_ticks_a_second(game):
    xdotool("keydown d")
    assert line_from(game.stdout).startswith("success")

    xdotool("keyup d key r sleep 0.5 keydown w")
    started, ahead = time.monotonic(), line_from(game.stdout)
    assert re.match(r"no success.* 6\d ticks", ahead)
    assert time.monotonic() - started > 2.5

    xdotool("keyup w key r sleep 0.5 key c keydown w" + " sleep 0.1 mousemove_relative 50 0" * 10)
    assert line_from(game.stdout).startswith("success")

    xdotool("keyup w key Escape")
    assert game.wait(TIMEOUT) == 0
