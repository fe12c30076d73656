"""What can come before a network's dense layers: convolutions, or a user's own module.

An encoder maps a batch of inputs to (batch, features) in the same number format, and autograd
gives its gradients.
"""

import copy
import math
from itertools import pairwise

import torch
from torch import Tensor, nn

from oresund.errors import OresundError
from oresund.learn.layers import ACTIVATIONS, Layer
from oresund.learn.settings import NetworkSettings

KERNEL = 3
PADDING = KERNEL // 2


class Convolutions(nn.Module):
    """Padded 3x3 convolutions, each followed by the activation."""

    def __init__(self, settings: NetworkSettings, input_shape: tuple[int, ...]) -> None:
        super().__init__()
        if len(input_shape) != 3:
            raise OresundError(
                "a conv network needs observations shaped (channels, height, width), "
                f"not {input_shape}. Set the network's kind to 'mlp'."
            )
        self._activate = ACTIVATIONS[settings.activation].differentiable
        self._stride = settings.stride
        channels = (input_shape[0], *settings.channels)
        self._layers = [
            Layer(after, before, KERNEL, KERNEL) for before, after in pairwise(channels)
        ]
        self.layers = nn.ModuleList(self._layers)
        shrinkage = settings.stride ** len(settings.channels)
        height, width = (math.ceil(side / shrinkage) for side in input_shape[1:])
        self.features = height * width * channels[-1]

    def forward(self, pictures: Tensor) -> Tensor:
        pictures = pictures.contiguous(memory_format=torch.channels_last)  # the fast layout
        for layer in self._layers:
            weight, bias = layer.like(pictures)
            pictures = self._activate(torch.conv2d(pictures, weight, bias, self._stride, PADDING))
        return pictures.permute(0, 2, 3, 1).flatten(1)  # in memory order, so nothing is copied


class CustomEncoder(nn.Module):
    """A copy of a user's module, which always receives float32."""

    def __init__(self, module: nn.Module, input_shape: tuple[int, ...]) -> None:
        super().__init__()
        if not isinstance(module, nn.Module):
            raise OresundError(f"network must be a torch.nn.Module instance; got {module!r}.")
        self.module = copy.deepcopy(module).to("cpu", torch.float32).eval()
        self.features = self._count_features(input_shape)

    def forward(self, inputs: Tensor) -> Tensor:
        own = inputs.to(torch.float32, copy=True)  # the module may work in place
        with torch.autocast(own.device.type, torch.bfloat16, inputs.dtype is torch.bfloat16):
            features: Tensor = self.module(own)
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
