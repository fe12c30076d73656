"""Showing an episode of a run or a baseline: in a window, or in a video file."""

import os
from itertools import count
from pathlib import Path

from oresund.errors import OresundError
from oresund.experiments.env_options import EnvOptions, merge_options
from oresund.experiments.evaluation import DEFAULT_PRESET, RANDOM, task_of_run
from oresund.experiments.replay import FORMATS, Replay, play_episode
from oresund.experiments.runs.folders import slug
from oresund.experiments.runs.run import StoredRun, is_run
from oresund.experiments.scoring import first_evaluation_world
from oresund.tasks import FAMILIES, find_task


def replay_of(
    run_or_task: str | os.PathLike[str],
    *,
    policy: str | None = None,
    preset: str | None = None,
    env: EnvOptions | None = None,
    seed: int = 0,
) -> Replay:
    """The first episode that `evaluate` would score with the same arguments.

    Unless `policy` names a baseline, a run plays its own policy and a task its scripted one.
    A mission file has none, so it is played at random.
    """
    world = first_evaluation_world(seed, 1)
    if is_run(run_or_task):
        run = StoredRun(run_or_task)
        options = merge_options(run.record.env, env)
        return play_episode(task_of_run(run, preset), policy or run.policy(), world, options)
    if os.path.isdir(run_or_task) and os.fspath(run_or_task).partition(":")[0] not in FAMILIES:
        StoredRun(run_or_task)  # raises an error that says why it is not a run
    task = find_task(run_or_task, preset or DEFAULT_PRESET)
    return play_episode(task, policy or next(iter(task.baselines), RANDOM), world, env)


def video_kind(path: Path) -> str:
    """The format that a new file's name asks for."""
    kind = path.suffix.lower().removeprefix(".")
    if kind not in FORMATS:
        raise OresundError(f"{path} must end in .mp4 or .gif.")
    if os.path.lexists(path):
        raise OresundError(f"{path} already exists. Remove it, or choose another name.")
    if not path.parent.is_dir():
        raise OresundError(f"there is no folder {path.parent}. Make it first.")
    return kind


def unused_video_name(label: str) -> Path:
    """`label.mp4` in the working folder, or else `label-2.mp4` and so on."""
    stem = slug(label) or "episode"
    names = (Path(f"{stem}-{number}.mp4" if number > 1 else f"{stem}.mp4") for number in count(1))
    return next(name for name in names if not os.path.lexists(name))
