"""The one network of every learner: normaliser, encoder, dense layers and one linear head."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal, NamedTuple

import torch
from torch import Tensor, nn

from oresund.errors import OresundError
from oresund.learn.checked import Checked
from oresund.learn.encoders import Convolutions, CustomEncoder
from oresund.learn.interface import FORMAT_VERSION
from oresund.learn.layers import ACTIVATIONS, Layer, in_format
from oresund.learn.normalisers import ObservationNormaliser
from oresund.learn.settings import Count, NetworkSettings
from oresund.learn.spaces import Actions, Observations
from oresund.learn.state import WEIGHTS, Saved, check_fit, shapes_of

VALUE_GAIN = 1.0
SCORE_GAIN = 0.01  # small, so that no action is favoured at first
NO_LAYERS = NetworkSettings(hidden=())

Head = Literal["actor_critic", "q", "dueling_q"]


@dataclass(frozen=True, kw_only=True)
class Blueprint(Checked):
    """All that it takes to build a network, bar its weights."""

    format_version: Count = FORMAT_VERSION
    observations: Observations
    actions: Actions
    trunk: NetworkSettings | None
    """None stands for a user's own module."""
    normalise_observations: bool
    head: Head

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.joint_actions:
            self.actions.require_listable()

    @property
    def joint_actions(self) -> bool:
        """Whether the head scores every combination of choices, or each choice apart."""
        return self.head != "actor_critic"

    @property
    def scores(self) -> int:
        """How many of the head's outputs concern actions: Q-values, logits or means."""
        if self.joint_actions:
            return self.actions.combinations
        return sum(self.actions.choices) or self.actions.size


class Trace(NamedTuple):
    """A forward pass, with what it takes to go back through it."""

    outputs: Tensor
    features: list[Tensor]
    """What each dense layer took in, and last what the head did."""


class Network(nn.Module):
    """Maps prepared observations to (outputs, batch): action scores, then any state value.

    The batch comes last so that sums and softmaxes over a few actions vectorise along it,
    which on a CPU is many times faster than the usual layout. Call it with autograd off.
    """

    def __init__(self, blueprint: Blueprint, module: nn.Module | None = None) -> None:
        super().__init__()
        shape, trunk = blueprint.observations.input_shape, blueprint.trunk or NO_LAYERS
        self.blueprint = blueprint
        self.normaliser = ObservationNormaliser(shape) if blueprint.normalise_observations else None
        self.encoder = _make_encoder(blueprint, module)
        features = math.prod(shape) if self.encoder is None else self.encoder.features
        widths = (features, *(trunk.hidden or ()))
        dense = [Layer(after, before) for before, after in pairwise(widths)]
        self.dense = nn.ModuleList(dense)
        self._activation = ACTIVATIONS[trunk.activation]
        self.head = Layer(blueprint.scores + (blueprint.head != "q"), widths[-1])
        self._layers = dense, self.head  # a module is slow to find its children
        continuous = not blueprint.actions.choices
        self.log_deviations = nn.Parameter(torch.zeros(blueprint.scores, 1)) if continuous else None
        # Logits bear bfloat16's three digits. Gaps between Q-values and narrow Gaussians do not.
        self._exact_head = continuous or blueprint.joint_actions

    def initialise(self, generator: torch.Generator) -> None:
        """Draw the first weights. A user's module keeps those that it came with."""
        for layer in self.modules():
            if isinstance(layer, Layer) and layer is not self.head:
                layer.initialise(generator)
        self.head.initialise(generator, VALUE_GAIN)
        self.head.weight.data[: self.blueprint.scores] *= SCORE_GAIN

    def check(self, weights: Mapping[str, Tensor]) -> None:
        """Raise unless `weights` are exactly those of a network like this one."""
        own = self.state_dict()
        check_fit(shapes_of(own), weights, WEIGHTS)
        if spare := sorted(weights.keys() - own.keys()):
            raise OresundError(f"cannot use the saved weights: the network has no {spare[0]!r}.")
        saved = Saved(weights, WEIGHTS)
        for name, parameter in self.named_parameters():
            if parameter.requires_grad and name in own:  # a user's fixed mask may hold infinities
                saved.require_finite(name)
        if self.normaliser is not None:
            self.normaliser.check(saved.part("normaliser"))

    def prepare(self, observations: Tensor) -> Tensor:
        """Normalise encoded observations, if this network does."""
        return observations if self.normaliser is None else self.normaliser.forward(observations)

    def forward(self, inputs: Tensor) -> Tensor:
        """Compute in the number format of `inputs`, and return float32."""
        encoded = inputs.flatten(1) if self.encoder is None else self.encoder(inputs)
        return self._pass(encoded).outputs

    def trace(self, inputs: Tensor) -> Trace:
        """`forward`, for a gradient step: with any dropout and batch statistics switched on."""
        if self.encoder is None:
            return self._pass(inputs.flatten(1))
        with torch.enable_grad():
            encoded = self.encoder.train()(inputs)
        self.encoder.eval()
        return self._pass(encoded)

    def backward(self, trace: Trace, slopes: Tensor) -> None:
        """Fill in each parameter's `grad`, given the loss's slope for each of the outputs."""
        dense, above = self._layers
        encoded, last = trace.features[0], self._head_inputs(trace.features[-1])
        slopes = in_format(slopes, last.dtype).t()
        above.set_gradients(last, slopes)
        slopes = in_format(slopes, encoded.dtype)
        for index, layer in reversed(list(enumerate(dense))):
            slopes, above = above.input_slopes(slopes), layer
            self._activation.backward(slopes, trace.features[index + 1])
            layer.set_gradients(trace.features[index], slopes)
        if encoded.requires_grad:
            torch.autograd.backward(encoded, above.input_slopes(slopes))

    def _pass(self, encoded: Tensor) -> Trace:
        (dense, head), features = self._layers, [encoded]
        for layer in dense:
            features.append(nn.functional.linear(features[-1], *layer.like(encoded)))
            self._activation.forward(features[-1])
        last = self._head_inputs(features[-1])
        weight, bias = head.like(last)
        outputs = torch.addmm(bias.unsqueeze(1), weight, last.t())
        return Trace(in_format(outputs, torch.float32), features)

    def _head_inputs(self, features: Tensor) -> Tensor:
        return in_format(features, torch.float32) if self._exact_head else features


def _make_encoder(
    blueprint: Blueprint, module: nn.Module | None
) -> Convolutions | CustomEncoder | None:
    if blueprint.trunk is not None:
        if module is not None:
            raise OresundError("this policy has a built-in network: leave out network=.")
        convolved = blueprint.trunk.kind == "conv"
        return Convolutions(blueprint.trunk, blueprint.observations) if convolved else None
    if module is None:
        raise OresundError(
            "this policy was trained with your own torch.nn.Module, and saved weights hold no "
            "code. Build the module again and pass it as network=."
        )
    return CustomEncoder(module, blueprint.observations.input_shape)
