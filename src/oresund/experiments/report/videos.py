"""Replays, kept short enough that a long episode costs no more than a short one."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import repeat

from oresund.experiments.replay import play_episode
from oresund.experiments.report.agents import Agent, Played, without_pixels
from oresund.experiments.video import Frame, encode_video
from oresund.game.sky import TICKS_PER_SECOND

SIZE = (480, 270)
QUALITY = 27
MOST_FRAMES = 240
FASTEST = 3  # times real time: beyond it a replay is cut instead, or it could not be followed
HELD_FRAMES = 15  # at the end, so that it is seen before the video loops


@dataclass(frozen=True)
class Video:
    """An episode as an MP4."""

    name: str
    """`win` or `loss`."""
    caption: str
    mp4: bytes


def film(agent: Agent, episode: Played) -> Video:
    actions, trial = iter(episode.actions), without_pixels(agent.trial)
    replay = play_episode(trial.task, lambda _: next(actions)[None], episode.seed, trial.env)
    ticks = ticks_to_show(len(replay.moments))
    frames = replay.frames(size=SIZE, ticks=slice(ticks.start, None, ticks.step))
    caption = (
        f"Episode {episode.number} of the evaluation: {replay.steps:,} steps, "
        f"return {replay.reward:,.2f}.{_describe_cut(ticks)}"
    )
    mp4 = encode_video(_with_held_end(frames), quality=QUALITY)
    return Video("win" if episode.won else "loss", caption, mp4)


def ticks_to_show(count: int) -> range:
    """Evenly spaced, and always with the last, which decides the episode."""
    speed = min(math.ceil(count / MOST_FRAMES), FASTEST)
    return range(count - 1, -1, -speed)[:MOST_FRAMES][::-1]


def _describe_cut(ticks: range) -> str:
    pace = f"{ticks.step} times the game's speed"
    if ticks.start >= ticks.step:
        return f" Its last {len(ticks) * ticks.step / TICKS_PER_SECOND:.0f} seconds, at {pace}."
    return f" At {pace}." if ticks.step > 1 else ""


def _with_held_end(frames: Iterable[Frame]) -> Iterator[Frame]:
    for frame in frames:
        yield frame
    yield from repeat(frame, HELD_FRAMES)
