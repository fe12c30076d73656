"""Envs by name."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from gymnasium.envs.registration import EnvSpec
from gymnasium.vector import AutoresetMode

from oresund.envs.pixels import SIGHT_OPTIONS, read_sight
from oresund.envs.single import Env
from oresund.envs.spaces import LARGEST_SEED, real_number, whole_number
from oresund.envs.vector import VectorEnv
from oresund.errors import OresundError, unknown_name
from oresund.game.state import EASY, HARD, NORMAL
from oresund.kernels.threads import available_cores
from oresund.mission import Mission
from oresund.sim.actions import Choices
from oresund.sim.export import as_mission
from oresund.sim.simulation import NO_STEP_LIMIT, Simulation
from oresund.tasks import Task, find_task

MOST_ENVS = 2**20
MOST_THREADS = 1024
MOST_TICKS_PER_STEP = 1200
MOST_LAG = 200  # ticks
LARGEST_PARAMETER = 10**9
DIFFICULTIES = {"easy": EASY, "normal": NORMAL, "hard": HARD}
RANGES = {
    "ticks_per_step": (1, MOST_TICKS_PER_STEP),
    "max_steps": (1, NO_STEP_LIMIT),
    **dict.fromkeys(("lag", "lag_jitter", "observation_lag"), (0, MOST_LAG)),
}
OPTIONS = ("preset", "commands", "difficulty", "parameters", *RANGES, *SIGHT_OPTIONS)
VECTOR_OPTIONS = (*OPTIONS, "num_envs", "threads", "autoreset_mode")

TaskName = str | PathLike[str] | Task


class MissionNote(UserWarning):
    """Something about how a mission runs here that its author should know."""


def make(task: TaskName, **options: Any) -> Env:
    """One env for a task (`"pacman"`, `"pacman:map2"`) or a mission file.

    Options:
        preset: `"default"`, or `"original"` for the published observation, actions and reward.
        commands: for a mission file, the command that each action sends, such as `"movenorth 1"`.
        difficulty: `"easy"`, `"normal"` or `"hard"`.
        parameters: new values for the numbers that the task lets you change, by name.
        ticks_per_step: game ticks between actions.
        max_steps: a limit on an episode, besides the mission's own.
        lag: ticks by which every command is late.
        lag_jitter: up to this many more, drawn anew for each step.
        observation_lag: ticks by which observations are out of date.
        pixels: observe frames of this (width, height); or, if True, of the mission's own size.
        depth: add depth to those frames, as a fourth channel.
        render_mode: `"rgb_array"` or `"human"`.
        camera: what that shows: `"follow"`, `"first"` or `"map"`.
    """
    chosen = _configured(task, options, OPTIONS)
    env = Env(chosen, read_sight(chosen, options, 1))
    env.spec = EnvSpec("oresund/Task-v0", "oresund:make", kwargs={"task": task, **options})
    return env


def make_vec(
    task: TaskName,
    num_envs: int = 1,
    *,
    threads: int | None = None,
    autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
    **options: Any,
) -> VectorEnv:
    """A batch of envs, stepped on every core unless `threads` says otherwise. See `make`."""
    modes = [mode.value for mode in AutoresetMode]
    if getattr(autoreset_mode, "value", autoreset_mode) not in modes:
        raise OresundError(unknown_name("autoreset mode", autoreset_mode, modes))
    count = whole_number("num_envs", num_envs, 1, MOST_ENVS)
    cores = whole_number(
        "threads", available_cores() if threads is None else threads, 1, MOST_THREADS
    )
    chosen = _configured(task, options, VECTOR_OPTIONS)
    sight = read_sight(chosen, options, count)
    return VectorEnv(chosen, count, cores, AutoresetMode(autoreset_mode), sight)


def make_registered(family: str, variant: object = None, **options: Any) -> Env:
    """What `gymnasium.make("oresund/Pacman-v0", variant="map2")` calls."""
    return make(_named(family, variant), **options)


def make_vec_registered(family: str, variant: object = None, **options: Any) -> VectorEnv:
    """What `gymnasium.make_vec` calls."""
    return make_vec(_named(family, variant), **options)


def _named(family: str, variant: object) -> str:
    return family if variant is None else f"{family}:{variant}"


def export_episode(task: TaskName, seed: int = 0, preset: str = "default") -> Mission:
    """The mission that starts as the episode with this seed does."""
    task = task if isinstance(task, Task) else find_task(task, preset)
    if task.beyond_xml:
        note = f"{task.name}: Mission XML cannot say everything: {task.beyond_xml}."
        warnings.warn(note, MissionNote, stacklevel=2)
    return as_mission(task.setting, task.script, whole_number("seed", seed, 0, LARGEST_SEED))


def check_mission(path: str | PathLike[str]) -> list[str]:
    """Notes on a mission that runs here. For one that does not, an error says why."""
    task = find_task(Path(path))
    Simulation(task.setting, task.script, 1)  # whatever would stop an env must stop this too
    return list(task.setting.notes)


def _configured(name: TaskName, options: dict[str, Any], valid: Sequence[str]) -> Task:
    for option in options.keys() - set(OPTIONS):
        raise OresundError(unknown_name("option", option, valid))
    task = name if isinstance(name, Task) else find_task(name, options.get("preset", "default"))
    if options.get("preset", task.preset) != task.preset:
        raise OresundError(f"this Task has the preset {task.preset!r}: give its name instead.")
    changes: dict[str, Any] = {}
    for option, limits in RANGES.items():
        if options.get(option) is not None:
            changes[option] = whole_number(option, options[option], *limits)
    if (difficulty := options.get("difficulty")) is not None:
        if str(difficulty) not in DIFFICULTIES:
            raise OresundError(unknown_name("difficulty", difficulty, DIFFICULTIES))
        changes["difficulty"] = DIFFICULTIES[difficulty]
    if options.get("commands") is not None:
        changes["actions"] = _menu(task, options["commands"])
    for note in task.setting.notes:
        warnings.warn(f"{task.name}: {note}", MissionNote, stacklevel=3)
    return _with_parameters(
        replace(task, script=replace(task.script, **changes)), options.get("parameters")
    )


def _with_parameters(task: Task, given: Any) -> Task:
    if given is None:
        return task
    if not isinstance(given, Mapping):
        raise OresundError('parameters must map names to numbers, as in {"wait_factor": 0.75}.')
    values = dict(task.parameters)
    for name, value in given.items():
        if name not in values:
            hint = "" if values else " It has none."
            raise OresundError(unknown_name(f"parameter of {task.name}", name, values) + hint)
        check = whole_number if isinstance(values[name], int) else real_number
        values[name] = check(name, value, -LARGEST_PARAMETER, LARGEST_PARAMETER)
    settings = {name: values.get(name, value) for name, value in task.script.settings.items()}
    return replace(task, parameters=values, script=replace(task.script, settings=settings))


def _menu(task: Task, commands: Any) -> Choices:
    if task.mission_file is None:
        raise OresundError(f"{task.name} has its own actions: commands is for mission files.")
    if not isinstance(commands, list | tuple) or {type(each) for each in commands} != {str}:
        raise OresundError('commands must be a list of strings, such as ["move 1", "turn 1"].')
    return Choices((tuple(commands),))
