"""A validated training configuration with defaults filled in. Making one writes no file."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from hashlib import file_digest, sha256
from typing import Any, Self

from oresund.errors import OresundError
from oresund.experiments.curriculum import Curriculum
from oresund.experiments.env_options import EnvOptions, merge_options
from oresund.experiments.evaluation import DEFAULT_PRESET, EvalSpec
from oresund.experiments.runs.run import StoredRun
from oresund.experiments.scoring import DEFAULT_EPISODES, first_training_world
from oresund.learn import LEARNERS, make_settings
from oresund.learn.cloning.settings import CLONING, CloningSettings, cloning_defaults
from oresund.learn.settings import Settings, Whole, merged_tables
from oresund.tasks import Task, find_task
from oresund.tasks.task import pixel_training
from oresund.validation import require_known, validate

CURRICULUM, EVAL_EVERY = "curriculum", "eval_every"  # settings of a run, whatever its learner


@dataclass(frozen=True)
class RunConfig:
    """Everything that determines a run's weights and its score."""

    task: Task
    env: dict[str, Any]
    learner: str
    settings: Settings
    seed: int
    episodes: int = DEFAULT_EPISODES
    """The number of evaluation episodes."""
    curriculum: Curriculum | None = None
    eval_every: int | None = None
    """Steps between evaluations during training. 0 is never, and None as often as is cheap."""
    origin: dict[str, Any] | None = None
    """The run whose weights it starts from. See `WarmStart.origin`."""
    recording_digests: tuple[str, ...] = ()
    """Of the contents of each recording that it learns from."""

    def __post_init__(self) -> None:
        first_training_world(self.seed, self.settings.num_envs)  # validates the seed

    @classmethod
    def of(
        cls,
        task: str | os.PathLike[str] | Task,
        *layers: Mapping[str, Any],
        learner: str | None = None,
        preset: str = DEFAULT_PRESET,
        seed: int = 0,
        env: EnvOptions | None = None,
    ) -> Self:
        """The task's default learner and settings, overridden by each of the `layers` in turn."""
        chosen = task if isinstance(task, Task) else find_task(task, preset)
        name, options = chosen.learner if learner is None else learner, merge_options(env)
        own = pixel_training(chosen) if options.get("pixels") else chosen.training
        given = merged_tables(*layers)
        plan = _curriculum(given.pop(CURRICULUM, None))
        every = validate(EVAL_EVERY, given.pop(EVAL_EVERY, None), Whole | None)
        _require_fitting(name, given, plan)
        defaults = cloning_defaults(own) if name == CLONING else own.get(name, {})
        settings = make_settings(name, defaults, given)
        digests: tuple[str, ...] = ()
        if isinstance(settings, CloningSettings):
            settings = settings.with_absolute_paths()  # it may be resumed from another folder
            digests = tuple(map(_recording_digest, settings.folders))
        return cls(
            chosen,
            options,
            name,
            settings,
            seed,
            curriculum=plan,
            eval_every=every,
            recording_digests=digests,
        )

    @classmethod
    def of_run(cls, run: StoredRun) -> Self:
        """The configuration that the run started with, whatever the task's defaults are now."""
        record = run.record
        return cls(
            settings=run.settings(),
            env=merge_options(record.env),
            task=run.task(),
            learner=record.learner,
            seed=record.seed,
            episodes=record.evaluation_episodes,
            curriculum=_curriculum(record.curriculum),
            eval_every=record.eval_every,
            origin=record.origin,
            recording_digests=record.recording_digests,
        )

    def require_same_recordings(self) -> None:
        """A sweep's trial may start long after it was named by its recordings' contents."""
        folders = self.settings.folders if isinstance(self.settings, CloningSettings) else ()
        for folder, digest in zip(folders, self.recording_digests, strict=True):
            if _recording_digest(folder) != digest:
                raise OresundError(
                    f"the recording {folder} has changed since the sweep began. Put the original "
                    "back, or run the sweep again to learn from the new one."
                )

    @property
    def eval_spec(self) -> EvalSpec:
        return EvalSpec(self.task, self.env, self.episodes)


def _require_fitting(learner: str, given: Mapping[str, Any], plan: Curriculum | None) -> None:
    """Explain what was asked of the wrong learner, or in the wrong place."""
    require_known("learner", [learner], LEARNERS)
    if "init" in given:
        raise OresundError("init is not a setting. To start from a run, use --init DIR or init=.")
    if "demonstrations" in given and learner != CLONING:
        raise OresundError(
            f"{learner} does not learn from demonstrations. For that, use --learner {CLONING}."
        )
    if plan and learner == CLONING:
        raise OresundError(
            f"{CLONING} learns only from its recording, which a curriculum cannot change. Leave "
            "the curriculum out, or give it to a run that starts from the clone with --init."
        )


def _recording_digest(folder: str) -> str:
    """The SHA-256 of the contents of its files, wherever they are."""
    from oresund.dataset import DATA_FOLDER, Dataset  # slow to import

    total = sha256()
    for path in sorted((Dataset(folder).folder / DATA_FOLDER).rglob("*")):
        if path.is_file():
            with path.open("rb") as file:
                total.update(file_digest(file, "sha256").digest())
    return total.hexdigest()


def _curriculum(given: object) -> Curriculum | None:
    table = validate(CURRICULUM, given, Mapping[str, Any] | None)
    if table is None:
        return None
    try:
        return Curriculum.from_mapping(table)
    except OresundError as error:
        raise OresundError(f"in the curriculum, {error}") from None


def with_steps(settings: Mapping[str, Any] | None, steps: int | None) -> dict[str, Any]:
    """A user's changes to the settings. `steps` overrides them."""
    changes = validate("settings", settings, Mapping[str, Any] | None) or {}
    return {**changes} if steps is None else {**changes, "steps": steps}
