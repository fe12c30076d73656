"""The base class of the single, vector and parallel envs."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from gymnasium.error import ResetNeeded
from gymnasium.spaces import Box, Space
from numpy.typing import NDArray

from oresund.envs.pixels import RENDER_MODES, RenderOptions
from oresund.envs.spaces import LARGEST_SEED
from oresund.errors import OresundError, unknown_name
from oresund.game.world.light import TICKS_PER_SECOND
from oresund.kernels.compiling import Kernel
from oresund.kernels.locks import exclusive
from oresund.memory import Need, require_memory
from oresund.sim.capacity import memory_of
from oresund.sim.commands.actions import DiscreteActions
from oresund.sim.simulation import SMALLER_OBSERVATIONS, Simulation, Snapshot
from oresund.tasks import Task
from oresund.tasks.custom.numpy_task import NumpyTaskWrapper, plain_functions
from oresund.tasks.team import Team, observation_parts

if TYPE_CHECKING:
    from threading import RLock

    from oresund.envs.rendering import PixelObserver, Screen

BOUND_COPIES = 2  # copies of each bound that exist while Gymnasium batches a space


class EnvBase:
    """A task's simulation, with observations in the task's shape.

    Observations and outcomes have a row for each agent of each world, a world's side by side.

    It is thread-safe: each method of an env holds the simulation's lock throughout.
    """

    def __init__(self, task: Task, count: int, threads: int, rendering: RenderOptions) -> None:
        self.task = task
        self.simulation = Simulation(task.compiled, task.spec, count, threads)
        capacities = self.simulation.episodes.capacities
        require_memory(memory_of(count, capacities), _memory_of_spaces(task, count, rendering))
        in_numpy = plain_functions(task.source) if task.source else set()
        self._numpy_task = NumpyTaskWrapper(task, self.simulation) if in_numpy else None
        self._team = Team(self.simulation) if task.spec.others else None
        self._parts = observation_parts(task)
        self.agents_per_world = len(self._parts)
        self._shape = -1, *task.observation_space.low[self._parts[0]].shape
        self._started = False
        # For an agent with no goal, `is_success` is None, or in a batch masked out.
        self._has_goal = [task.has_goal(role) for role in range(self.agents_per_world)]
        seeds = np.random.default_rng().integers(LARGEST_SEED, size=count)  # until reset has any
        self.simulation.seed(np.arange(count), seeds)
        self.render_mode, self._pixels = rendering.render_mode, rendering.pixels
        self._observer: PixelObserver | None = None
        self._screen: Screen | None = None
        if rendering.pixels or rendering.render_mode:
            self._load_renderer(rendering, threads)

    @property
    def lock(self) -> "RLock":
        """The simulation's lock, so that a copy of the env has its own."""
        return self.simulation.lock

    def __getstate__(self) -> dict[str, Any]:
        """A copy, since another thread may add an attribute meanwhile."""
        return vars(self).copy()

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Another thread may have stepped the worlds while the rest was being copied."""
        vars(self).update(state)
        if self._started:
            self._sync_with_worlds()

    def _load_renderer(self, rendering: RenderOptions, threads: int) -> None:
        """Import the renderer, which envs without frames never load."""
        from oresund.envs.rendering import PixelObserver, Screen

        self._observer = (
            PixelObserver(rendering.pixels, self.simulation, threads) if rendering.pixels else None
        )
        self._screen = (
            Screen(self.task, self.simulation, rendering) if rendering.render_mode else None
        )

    def common_metadata(self, role: int = 0) -> dict[str, Any]:
        """The entries of `metadata` that every kind of env has, for one agent."""
        spec, names = self.task.spec, self.task.observation_names
        actions = (spec.actions, *spec.others)[role]
        return {
            "render_modes": list(RENDER_MODES),
            "render_fps": TICKS_PER_SECOND,
            "ticks_per_step": spec.ticks_per_step,
            "commands": actions.choices if isinstance(actions, DiscreteActions) else actions.verbs,
            "observation_names": names[self._parts[role]] if names and not self._pixels else (),
        }

    def new_observation_space(self, role: int = 0) -> Box:
        """An agent's space. It is a new one, since each has its own random generator."""
        if self._pixels:
            return self._pixels[role].space()
        whole, part = self.task.observation_space, self._parts[role]
        return Box(whole.low[part], whole.high[part], dtype=whole.low.dtype.type)

    def restart(
        self, chosen: NDArray[np.bool_], seeds: Mapping[int, int], seen: NDArray[Any] | None = None
    ) -> Any:
        """Begin new episodes in the chosen worlds, and observe all of them.

        `seen` is the latest observations, which saves rendering the other worlds again.
        """
        if not self._started and not chosen.all():
            self._require_reset()
        if seeds:
            self.simulation.seed(np.fromiter(seeds, np.intp), np.fromiter(seeds.values(), np.int64))
        self._started = True
        observations = (self._numpy_task or self.simulation).restart(chosen)
        if self._observer and seen is not None:
            rows = chosen.repeat(self.agents_per_world)
            return np.where(rows[:, None, None, None], self._observer.observe(chosen), seen)
        return self._observed(observations)

    def advance(self, actions: NDArray[np.float32]) -> tuple[Any, NDArray[Any]]:
        """One step, with a row of actions for each world: the observations and the outcomes."""
        self._require_reset()
        observations, outcomes = (self._numpy_task or self._team or self.simulation).step(actions)
        return self._observed(observations), outcomes

    def _observed(self, numbers: NDArray[np.float32]) -> Any:
        """The agents' observations, given each world's numbers."""
        return self._observer.observe() if self._observer else numbers.reshape(self._shape)

    @exclusive
    def render_frames(self) -> NDArray[np.uint8] | None:
        """What `render` gives, for every world."""
        if not self._screen:
            raise OresundError("to render, make the env with render_mode='rgb_array' or 'human'.")
        self._require_reset()
        return self._screen.frames() if self.render_mode == "rgb_array" else None

    @exclusive
    def close_window(self) -> None:
        """Close the window, if there is one."""
        if self._screen:
            self._screen.close()

    def any_over(self) -> bool:
        """Whether some world's last step ended its episode."""
        return bool(np.count_nonzero(self.simulation.over))

    def results(self, outcomes: NDArray[Any]) -> dict[str, NDArray[Any]]:
        """What `info` says at the end of an episode, for every row."""
        states = self.simulation.task_states
        return {
            "is_success": outcomes["success"],
            **{name: states[name].repeat(self.agents_per_world, 0) for name in self.task.metrics},
        }

    @exclusive
    def baseline_actions(self, name: str, space: Space[Any]) -> NDArray[Any]:
        """The actions of a baseline, in the form of `space`."""
        if name not in self.task.scripted:
            raise OresundError(
                unknown_name(f"baseline of {self.task.name}", name, self.task.scripted)
            )
        self._require_reset()
        baseline = self.task.scripted[name]
        if self._numpy_task and not isinstance(baseline, Kernel):
            actions = self._numpy_task.scripted()
        else:
            actions = self.simulation.query(baseline, self.task.spec.actions.size)
        return actions.astype(space.dtype).reshape(space.shape or ())

    @exclusive
    def snapshot(self) -> Snapshot:
        """An exact copy of every world, random state included."""
        self._require_reset()
        return self.simulation.snapshot()

    @exclusive
    def restore(self, snapshot: Snapshot) -> None:
        """Go back to a snapshot of this env, or of one made in the same way."""
        self.simulation.restore(snapshot)
        self._sync_with_worlds()
        self._started = True

    def _sync_with_worlds(self) -> None:
        """Update the state that is kept outside the worlds, after they have been restored."""
        if self._numpy_task:
            self._numpy_task.clear_cache()

    def _require_reset(self) -> None:
        if not self._started:
            raise ResetNeeded("call reset() first, for all the worlds.")


def _memory_of_spaces(task: Task, count: int, rendering: RenderOptions) -> Need:
    """A batch's `Box` keeps both bounds of every number, and whether each is finite."""
    spaces = [each.space() for each in rendering.pixels] or [task.observation_space]
    size, what = sum(each.low.size for each in spaces), f"the bounds of {count:,} observations"
    each = 2 * (BOUND_COPIES * spaces[0].low.itemsize + 1)
    remedy = "Lower num_envs or pixels." if rendering.pixels else SMALLER_OBSERVATIONS
    return Need(count * size * each, f"{what} of {size:,} numbers", remedy)
