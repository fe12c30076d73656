"""How fast frames are made: as observations, and as video.

    python benchmarks/pixels.py [TASK...] [--threads N]

Rates are given for a second of the clock, and for a second of one core, which other work on the
machine disturbs less.
"""

import argparse
import time
from collections.abc import Callable

import oresund
from oresund.experiments.replay import encode_video, play_episode
from oresund.tasks import FAMILIES, find_task

WORLDS, STEPS, WARM_UP_STEPS = 256, 30, 10
VIDEO_TICKS = 80


def rates(work: Callable[[], object], frames: int) -> str:
    wall, cpu = time.perf_counter(), time.process_time()
    work()
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    return f"{frames / wall:9,.0f} frames/s {frames / cpu:9,.0f} frames/CPU-s"


def observations(task: str, threads: int | None) -> str:
    """Whole steps with random actions, so the simulation is counted too."""
    envs = oresund.make_vec(task, WORLDS, threads=threads, pixels=(64, 64))
    envs.reset(seed=0)
    envs.action_space.seed(0)
    actions = [envs.action_space.sample() for _ in range(WARM_UP_STEPS + STEPS)]

    def play(batches: list[object]) -> None:
        for batch in batches:
            envs.step(batch)

    play(actions[:WARM_UP_STEPS])
    return rates(lambda: play(actions[WARM_UP_STEPS:]), WORLDS * STEPS)


def video(task: str) -> str:
    """Drawing, captions and H.264 together. Real time is 20 frames a second."""
    replay = play_episode(find_task(task))
    ticks = min(VIDEO_TICKS, len(replay.moments))
    return rates(lambda: encode_video(replay.frames(ticks=slice(ticks))), ticks)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", nargs="*", default=list(FAMILIES))
    parser.add_argument("--threads", type=int)
    arguments = parser.parse_args()
    for task in arguments.tasks:
        print(f"{task:12} 64x64 observations {observations(task, arguments.threads)}", flush=True)
        print(f"{task:12} 640x360 video      {video(task)}", flush=True)


if __name__ == "__main__":
    main()
