"""Encoders that precede a network's dense layers: convolutions, or a user's module.

An encoder maps a batch of inputs to (batch, features) in the same dtype, and autograd
gives its gradients.
"""

import copy
import math
from collections.abc import Iterator
from typing import NamedTuple

import torch
from torch import Tensor, nn

from oresund.errors import OresundError
from oresund.learn.layers import ACTIVATIONS, Layer
from oresund.learn.settings import NetworkSettings
from oresund.learn.spaces import Observations

KERNEL = 3
PADDING = KERNEL // 2
MID_GREY = 0.5


class ConvShape(NamedTuple):
    """The geometry of one convolutional layer."""

    weight_shape: tuple[int, int, int, int]
    stride: int
    padding: int
    output_shape: tuple[int, ...]


def conv_shapes(settings: NetworkSettings, shape: tuple[int, ...]) -> Iterator[ConvShape]:
    """The convolutions for inputs of (channels, height, width)."""
    for number, channels in enumerate(settings.channels):
        patch = settings.patch if number == 0 else None
        side, stride, padding = (patch, patch, 0) if patch else (KERNEL, settings.stride, PADDING)
        sides = [(length + 2 * padding - side) // stride + 1 for length in shape[1:]]
        if not all(sides):
            raise OresundError(f"network.patch is {patch}, more than a side of the observation.")
        yield ConvShape((channels, shape[0], side, side), stride, padding, (channels, *sides))
        shape = (channels, *sides)


class Convolutions(nn.Module):
    """Convolutions, each followed by the activation."""

    def __init__(self, settings: NetworkSettings, observations: Observations) -> None:
        super().__init__()
        input_shape, self._picture = observations.planes, observations.picture
        if len(input_shape) != 3:
            raise OresundError(
                "a conv network needs observations shaped (channels, height, width), "
                f"not {input_shape}. Set the network's kind to 'mlp'."
            )
        self._activate = ACTIVATIONS[settings.activation].differentiable
        self._convs = list(conv_shapes(settings, input_shape))
        self._layers = [Layer(*conv.weight_shape) for conv in self._convs]
        self.layers = nn.ModuleList(self._layers)
        self.features = math.prod(self._convs[-1].output_shape if self._convs else input_shape)

    def forward(self, images: Tensor) -> Tensor:
        if self._picture:
            images = (images - MID_GREY).permute(0, 3, 1, 2)
        images = images.contiguous(memory_format=torch.channels_last)  # the fast layout
        for layer, (_, stride, padding, _) in zip(self._layers, self._convs, strict=True):
            weight, bias = layer.like(images)
            images = self._activate(torch.conv2d(images, weight, bias, stride, padding))
        return images.permute(0, 2, 3, 1).flatten(1)  # in memory order, so nothing is copied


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
        if features.shape != (len(inputs), self.features):
            raise OresundError(
                f"network must turn a batch of {len(inputs):,} into "
                f"{(len(inputs), self.features)}, but it gave {tuple(features.shape)}."
            )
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
