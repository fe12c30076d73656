"""`oresund watch`"""

from pathlib import Path
from typing import Annotated

import typer

from oresund.cli.output import describe_outcome, say, warn
from oresund.cli.parsing import BaselineOption, CameraOption, EnvOption, RunPresetOption, SizeOption
from oresund.cli.settings import gather_settings


def watch(
    run_or_task: Annotated[
        str, typer.Argument(metavar="RUN|TASK", help="A run's folder, a task or a mission file.")
    ],
    out: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="A new .mp4 or .gif file, in place of a window."),
    ] = None,
    camera: CameraOption = "follow",
    size: SizeOption = "640x360",
    policy: BaselineOption = None,
    preset: RunPresetOption = None,
    env: EnvOption = None,
    seed: Annotated[int, typer.Option(metavar="N", help="Selects the episode.")] = 0,
) -> None:
    """Show an episode of a run, or of a task's scripted baseline."""
    from oresund.envs.pixels import frame_size, known_camera
    from oresund.envs.window import NoDisplayError, Window
    from oresund.experiments.replay import encode_video
    from oresund.experiments.watching import replay_of, unused_video_name, video_kind

    kind = "mp4" if out is None else video_kind(out)
    camera, shape = known_camera(camera), frame_size("--size", size)
    options = gather_settings(None, env or [])
    replay = replay_of(run_or_task, policy=policy, preset=preset, env=options, seed=seed)
    frames = replay.frames(camera, shape)
    if out is None:
        try:
            Window(f"Oresund: {replay.task.name}").show_all(frames)
        except NoDisplayError as error:
            out = unused_video_name(Path(run_or_task).resolve().stem)
            warn(f"Writing a video instead of opening a window, as {error}")
    if out is not None:
        video = encode_video(frames, kind)
        with out.open("xb") as file:
            file.write(video)
        warn(f"Wrote {out}")
    say(describe_outcome(replay.success, replay.reward, replay.ticks))
