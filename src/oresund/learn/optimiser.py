"""Adam with gradient clipping, over one flat vector."""

import math

import torch
from torch import nn
from torch.optim.adam import adam

from oresund.learn.state import Stateful

BETAS = (0.9, 0.999)
EPSILON = 1e-8


class Optimiser(Stateful):
    """Moves a module's parameters into one vector, and their gradients into another.

    With small networks, `torch.optim.Adam` and `clip_grad_norm_` spend longer in Python than on
    arithmetic, and the first of them imports PyTorch's compiler, which takes seconds.
    """

    SAVED = ("_mean", "_mean_square", "_steps")

    def __init__(self, module: nn.Module, max_gradient_norm: float | None) -> None:
        parameters = [each for each in module.parameters() if each.requires_grad]
        self._max_norm = max_gradient_norm
        self._vector = torch.cat([each.detach().flatten() for each in parameters])
        self._gradient = torch.zeros_like(self._vector)
        self._mean = torch.zeros_like(self._vector)
        self._mean_square = torch.zeros_like(self._vector)
        self._steps = self._vector.new_zeros(())
        sizes = [each.numel() for each in parameters]
        views = self._vector.split_with_sizes(sizes), self._gradient.split_with_sizes(sizes)
        for parameter, values, gradient in zip(parameters, *views, strict=True):
            parameter.data = values.view_as(parameter)
            parameter.grad = gradient.view_as(parameter)

    def has_diverged(self) -> bool:
        return not math.isfinite(self._vector.sum())

    def step(self, learning_rate: float) -> None:
        """Descend the gradient that the parameters hold, then zero it."""
        gradient = self._gradient
        if self._max_norm is not None:
            gradient /= torch.linalg.vector_norm(gradient).div_(self._max_norm).clamp_(min=1)
        adam(
            params=[self._vector],
            grads=[gradient],
            exp_avgs=[self._mean],
            exp_avg_sqs=[self._mean_square],
            max_exp_avg_sqs=[],
            state_steps=[self._steps],
            fused=True,
            amsgrad=False,
            beta1=BETAS[0],
            beta2=BETAS[1],
            lr=learning_rate,
            weight_decay=0.0,
            eps=EPSILON,
            maximize=False,
        )
        gradient.zero_()
