"""Running a custom task's NumPy functions around each compiled step, and the views they take."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from oresund.errors import OresundError, unknown_name
from oresund.kernels.compiling import Kernel
from oresund.sim.observations.vector import observe_mission
from oresund.sim.simulation import Simulation
from oresund.tasks.custom.source import Source
from oresund.tasks.task import Task
from oresund.tasks.team import Team, active_agents, mission_parts

Column = NDArray[np.float32]
OFFSETS = ("dx", "dy", "dz", "distance")
FUNCTIONS = {  # and their arguments
    **dict.fromkeys(("observe", "won", "lost", "scripted"), ("now",)),
    "reward": ("before", "now"),
}


class Nearest(NamedTuple):
    """Where an entity is from the agent, in blocks. All are 0 in a world that has none in range."""

    dx: Column
    dy: Column
    dz: Column
    distance: Column
    found: NDArray[np.bool_]


class ObservationIndex:
    """The column of each name in the observation."""

    def __init__(self, names: Sequence[str]) -> None:
        self.columns = {name: column for column, name in enumerate(names)}

    def column_of(self, name: str) -> int:
        if name not in self.columns:
            raise OresundError(
                f"{unknown_name('observation', name, self.columns)} The mission's "
                "ObservationFrom... handlers decide which there are."
            )
        return self.columns[name]

    @cached_property
    def entities(self) -> dict[str, NDArray[np.intp]]:
        """For each entity kind, a row per listed entity: the columns of its flag and `OFFSETS`."""
        listed = [
            name.removesuffix("present") for name in self.columns if name.endswith(".present")
        ]
        fields = [
            name.rpartition(".")[2] for name in self.columns if name.startswith(tuple(listed))
        ]
        return {
            kind: np.array([[self.columns[each + f] for f in (kind, *OFFSETS)] for each in listed])
            for kind in dict.fromkeys(fields)
            if kind not in ("present", "amount", *OFFSETS)
        }


class View:
    """The `now` or `before` of a task's functions. Every array has a row for each world.

    Attributes:
        numbers: The mission's whole observation. `view["Life"]` is one column of it.
        steps: The steps taken so far in this episode.
        reward: The reward of the mission's own handlers for the last step.
        action: The last action, as (worlds, numbers in an action). Zeros outside a step.
        parameters: The task's `PARAMETERS`, with any changes.
        role: Whose view it is: 0 for the mission's first agent, 1 for the next, and so on.
    """

    def __init__(
        self,
        index: ObservationIndex,
        numbers: NDArray[np.float32],
        steps: NDArray[Any],
        parameters: Mapping[str, float],
        action: NDArray[np.float32],
        role: int,
    ) -> None:
        self.numbers = numbers.view()
        self.numbers.flags.writeable = False  # `now.x -= 1` would change what others see
        self.steps, self.parameters, self.role = steps, parameters, role
        self.action, self.reward = action, np.zeros(len(numbers))
        self._index = index
        self._nearest: dict[str, Nearest] = {}

    def __len__(self) -> int:
        return len(self.numbers)

    def __getitem__(self, name: str) -> Column:
        return self.numbers[:, self._index.column_of(name)]

    x = property(lambda self: self["XPos"])
    y = property(lambda self: self["YPos"])
    z = property(lambda self: self["ZPos"])

    def nearest(self, kind: str) -> Nearest:
        """The nearest mob or dropped item of a kind, such as `"Zombie"` or `"diamond"`."""
        if kind not in self._nearest:
            self._nearest[kind] = self._find(kind)
        return self._nearest[kind]

    def _find(self, kind: str) -> Nearest:
        if kind not in self._index.entities:
            raise OresundError(
                f"{unknown_name('kind of entity', kind, self._index.entities)} The mission must "
                "draw one, and have ObservationFromNearbyEntities."
            )
        columns, worlds = self._index.entities[kind], np.arange(len(self))
        is_kind = self.numbers[:, columns[:, 0]] > 0
        best = np.where(is_kind, self.numbers[:, columns[:, -1]], np.inf).argmin(axis=1)
        found = is_kind[worlds, best]
        offsets = self.numbers[worlds, columns[best, 1:].T] * found
        offsets.flags.writeable = False
        dx, dy, dz, distance = offsets
        return Nearest(dx, dy, dz, distance, found)


def plain_functions(source: Source) -> set[str]:
    """The names in `FUNCTIONS` that the file defines without `@kernel`."""
    return {name for name in FUNCTIONS if not isinstance(source.get(name), Kernel | None)}


class NumpyTaskWrapper:
    """Wraps a `Simulation`'s `restart` and `step` with a task's NumPy functions.

    Each function is called once for each agent, with that agent's view. The wrapper keeps no
    state that the worlds lack, so a snapshot of the worlds restores it too.
    """

    def __init__(self, task: Task, simulation: Simulation) -> None:
        assert task.source is not None
        self._task, self._source, self._simulation = task, task.source, simulation
        self._team = Team(simulation) if task.spec.others else None
        self._plain = plain_functions(task.source)
        self._names, self._parts = task.compiled.observation_spec.names, mission_parts(task)
        self._indices = [ObservationIndex(self._names[part]) for part in self._parts]
        self._action_sizes = [each.size for each in (task.spec.actions, *task.spec.others)]
        self._action_spans = list(pairwise((0, *accumulate(self._action_sizes))))
        self._latest: list[View] | None = None

    def restart(self, chosen: NDArray[np.bool_]) -> NDArray[np.float32]:
        seen = self._simulation.restart(chosen)
        self._latest = self._current_views(seen)
        return self._observe(seen, self._latest)

    def step(self, actions: NDArray[np.float32]) -> tuple[NDArray[np.float32], NDArray[Any]]:
        before = self._latest or self._current_views()
        for view in before:  # as it would be if it had been rebuilt from a snapshot
            view.action, view.reward = np.zeros(view.action.shape, np.float32), np.zeros(len(view))
        stepping = active_agents(self._simulation) if self._team else ~self._simulation.over
        seen, outcomes = (self._team or self._simulation).step(actions)
        now = self._latest = self._current_views(seen)
        observations = self._observe(seen, now)
        for view, (start, end) in zip(now, self._action_spans, strict=True):
            view.action = actions[:, start:end]
            view.reward = outcomes["reward"][view.role :: len(now)].copy()
        self._end_episodes(now, stepping, outcomes)
        if "reward" in self._plain:
            rewards = np.where(stepping, self._column("reward", before, now), 0)
            outcomes["reward"] = self._finite("reward", rewards)
        return observations, outcomes

    def clear_cache(self) -> None:
        """Drop the cached views. Call after restoring the worlds."""
        self._latest = None

    def scripted(self) -> NDArray[Any]:
        """The baseline's actions, with a row for each world."""
        columns = []
        for view in self._current_views():
            actions = self._call("scripted", view)
            if actions.size != view.action.size:
                raise self._shape_error("scripted", "an action", actions)
            columns.append(actions.reshape(view.action.shape))
        return np.hstack(columns)

    def _current_views(self, seen: NDArray[np.float32] | None = None) -> list[View]:
        """Views of the current state. They reuse `seen`, unless that is delayed or custom."""
        spec = self._task.spec
        if seen is None or spec.observation_lag or spec.observe is not observe_mission:
            seen = self._simulation.query(observe_mission, len(self._names))
        return self._views(seen)

    def _views(self, numbers: NDArray[np.float32]) -> list[View]:
        steps, parameters = self._simulation.episodes.heads["steps"], self._task.parameters
        views = []
        for role, part in enumerate(self._parts):
            index, own = self._indices[role], numbers[:, part]
            action = np.zeros((len(numbers), self._action_sizes[role]), np.float32)
            views.append(View(index, own, steps.copy(), parameters, action, role))
        return views

    def _observe(self, seen: NDArray[np.float32], now: list[View]) -> NDArray[np.float32]:
        """A row for each world, which with several agents has a row for each of them."""
        if "observe" not in self._plain:
            return seen.copy()  # the caller may change it, and `now` may be a view of it
        views = self._views(seen) if self._task.spec.observation_lag else now
        each = [self._observation_of(view) for view in views]
        if not self._team:
            return each[0]
        if len(shapes := dict.fromkeys(own.shape[1:] for own in each)) > 1:
            raise self._source.error(
                "observe must give every agent the same shape, but gave "
                f"{' and '.join(map(str, shapes))}. Pad the smaller with zeros."
            )
        return np.stack(each, axis=1)

    def _observation_of(self, view: View) -> NDArray[np.float32]:
        observations = self._call("observe", view)
        if observations.ndim < 2 or len(observations) != len(view) or not observations.size:
            raise self._shape_error("observe", "a row, as np.column_stack gives,", observations)
        return self._finite("observe", observations.astype(np.float32, order="C"))

    def _end_episodes(
        self, now: list[View], stepping: NDArray[np.bool_], outcomes: NDArray[Any]
    ) -> None:
        if not self._plain & {"won", "lost"}:
            return
        won, lost = (
            self._column(name, now).astype(bool) & stepping if name in self._plain else None
            for name in ("won", "lost")
        )
        if won is not None:
            np.copyto(outcomes["success"], won, where=stepping)
            outcomes["terminated"] |= won
        if lost is not None:
            outcomes["success"] &= ~lost
            outcomes["terminated"] |= lost
        outcomes["truncated"] &= ~outcomes["terminated"]
        if self._team:
            self._team.apply_endings(outcomes)
        else:
            self._simulation.over |= outcomes["terminated"]

    def _column(self, name: str, *arguments: list[View]) -> NDArray[Any]:
        """The function's number for each agent of each world."""
        if not self._team:
            return self._numbers(name, *[views[0] for views in arguments])
        column = np.empty((self._simulation.count, len(self._parts)))
        for role, views in enumerate(zip(*arguments, strict=True)):
            column[:, role] = self._numbers(name, *views)
        return column.ravel()

    def _numbers(self, name: str, *views: View) -> NDArray[Any]:
        values = self._call(name, *views)
        if values.shape not in ((), (self._simulation.count,)):
            raise self._shape_error(name, "one number", values)
        return values

    def _call(self, name: str, *views: View) -> NDArray[Any]:
        with self._source.reporting_errors():
            answer = self._source.get(name)(*views)
            values = np.asarray(answer)
        if values.dtype.kind not in "biuf":
            raise self._source.error(f"{name} must return numbers, not {type(answer).__name__}.")
        return values

    def _finite(self, name: str, values: NDArray[Any]) -> NDArray[Any]:
        if not np.isfinite(values).all():
            raise self._source.error(f"{name} gave NaN or infinity. Does it divide by 0?")
        return values

    def _shape_error(self, name: str, wanted: str, values: NDArray[Any]) -> Exception:
        return self._source.error(
            f"{name} must return {wanted} for each of the {self._simulation.count:,} worlds, "
            f"but gave the shape {values.shape}."
        )
