"""Training a learner on a task, into a run folder."""

from __future__ import annotations

import os
import signal
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from oresund.experiments import folders
from oresund.experiments.env_options import EnvOptions, merge_options
from oresund.experiments.evaluation import DEFAULT_PRESET, Trial, evaluate_policy
from oresund.experiments.progress import Progress, ProgressMeter
from oresund.experiments.report import try_to_report
from oresund.experiments.run import Record, Run, is_run
from oresund.experiments.seeds import first_training_world
from oresund.experiments.stopping import Interrupted, StopRequest
from oresund.experiments.tensorboard import require_tensorboard
from oresund.experiments.writer import RunWriter, new_record
from oresund.learn import LEARNERS, Learner, make_settings
from oresund.tasks import find_task
from oresund.tasks.pixels import pixel_training

if TYPE_CHECKING:
    from torch import nn

CHECKPOINT_SECONDS = 30.0

Watcher = Callable[[Progress], object]


def train(
    task: str | os.PathLike[str],
    *,
    learner: str | None = None,
    preset: str = DEFAULT_PRESET,
    seed: int = 0,
    steps: int | None = None,
    out: str | os.PathLike[str] | None = None,
    settings: Mapping[str, Any] | None = None,
    env: EnvOptions | None = None,
    network: nn.Module | None = None,
    on_progress: Watcher = lambda _progress: None,
    report: bool = True,
    tensorboard: bool = False,
) -> Run:
    """Train, evaluate, and store both in a new run folder.

    Args:
        task: A task's name, such as `"pacman:map2"`, or a mission file.
        learner: Unless given, the task's own.
        preset: The task's observation, actions, reward and learner settings.
        seed: The same seed and settings give the same run.
        steps: Steps to train for, over all envs. It overrides `settings`.
        out: A new or empty folder. Unless given, a fresh one under `runs/`.
        settings: Changes to the learner's settings for this task.
        env: Options of `make_vec`, such as `{"ticks_per_step": 2}`. The run records them.
        network: Your own module from observations to features, in place of the built-in trunk.
        on_progress: Called before the first iteration and after each.
        report: Write `report.html` at the end. If that fails, there is only a warning.
        tensorboard: Also log to the run's `tensorboard` folder. It needs the extra of that name.

    Raises:
        OresundError: The input is bad. Nothing has been created.
        Interrupted: Ctrl-C or SIGTERM stopped the run, and it has been saved.
    """
    chosen = find_task(task, preset)
    name = chosen.learner if learner is None else learner
    length = {} if steps is None else {"steps": steps}
    options = merge_options(env)
    own = pixel_training(chosen) if options.get("pixels") else chosen.training
    resolved = make_settings(name, own.get(name, {}), settings or {}, length)
    first_world = first_training_world(seed, resolved.num_envs)
    if out is not None:
        folders.require_free(Path(out))
    if tensorboard:
        require_tensorboard()

    from oresund.envs import make_vec  # slow to import, so it waits until the input is checked

    with closing(make_vec(chosen, resolved.num_envs, **options)) as envs:
        agent = LEARNERS[name].learner(envs, resolved, first_world, network)
        record = new_record(chosen, options, name, resolved, seed)
        folder = folders.claim_fresh(_label(record)) if out is None else folders.claim(Path(out))
        with _stoppable(folder) as stop:
            with closing(RunWriter(folder, chosen, agent, tensorboard)) as writer:
                with stop.deferred():
                    writer.start(record)
                    _learn(agent, resolved.steps, writer, stop, on_progress)
                writer.finish(evaluate_policy(Trial(chosen, record.env), agent.policy(), name))
            if report:
                try_to_report(Run(folder), network)
    return Run(folder)


def _label(record: Record) -> str:
    task = Path(record.task).stem if record.from_mission else record.task
    preset = "" if record.preset == DEFAULT_PRESET else record.preset
    return f"{task} {preset} {record.learner}"


@contextmanager
def _stoppable(folder: Path) -> Iterator[StopRequest]:
    """Turn a stop signal into `Interrupted`, once the folder has become a run."""
    stop = StopRequest()
    try:
        with stop.listening():
            yield stop
    except KeyboardInterrupt:
        if not is_run(folder):
            raise
        raise Interrupted(Run(folder), stop.signal_number or signal.SIGINT) from None


def _learn(
    learner: Learner, steps: int, writer: RunWriter, stop: StopRequest, watcher: Watcher
) -> None:
    meter = ProgressMeter(writer.folder, steps)
    watcher(meter.latest)
    last_saved = 0.0
    while not (meter.latest.finished or stop.pending):
        if meter.latest.seconds - last_saved >= CHECKPOINT_SECONDS:
            last_saved = meter.latest.seconds
            writer.checkpoint(last_saved)
        report = learner.advance()
        meter.update(report)
        writer.log(report, meter.latest.seconds)
        watcher(meter.latest)
    writer.checkpoint(meter.latest.seconds)
