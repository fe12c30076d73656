"""Action spaces, and the check that keeps a bad action away from the kernels."""

from typing import Any

import numpy as np
from gymnasium.spaces import Box, Discrete, MultiDiscrete, Space
from numpy.typing import NDArray

from oresund.errors import OresundError
from oresund.sim.actions import Actions, Dials

LARGEST_SEED = 2**63 - 1


class ActionReader:
    """Turns a user's actions into the rows of float32 that a simulation takes."""

    def __init__(self, actions: Actions) -> None:
        self._size, self._whole = actions.size, not isinstance(actions, Dials)
        self.space: Space[Any]
        if isinstance(actions, Dials):
            self._low, self._high = np.array([actions.low, actions.high], np.float32)
            self.space = Box(self._low, self._high)
        else:
            sizes = np.array([len(menu) for menu in actions.menus])
            self._low, self._high = np.zeros_like(sizes), sizes - 1
            self.space = Discrete(sizes[0]) if len(sizes) == 1 else MultiDiscrete(sizes)

    def read(self, actions: Any, batch: tuple[int, ...]) -> NDArray[np.float32]:
        """`batch` is `(num_envs,)`, or `()` for a single env."""
        shape = (*batch, *(self.space.shape or ()))
        try:
            given = np.asarray(actions)
        except (ValueError, TypeError, RuntimeError) as error:
            raise OresundError(f"actions must be an array of shape {shape}: {error}") from None
        if given.shape != shape or given.dtype.kind not in "biuf":
            raise OresundError(
                f"actions must be numbers in the shape {shape}, "
                f"but these are {given.dtype} in the shape {given.shape}."
            )
        rows = given.reshape(-1, self._size)
        valid = (rows >= self._low) & (rows <= self._high)  # NaN is neither
        if self._whole and given.dtype.kind == "f":
            valid &= rows == np.floor(rows)
        if not valid.all():
            world = int(np.argwhere(~valid)[0, 0])
            where = f" of env {world}" if batch else ""
            raise OresundError(
                f"the action{where}, {rows[world].squeeze()}, is not in {self.space}."
            )
        return rows.astype(np.float32, order="C")
