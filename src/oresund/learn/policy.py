"""A trained policy, rebuilt from JSON and tensors alone."""

import copy
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, Self

import numpy as np
import torch
from numpy.typing import ArrayLike, NDArray
from torch import Tensor, nn

from oresund.errors import OresundError, whole_number
from oresund.learn.dict_observations import DictObservations
from oresund.learn.network import Network, NetworkSpec
from oresund.learn.ppo.distributions import MAX_MASKED_DRAW, Distribution, distribution_of, masked
from oresund.learn.preprocessing import Inputs, scale_pictures
from oresund.learn.spaces import FORMAT_VERSION, Encoded, Observations, TableSpec

MAX_SEED = 2**64 - 1
STEPS_PER_DRAW = 64  # of noise, because each row has a generator of its own

Batch = ArrayLike | Mapping[str, Any]


class Policy:
    """Maps a batch of observations to actions, on the CPU. A greedy tie goes to the first.

    If it `has_memory` or samples, each row is an env, and each call is that env's next step.
    """

    def __init__(
        self,
        description: Mapping[str, Any],
        weights: Mapping[str, Tensor],
        network: nn.Module | None = None,
    ) -> None:
        """Take a learner's `description()` and `weights()`, and its `network` if it had one."""
        self._spec = spec = _read(description)
        if isinstance(spec, NetworkSpec):
            self._network = _load_network(spec, weights, network)
        elif network is None:
            from oresund.learn.tabular.table import ValueTable  # a network has no need of Numba

            self._table = ValueTable.from_weights(spec, weights)
        else:
            raise OresundError("this policy is a table: leave out network=.")

        self._seed: int | None = None
        self._noise: _Noise | None = None
        self._history: _History | None = None

    @property
    def has_memory(self) -> bool:
        """Whether its actions depend on earlier observations: by an LSTM, or stacked frames."""
        spec = self._spec
        return isinstance(spec, NetworkSpec) and (spec.memory > 0 or spec.observations.frames > 1)

    @property
    def needs_masks(self) -> bool:
        """Whether it was trained with action masks."""
        return isinstance(self._spec, NetworkSpec) and self._spec.masked

    @property
    def can_sample(self) -> bool:
        """Whether it has a distribution over actions, rather than their values."""
        return not self._spec.joint_actions

    def greedy(self) -> Self:
        """A policy with the same weights and a blank memory, which takes the best actions."""
        return self._fresh(None)

    def sampling(self, seed: int = 0) -> Self:
        """The same, but it samples. Row i draws from a stream that depends only on `seed + i`."""
        if not self.can_sample:
            raise OresundError(
                "this policy has the values of actions, and no distribution to sample from. "
                "Only those of ppo and bc have one."
            )
        return self._fresh(whole_number("seed", seed, 0, MAX_SEED))

    def begin_episodes(self, rows: ArrayLike | None = None) -> None:
        """Forget the past in the rows that are true, or in all: their next step is a first."""
        if rows is not None:
            rows = _booleans(rows)
        if rows is None or rows.all():
            self._history = None
        elif self._history is not None:
            self._history.forget(rows)

    def __call__(self, observations: Batch, action_mask: ArrayLike | None = None) -> NDArray[Any]:
        """An action for each observation, as a vector env takes them.

        `action_mask` is the env's latest `info["action_mask"]`, which only some policies need.
        """
        actions = self._spec.actions
        if self.needs_masks and action_mask is None:
            raise OresundError(
                "this policy was trained with action masks, and knows nothing of the actions that "
                'they rule out. Call policy(observations, info["action_mask"]).'
            )
        scores = self.scores(observations)
        if self.needs_masks and action_mask is not None:
            allowed = actions.read_masks(action_mask, len(scores))
            allowed = actions.joint_masks(allowed) if self._spec.joint_actions else allowed
            scores = masked(torch.from_numpy(scores.T), torch.from_numpy(allowed.T)).numpy().T
        if self._seed is not None and len(scores):
            return actions.decode(self._sample(scores, self._seed))
        if self._spec.joint_actions:
            return actions.decode_joint(scores.argmax(1))
        if not actions.choices:
            return actions.decode(scores.T)
        parts = np.split(scores, actions.first_choices[1:], axis=1)
        return actions.decode(np.array([part.argmax(1) for part in parts]))

    def scores(self, observations: Batch) -> NDArray[np.floating]:
        """The logits, means, Q-values or advantages behind the choice, as (batch, outputs).

        To a policy with memory this is a step, like a call.
        """
        spec = self._spec
        if isinstance(spec, TableSpec):
            states = spec.encode(_checked(observations, spec.observations))
            return self._table.values.take(self._table.find(states), 0)
        with torch.inference_mode():
            outputs = self._outputs(observations)
        return outputs[: spec.action_outputs].numpy().T

    def _outputs(self, observations: Batch) -> Tensor:
        network, space = self._network, self._network.spec.observations
        if isinstance(space, DictObservations):
            for part in space.parts:
                _checked(part.find(observations), part.space, f"{part.name!r} in ")
            encoded = space.encode(observations)
        elif space.picture and space.downscale == 1 and not self.has_memory:
            # Nothing is stored, so they need not be whole numbers.
            pictures = np.array(_checked(observations, space), np.float32, order="C")
            return network.forward(network.prepare(scale_pictures(torch.from_numpy(pictures))))
        else:
            encoded = space.encode(_checked(observations, space))
        if not len(encoded):
            return torch.empty(network.spec.action_outputs, 0)
        if not self.has_memory:
            return network.forward(_inputs(network, encoded))
        self._history = self._history or _History(network, encoded)
        return self._history.step(encoded)

    def _sample(self, scores: NDArray[np.floating], seed: int) -> NDArray[Any]:
        distribution = distribution_of(self._network, torch.device("cpu"))
        if self._noise is None or len(self._noise.generators) != len(scores):
            self._noise = _Noise(seed, len(scores))
        noise = torch.from_numpy(self._noise.draw(distribution, self._spec.actions.size))
        if self.needs_masks:
            noise.clamp_(max=MAX_MASKED_DRAW)
        with torch.inference_mode():
            parameters = distribution.parameters(torch.from_numpy(scores.T))
            return distribution.sample(parameters, noise).numpy()

    def _fresh(self, seed: int | None) -> Self:
        fresh = copy.copy(self)
        fresh._seed, fresh._noise, fresh._history = seed, None, None
        return fresh


class _History:
    """What a policy with memory keeps of each row's episode."""

    def __init__(self, network: Network, first: Encoded) -> None:
        self._network, self._frames = network, first
        self._state = None if network.memory is None else network.memory.blank(len(first))
        self._starting = np.ones(len(first), bool)

    def forget(self, rows: NDArray[np.bool_]) -> None:
        self._require_rows(len(rows))
        self._starting |= rows

    def step(self, latest: Encoded) -> Tensor:
        self._require_rows(len(latest))
        starting, space = self._starting, self._network.spec.observations
        self._frames = space.stacked(self._frames, latest) if space.frames > 1 else latest
        if space.frames > 1:
            self._frames[starting] = latest[starting]
        if self._state is not None:
            self._state = self._state.masked_fill(torch.from_numpy(starting)[:, None, None], 0)
        inputs = _inputs(self._network, self._frames)
        outputs, _, self._state = self._network.step(inputs, self._state)
        starting[:] = False
        return outputs

    def _require_rows(self, count: int) -> None:
        if count != len(self._starting):
            raise OresundError(
                f"this policy remembers {len(self._starting):,} episodes, and was given "
                f"{count:,} rows. For a new batch, call begin_episodes() first."
            )


class _Noise:
    """A random stream for each row, so that an episode does not depend on its batch."""

    def __init__(self, seed: int, rows: int) -> None:
        # Spawned, because a world's own generator may have the bare seed.
        self.generators = [np.random.default_rng(seed + row).spawn(1)[0] for row in range(rows)]
        self._drawn: list[NDArray[np.float32]] = []

    def draw(self, distribution: Distribution, parts: int) -> NDArray[np.float32]:
        """The noise for a step, as (parts, rows)."""
        if not self._drawn:
            by_row = [distribution.noise(each, (STEPS_PER_DRAW, parts)) for each in self.generators]
            self._drawn = list(np.stack(by_row, -1))
        return self._drawn.pop()


def _booleans(rows: ArrayLike) -> NDArray[np.bool_]:
    with suppress(ValueError):  # a ragged list
        if (array := np.asarray(rows)).dtype == bool and array.ndim == 1:
            return array
    raise OresundError("rows must be an array with a boolean for each env.")


def _inputs(network: Network, encoded: Encoded) -> Inputs:
    return network.inputs(network.prepare(torch.from_numpy(encoded)), torch.float32)


def _checked(observations: Any, space: Observations, part: str = "") -> NDArray[Any]:
    if isinstance(observations, Mapping):
        raise OresundError(f"expected {part}observations in an array; got a dict.")
    try:
        batch = np.asarray(observations)
    except ValueError as error:
        raise OresundError(f"{part}every observation must be shaped {space.shape}.") from error
    if batch.ndim == 0 or batch.shape[1:] != space.shape:
        wanted = ", ".join(map(str, ("batch", *space.shape)))
        hint = " For one observation, pass observation[None]." * (batch.shape == space.shape)
        raise OresundError(
            f"expected {part}observations shaped ({wanted}); got {batch.shape}.{hint}"
        )
    if batch.dtype.kind not in "biuf" or not np.isfinite(batch).all():
        raise OresundError(f"{part}observations must be finite numbers.")
    return batch


def _read(description: Mapping[str, Any]) -> NetworkSpec | TableSpec:
    if not isinstance(description, Mapping):
        raise OresundError("the policy's description is damaged: it is not a table.")
    if (version := description.get("format_version")) != FORMAT_VERSION:
        raise OresundError(
            f"the policy has format version {version!r}, and this Oresund reads {FORMAT_VERSION}. "
            "Load it with the version that saved it."
        )
    kind = TableSpec if description.get("head") == TableSpec.head else NetworkSpec
    try:
        return kind.from_mapping(description)
    except (OresundError, TypeError) as error:  # TypeError: a field is missing
        raise OresundError(f"the policy's description is damaged: {error}") from error


def _load_network(
    spec: NetworkSpec, weights: Mapping[str, Tensor], module: nn.Module | None
) -> Network:
    try:
        network = Network(spec, module).eval()
    except (RuntimeError, TypeError) as error:  # PyTorch's errors for too large and overflow
        raise OresundError(f"cannot build the network that is described: {error}") from error
    network.check(weights)
    network.load_state_dict(weights)
    return network
