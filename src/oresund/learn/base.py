"""What every learner is built on: its settings, its random numbers and its stream of steps."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, ClassVar, Generic, TypeVar

import numpy as np
from gymnasium.vector import VectorEnv
from torch import Tensor

from oresund.errors import OresundError
from oresund.learn.settings import Settings
from oresund.learn.state import Stateful, capture
from oresund.learn.stream import Encode, Stream

SettingsT = TypeVar("SettingsT", bound=Settings)


class BaseLearner(Stateful, ABC, Generic[SettingsT]):
    """The part of a `Learner` that does not depend on what it trains."""

    SAVED: ClassVar[tuple[str, ...]] = ("_random", "_stream")

    def __init__(
        self, envs: VectorEnv[Any, Any, Any], settings: SettingsT, seed: int, encode: Encode
    ) -> None:
        if not isinstance(seed, int | np.integer) or seed < 0:
            raise OresundError(f"seed must be a whole number, at least 0; got {seed!r}.")
        if envs.num_envs != settings.num_envs:
            raise OresundError(
                f"num_envs is set to {settings.num_envs}, but there are {envs.num_envs} envs."
            )
        self.settings: SettingsT = settings
        # Spawned, because Gymnasium gives the first env the stream of the bare seed.
        self._random = np.random.default_rng(seed).spawn(1)[0]
        self._stream = Stream(envs, encode, int(seed))

    @property
    def steps(self) -> int:
        return self._stream.steps

    def state(self) -> dict[str, Tensor]:
        return capture(self)

    def restore(
        self,
        weights: Mapping[str, Tensor],
        state: Mapping[str, Tensor] | None = None,
        *,
        envs_restored: bool = False,
    ) -> None:
        self._restore(weights, state, envs_restored)

    @abstractmethod
    def _restore(
        self, weights: Mapping[str, Tensor], state: Mapping[str, Tensor] | None, with_envs: bool
    ) -> None:
        """Check everything first, so that a refusal changes nothing."""
