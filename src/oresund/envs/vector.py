"""A batch of worlds as a Gymnasium vector env."""

from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from oresund.envs.base import EnvBase
from oresund.envs.pixels import RenderOptions
from oresund.envs.spaces import LARGEST_SEED, ActionReader
from oresund.errors import OresundError, unknown_name, whole_number
from oresund.kernels.locks import exclusive
from oresund.tasks import Task

Observations = NDArray[Any]  # float32, or for pixels uint8
Info = dict[str, Any]


class VectorEnv(EnvBase, gymnasium.vector.VectorEnv[Observations, Any, Any]):
    """Steps every world in one compiled call. Each step returns new arrays."""

    def __init__(
        self,
        task: Task,
        num_envs: int,
        threads: int,
        autoreset_mode: AutoresetMode,
        render_options: RenderOptions,
    ) -> None:
        super().__init__(task, num_envs, threads, render_options)
        self.num_envs = num_envs
        self.metadata = {**self.common_metadata(), "autoreset_mode": autoreset_mode}
        self._reader = ActionReader(task.spec.actions)
        self.single_action_space = self._reader.space
        self.single_observation_space = self.new_observation_space()
        self.action_space = batch_space(self.single_action_space, num_envs)
        self.observation_space = batch_space(self.single_observation_space, num_envs)

    @exclusive
    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: Info | None = None
    ) -> tuple[Observations, Info]:
        """World i gets the seed `seed + i`. `options={"reset_mask": mask}` resets only some."""
        chosen = self._chosen(options or {})
        seeds = {world: each for world, each in self._seeds(seed).items() if chosen[world]}
        if seeds:
            super().reset(seed=next(iter(seeds.values())))
        return self.restart(chosen, seeds), {}

    @exclusive
    def step(self, actions: Any) -> tuple[Observations, Any, Any, Any, Info]:
        """Take one step in every world. A bad action is refused before any world moves."""
        mode, rows = self.metadata["autoreset_mode"], self._reader.read(actions, (self.num_envs,))
        if mode == AutoresetMode.DISABLED and self.any_over():
            raise gymnasium.error.ResetNeeded("an episode is over: reset it with a reset_mask.")
        observations, outcomes = self.advance(rows)
        terminated, truncated = outcomes["terminated"].copy(), outcomes["truncated"].copy()
        ended, info = terminated | truncated, {}
        if np.count_nonzero(ended):
            for name, values in self.results(outcomes).items():
                info[name] = np.where(ended, values, values.dtype.type(0))
                info[f"_{name}"] = ended & (name not in self.unknown_info)
            if mode == AutoresetMode.SAME_STEP:
                info = _as_final(observations, ended, info)
                observations = self.restart(ended, {}, observations)
        return observations, outcomes["reward"].copy(), terminated, truncated, info

    def render(self) -> tuple[Any, ...] | None:
        """In the mode `rgb_array`, a frame of each world. `human` shows the first as it plays."""
        frames = self.render_frames()
        return None if frames is None else tuple(frames)

    def close_extras(self, **_: Any) -> None:
        """Close its window, if it has one."""
        self.close_window()

    def scripted_actions(self, name: str = "scripted") -> NDArray[Any]:
        """What one of the task's baselines would do now, in each world."""
        return self.baseline_actions(name, self.action_space)

    def _chosen(self, options: Info) -> NDArray[np.bool_]:
        for name in options.keys() - {"reset_mask"}:
            raise OresundError(unknown_name("reset option", name, ["reset_mask"]))
        mask = np.asarray(options.get("reset_mask", np.ones(self.num_envs, bool)))
        if mask.shape != (self.num_envs,) or mask.dtype != bool:
            raise OresundError(f"reset_mask must be an array of {self.num_envs} booleans.")
        return mask

    def _seeds(self, seed: Any) -> dict[int, int]:
        if seed is None:
            return {}
        if np.ndim(seed) == 0:
            first = whole_number("seed", seed, 0, LARGEST_SEED - self.num_envs + 1)
            return dict(enumerate(range(first, first + self.num_envs)))
        if len(seed) != self.num_envs:
            raise OresundError(f"give one seed, or one for each of the {self.num_envs} envs.")
        given = {world: each for world, each in enumerate(seed) if each is not None}
        return {world: whole_number("seed", each, 0, LARGEST_SEED) for world, each in given.items()}


def _as_final(observations: Observations, ended: NDArray[np.bool_], info: Info) -> Info:
    """Gymnasium's layout for the last step of an episode that has already been replaced."""
    final = np.full(len(ended), None, object)
    for world in np.flatnonzero(ended):
        final[world] = observations[world]
    return {
        "final_obs": final,
        "_final_obs": ended,
        "final_info": info,
        "_final_info": ended.copy(),
    }
