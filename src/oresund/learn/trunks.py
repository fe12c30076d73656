"""The part of a network that turns observations into features.

Weights are always float32. A trunk computes in the number format of its input, so the same
module trains in bfloat16 and acts in float32.
"""

import copy
import math
from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional

from oresund.errors import OresundError
from oresund.learn.settings import NetworkSettings

KERNEL = 3
PADDING = KERNEL // 2
ACTIVATIONS = {"relu": torch.relu_, "tanh": torch.tanh_}


class Layer(nn.Module):
    """A weight and a bias, left unset: PyTorch's own layers draw on the global generator."""

    def __init__(self, outputs: int, *inputs: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.empty(outputs, *inputs))
        self.bias = nn.Parameter(torch.empty(outputs))

    def initialise(self, gain: float, generator: torch.Generator) -> None:
        nn.init.orthogonal_(self.weight, gain, generator)  # type: ignore[arg-type]
        nn.init.zeros_(self.bias)

    def like(self, inputs: Tensor) -> tuple[Tensor, Tensor]:
        """The weight and bias in the number format of `inputs`."""
        return self.weight.to(inputs.dtype), self.bias.to(inputs.dtype)


class StandardTrunk(nn.Module):
    """Optional 3x3 convolutions, then dense layers."""

    def __init__(self, settings: NetworkSettings, input_shape: tuple[int, ...]) -> None:
        super().__init__()
        self._activate = ACTIVATIONS[settings.activation]
        self._stride = settings.stride
        self.convolutions = nn.ModuleList()
        if settings.kind == "conv":
            input_shape = self._add_convolutions(settings.channels, input_shape)
        widths = (math.prod(input_shape), *(settings.hidden or ()))
        self.dense = nn.ModuleList(Layer(after, before) for before, after in pairwise(widths))
        self.features = widths[-1]
        # Iterating over a ModuleList is slow enough to show with small batches.
        self._convolutions: tuple[Layer, ...] = tuple(self.convolutions)  # type: ignore[arg-type]
        self._dense: tuple[Layer, ...] = tuple(self.dense)  # type: ignore[arg-type]

    def initialise(self, generator: torch.Generator) -> None:
        for layer in self._convolutions + self._dense:
            layer.initialise(math.sqrt(2), generator)

    def forward(self, inputs: Tensor) -> Tensor:
        features = (self._convolve(inputs) if self._convolutions else inputs).flatten(1)
        for layer in self._dense:
            features = self._activate(functional.linear(features, *layer.like(features)))
        return features

    def _convolve(self, pictures: Tensor) -> Tensor:
        pictures = pictures.contiguous(memory_format=torch.channels_last)  # the fast layout
        for layer in self._convolutions:
            weight, bias = layer.like(pictures)
            pictures = self._activate(torch.conv2d(pictures, weight, bias, self._stride, PADDING))
        return pictures.permute(0, 2, 3, 1)  # memory order, so that flattening copies nothing

    def _add_convolutions(
        self, channels: tuple[int, ...], shape: tuple[int, ...]
    ) -> tuple[int, ...]:
        """Return the shape that comes out of them."""
        if len(shape) != 3:
            raise OresundError(
                f"a conv network needs observations shaped (channels, height, width), not {shape}."
                " Set the network's kind to 'mlp'."
            )
        for outputs in channels:
            self.convolutions.append(Layer(outputs, shape[0], KERNEL, KERNEL))
            shape = (outputs, *(math.ceil(side / self._stride) for side in shape[1:]))
        return shape


class CustomTrunk(nn.Module):
    """A copy of a user's module, which always receives float32."""

    def __init__(self, module: nn.Module, input_shape: tuple[int, ...]) -> None:
        super().__init__()
        if not isinstance(module, nn.Module):
            raise OresundError(f"network must be a torch.nn.Module instance; got {module!r}.")
        self.module = copy.deepcopy(module).to("cpu", torch.float32).eval()
        self.features = self._count_features(input_shape)

    def initialise(self, generator: torch.Generator) -> None:
        """The module keeps the weights that it came with."""

    def forward(self, inputs: Tensor) -> Tensor:
        reduced = inputs.dtype == torch.bfloat16
        with torch.autocast(inputs.device.type, torch.bfloat16, enabled=reduced):
            features: Tensor = self.module(inputs.float())
        return features.to(inputs.dtype)

    def _count_features(self, input_shape: tuple[int, ...]) -> int:
        trial = torch.zeros(2, *input_shape)
        needed = f"network must turn a batch shaped {tuple(trial.shape)} into (2, features)"
        try:
            with torch.no_grad():
                features = self.module(trial)
        except RuntimeError as error:
            raise OresundError(f"{needed}, but it failed: {error}") from error
        if not isinstance(features, Tensor):
            raise OresundError(f"{needed}, but it gave a {type(features).__name__}.")
        if features.ndim != 2 or len(features) != len(trial):
            raise OresundError(f"{needed}, but it gave {tuple(features.shape)}.")
        return features.shape[1]
