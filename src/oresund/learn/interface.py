"""The `Learner` protocol and its reports. Importing this does not load PyTorch."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Protocol

if TYPE_CHECKING:
    import numpy as np
    from gymnasium.vector import VectorEnv
    from numpy.typing import NDArray
    from torch import Tensor, nn

    from oresund.learn.policy import Policy


@dataclass(frozen=True)
class Episodes:
    """Finished episodes in the order they ended. Every array has one entry for each."""

    end_steps: NDArray[np.int64]
    """The learner's step count when the episode ended."""
    returns: NDArray[np.float64]
    """The env's own rewards, summed: neither scaled nor discounted."""
    lengths: NDArray[np.int64]
    successes: NDArray[np.bool_]
    """`info["is_success"]` of the last step; false where the env gave none."""
    extras: dict[str, NDArray[np.float64]]
    """The other numbers in the last step's info; NaN where an episode lacked one."""

    def __len__(self) -> int:
        return len(self.returns)


@dataclass(frozen=True)
class Report:
    """What one call of `Learner.advance` did."""

    steps: int
    """Steps so far, over all envs."""
    losses: dict[str, float]
    """`loss` and its terms over this call's last updates; empty if it made none."""
    episodes: Episodes


class Learner(Protocol):
    """Trains a policy on a Gymnasium vector env, one short iteration at a time.

    Calls from several threads are serialised. A pickle or deep copy holds its envs too.
    """

    def __init__(
        self,
        envs: VectorEnv[Any, Any, Any],
        settings: Any,
        seed: int,
        network: nn.Module | None = None,
    ) -> None:
        """Reset `envs` with `seed`. A copy of `network` (observations to features) is the trunk."""

    @property
    def steps(self) -> int:
        """Steps so far, over all envs. Training is over once this reaches `settings.steps`."""

    def advance(self) -> Report:
        """Act and learn for one iteration."""

    def description(self) -> dict[str, Any]:
        """The JSON that, with `weights()`, rebuilds the policy: `Policy(description, weights)`."""

    def weights(self) -> dict[str, Tensor]:
        """A copy of the policy's tensors, normaliser included, ready for safetensors."""

    def state(self) -> dict[str, Tensor]:
        """A copy of the rest of the training state, except the envs, ready for safetensors."""

    def restore(
        self,
        weights: Mapping[str, Tensor],
        state: Mapping[str, Tensor] | None = None,
        *,
        envs_restored: bool = False,
    ) -> None:
        """Load into a new learner what `weights()` and, optionally, `state()` gave.

        Training goes on from new episodes. If the caller puts the envs back as they were when
        `state` was taken and says so, it goes on exactly as if it had never stopped.
        """

    def policy(self) -> Policy:
        """The greedy policy as it is now. Further training does not change it."""
