"""Replays, bounded so that a long episode costs little more time or memory than a short one."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import repeat

from oresund.experiments.replay import Frame, Replay, encode_video, record
from oresund.experiments.report.agents import Agent, PlayedEpisode
from oresund.game.world.light import TICKS_PER_SECOND

SIZE = (480, 270)
QUALITY = 25
ENDINGS = {True: "win", False: "loss", None: "episode"}
MAX_FRAMES = {"win": 200, "episode": 200, "loss": 120}  # what matters in a loss is how it ends
MAX_SPEED = 3  # times the game's speed; a faster replay could not be followed, so it is cut instead
HELD_FRAMES = 15  # at the end, so that it is seen before the video loops


@dataclass(frozen=True)
class Video:
    """An episode as an MP4."""

    name: str
    """One of `ENDINGS`."""
    caption: str
    mp4: bytes


def make_video(agent: Agent, episode: PlayedEpisode) -> Video:
    name = ENDINGS[episode.won]
    max_ticks = MAX_FRAMES[name] * MAX_SPEED
    replay = last_ticks(agent, episode, max_ticks)
    ticks = len(replay.history)
    speed = math.ceil(ticks / MAX_FRAMES[name])
    frames = replay.frames(size=SIZE, ticks=slice((ticks - 1) % speed, None, speed))
    part = f"Its last {ticks / TICKS_PER_SECOND:.0f} s" if ticks == max_ticks else "All of it"
    pace = "the game's speed" if speed == 1 else f"{speed} times the game's speed"
    caption = (
        f"Episode {episode.number} of the evaluation: {replay.steps:,} steps, "
        f"return {replay.reward:,.2f}. {part}, at {pace}."
    )
    return Video(name, caption, encode_video(_with_held_end(frames), quality=QUALITY))


def last_ticks(agent: Agent, episode: PlayedEpisode, count: int) -> Replay:
    """The end of an episode. A copy of the world at each earlier tick could take gigabytes."""
    actions = iter(episode.actions)
    from_step = len(episode.actions) - count  # a step has a tick at least
    with agent.envs(1) as envs:
        return record(
            envs, lambda _: next(actions)[None], episode.seed, from_step=from_step, last=count
        )


def _with_held_end(frames: Iterable[Frame]) -> Iterator[Frame]:
    for frame in frames:
        yield frame
    yield from repeat(frame, HELD_FRAMES)
