"""What PPO and DQN share: a network and its optimiser, annealing, reports and checkpoints."""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Mapping
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from typing import Any, ClassVar, TypeVar

import torch
from gymnasium import spaces
from numpy.typing import NDArray
from torch import Tensor, nn

from oresund.errors import OresundError
from oresund.learn.dict_observations import AnyObservations, DictObservations
from oresund.learn.env_runner import Envs
from oresund.learn.hardware import (
    borrowed_global_generator,
    choose_device,
    choose_dtype,
    keep_freed_memory,
)
from oresund.learn.learner import Learner, Report
from oresund.learn.network import Head, Network, NetworkSpec
from oresund.learn.novelty import NoveltyBonus
from oresund.learn.optimiser import Optimiser
from oresund.learn.preprocessing import Inputs, require_known_ids, with_byte_pictures
from oresund.learn.schedules import interpolate
from oresund.learn.settings import NeuralSettings
from oresund.learn.spaces import Actions, Encoded, Observations
from oresund.learn.state import copies, restore_state
from oresund.memory import Need, require_memory

# Successive observations are alike, so after this many steps the normaliser subsamples them.
SETTLING_CALLS = 128
NORMALISER_STRIDE = 7  # a prime, to avoid aliasing with periodic tasks

SettingsT = TypeVar("SettingsT", bound=NeuralSettings)


class NetworkLearner(Learner[SettingsT]):
    """A `Learner` that trains a `Network`. Subclasses supply `_iterate`."""

    SAVED: ClassVar[tuple[str, ...]] = (*Learner.SAVED, "_optimiser", "_novelty")
    _spec: NetworkSpec

    def __init__(
        self,
        envs: Envs,
        settings: SettingsT,
        seed: int,
        module: nn.Module | None,
        head: Head,
        needs: Callable[[NetworkSpec, SettingsT], Iterable[Need]],
        memory: int = 0,
    ) -> None:
        """A copy of `module`, which maps observations to features, is the trunk if given."""
        self._module = module
        downscale = settings.network.downscale if module is None else 1
        self._spec = spec = NetworkSpec(
            observations=_observations_of(envs).preprocessed(settings.frame_stack, downscale),
            actions=Actions.of(envs.single_action_space),
            trunk=settings.network if module is None else None,
            normalise_observations=settings.normalise_observations,
            head=head,
            memory=memory,
        )
        require_memory(*needs(spec, settings))
        maskable = spec.actions if settings.action_masks else None
        super().__init__(envs, settings, seed, spec.observations, maskable)
        self._spec = spec = replace(spec, masked=bool(self._stream.masks.size))
        keep_freed_memory()
        self.device = choose_device(settings.device)
        self._on_cpu = self.device.type == "cpu"
        self.dtype = choose_dtype(settings.precision, self.device, spec.trunk, settings.batch_size)
        with self._private_global_generator():
            self.network = Network(spec, module)
        generator = torch.Generator().manual_seed(self._draw_seed())
        self.network.initialise(generator)
        self.network.to(self.device).eval()
        self._optimiser = Optimiser(self.network, settings.max_gradient_norm, settings.optimiser)
        self._novelty = NoveltyBonus(spec, generator, self.device) if settings.rnd_weight else None

    def _advance(self) -> Report:
        self._optimiser.attach()
        # Inference mode is the quicker, but only a plain network trains without autograd.
        mode = torch.inference_mode() if self.network.is_plain else torch.no_grad()
        with mode, self._private_global_generator():
            losses = self._iterate()
        if self._optimiser.has_diverged():
            raise OresundError(
                f"the weights are not finite after {self.steps:,} steps. Check that observations "
                "and rewards are; if so, scale them down or lower learning_rate."
            )
        return Report(self.steps, losses, self._stream.take_episodes())

    def _weights(self) -> dict[str, Tensor]:
        return copies(self.network.state_dict())

    def _restore(
        self, weights: Mapping[str, Tensor], state: Mapping[str, Tensor] | None, with_envs: bool
    ) -> None:
        self.network.check(weights)
        if state is not None:
            if self._spec.observations.picture:
                state = with_byte_pictures(state)
            if isinstance(space := self._spec.observations, DictObservations):
                require_known_ids(state, space)
            restore_state(self, state, with_envs=with_envs)
        self.network.load_state_dict(weights)

    @abstractmethod
    def _iterate(self) -> dict[str, float]:
        """Act and learn for a short while, with autograd off, and return the losses."""

    def _annealed(self, first: float, last: float | None) -> float:
        return first if last is None else interpolate(first, last, self.steps / self.settings.steps)

    def _learning_rate(self) -> float:
        return self._annealed(self.settings.learning_rate, self.settings.final_learning_rate)

    def _tensor(self, array: NDArray[Any]) -> Tensor:
        tensor = torch.from_numpy(array)
        return tensor if self._on_cpu else tensor.to(self.device)

    def _array(self, tensor: Tensor) -> NDArray[Any]:
        return tensor.numpy(force=True)

    def _inputs(self, observations: Encoded) -> Inputs:
        """Normalised observations, on the training device and in the training dtype."""
        return self.network.inputs(self.network.prepare(self._tensor(observations)), self.dtype)

    def _update_normaliser(self) -> None:
        """Call before each step of the envs."""
        if self._spec.normalise_observations:
            stride = 1 if self._stream.calls < SETTLING_CALLS else NORMALISER_STRIDE
            if self._stream.calls % stride == 0:
                self.network.update_normaliser(self._tensor(self._stream.observations), stride)

    def _draw_seed(self) -> int:
        return int(self._random.integers(2**63))

    def _private_global_generator(self) -> AbstractContextManager[None]:
        """A user's module may draw on PyTorch's global generator, for dropout say."""
        if self._module is None:
            return nullcontext()
        return borrowed_global_generator(self._draw_seed(), self.device)


def _observations_of(envs: Envs) -> AnyObservations:
    if isinstance(space := envs.single_observation_space, spaces.Dict):
        return DictObservations.of(space, envs.metadata.get("observation_ids", ()))
    return Observations.of(space)
