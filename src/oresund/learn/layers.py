"""Layers and activations, each with its gradient written out.

A small network spends a large share of its time in autograd's bookkeeping, so dense layers do
without it. Weights are always float32, and a layer computes in the number format of its input:
the same network trains in bfloat16 and acts in float32.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor, nn

TRUNK_GAIN = math.sqrt(2)


class Layer(nn.Module):
    """A weight and a bias, left unset: PyTorch's own layers draw on the global generator."""

    def __init__(self, outputs: int, *inputs: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.empty(outputs, *inputs))
        self.bias = nn.Parameter(torch.empty(outputs))
        self._tensors = self.weight, self.bias  # a module is slow to find its parameters

    def initialise(self, generator: torch.Generator, gain: float = TRUNK_GAIN) -> None:
        nn.init.orthogonal_(self.weight, gain, generator)
        nn.init.zeros_(self.bias)

    def like(self, inputs: Tensor) -> tuple[Tensor, Tensor]:
        """The weight and bias in the number format of `inputs`."""
        if inputs.dtype is torch.float32:
            return self._tensors
        weight, bias = self._tensors
        return weight.bfloat16(), bias.bfloat16()

    def set_gradients(self, inputs: Tensor, slopes: Tensor) -> None:
        """For a dense layer: `inputs` are (batch, inputs) and `slopes` are (batch, outputs)."""
        of_weight, of_bias = map(gradient_of, self._tensors)
        if inputs.dtype is torch.float32:
            torch.mm(slopes.t(), inputs, out=of_weight)
            torch.sum(slopes, 0, out=of_bias)
        else:
            of_weight.copy_(torch.mm(slopes.t(), inputs))
            of_bias.copy_(slopes.sum(0))

    def input_slopes(self, slopes: Tensor) -> Tensor:
        """For a dense layer: carry slopes back from its outputs to its inputs."""
        return torch.mm(slopes, in_format(self._tensors[0], slopes.dtype))


def gradient_of(parameter: Tensor) -> Tensor:
    """The room for a parameter's gradient that `Optimiser.attach` has made."""
    gradient = parameter.grad
    assert gradient is not None
    return gradient


def in_format(tensor: Tensor, dtype: torch.dtype) -> Tensor:
    """`tensor.to(dtype)`, which is slow to find that it has nothing to do."""
    return tensor if tensor.dtype is dtype else tensor.to(dtype)


class Activation(NamedTuple):
    """Each function overwrites its first argument."""

    differentiable: Callable[[Tensor], Tensor]
    """The version for autograd."""
    forward: Callable[[Tensor], object]
    backward: Callable[[Tensor, Tensor], object]
    """Takes the slopes of the outputs, and the outputs. Leaves the slopes of the inputs."""


def _signed(numbers: Tensor) -> Tensor:
    """A CPU compares bfloat16 by way of float32, but as integers its bits keep sign and zero."""
    return numbers.view(torch.int16) if numbers.dtype is torch.bfloat16 else numbers


def _relu(inputs: Tensor) -> None:
    _signed(inputs).clamp_min_(0)


def _relu_backward(slopes: Tensor, outputs: Tensor) -> None:
    slopes = _signed(slopes)
    torch.ops.aten.threshold_backward.grad_input(slopes, _signed(outputs), 0, grad_input=slopes)


def _tanh_backward(slopes: Tensor, outputs: Tensor) -> None:
    torch.ops.aten.tanh_backward.grad_input(slopes, outputs, grad_input=slopes)


ACTIVATIONS = {
    "relu": Activation(torch.relu_, _relu, _relu_backward),
    "tanh": Activation(torch.tanh_, torch.tanh_, _tanh_backward),
}
