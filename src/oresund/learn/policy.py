"""A trained policy, rebuilt from JSON and tensors alone."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import torch
from numpy.typing import ArrayLike, NDArray
from torch import Tensor, nn

from oresund.errors import OresundError
from oresund.learn.network import FORMAT_VERSION, Blueprint, Network


class Policy:
    """Maps a batch of observations to greedy actions, on the CPU and in float32."""

    def __init__(
        self,
        description: Mapping[str, Any],
        weights: Mapping[str, Tensor],
        network: nn.Module | None = None,
    ) -> None:
        """Take a learner's `description()` and `weights()`, and its `network` if it had one."""
        self._blueprint = _read(description)
        try:
            self._network = Network(self._blueprint, network).eval()
        except (RuntimeError, TypeError) as error:  # PyTorch's words for too large and overflow
            raise OresundError(f"cannot build the network that is described: {error}") from error
        self._network.check(weights)
        self._network.load_state_dict(weights)

    def __call__(self, observations: ArrayLike) -> NDArray[Any]:
        """The best action for each observation, as a vector env takes them."""
        actions, scores = self._blueprint.actions, self.scores(observations)
        if self._blueprint.joint_actions:
            return actions.decode_joint(scores.argmax(1))
        if not actions.choices:
            return actions.decode(scores.T)
        parts = np.split(scores, np.cumsum(actions.choices[:-1], dtype=int), axis=1)
        return actions.decode(np.array([part.argmax(1) for part in parts]))

    def scores(self, observations: ArrayLike) -> NDArray[np.float32]:
        """What the choice rests on, as (batch, scores): logits, means, Q-values or advantages."""
        inputs = torch.from_numpy(self._encode(observations))
        with torch.inference_mode():
            outputs = self._network.forward(self._network.prepare(inputs))
        return outputs[: self._blueprint.scores].numpy().T

    def _encode(self, observations: ArrayLike) -> NDArray[np.float32]:
        space, batch = self._blueprint.observations, np.asarray(observations)
        if batch.ndim == 0 or batch.shape[1:] != space.shape:
            wanted = ", ".join(map(str, ("batch", *space.shape)))
            hint = " For one observation, pass observation[None]." * (batch.shape == space.shape)
            raise OresundError(f"expected observations shaped ({wanted}); got {batch.shape}.{hint}")
        if batch.dtype.kind not in "biuf" or not np.isfinite(batch).all():
            raise OresundError("observations must be finite numbers.")
        return space.encode(batch)


def _read(description: Mapping[str, Any]) -> Blueprint:
    if not isinstance(description, Mapping):
        raise OresundError("the policy's description is damaged: it is not a table.")
    if (version := description.get("format_version")) != FORMAT_VERSION:
        raise OresundError(
            f"the policy has format version {version!r}, and this Oresund reads {FORMAT_VERSION}. "
            "Load it with the version that saved it."
        )
    try:
        return Blueprint.from_mapping(description)
    except (OresundError, TypeError) as error:  # TypeError: a field is missing
        raise OresundError(f"the policy's description is damaged: {error}") from error
