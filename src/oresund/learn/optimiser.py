"""Adam with gradient clipping, over one flat vector."""

import torch
from torch import Tensor, nn
from torch.optim.adam import adam

from oresund.learn.state import Stateful

BETAS = (0.9, 0.999)
EPSILON = 1e-8


class Optimiser(Stateful):
    """Moves a module's parameters into one vector, so that a step is a handful of calls.

    With small networks, `torch.optim.Adam` and `clip_grad_norm_` spend longer in Python than on
    arithmetic, and the first of them imports PyTorch's compiler, which takes seconds.
    """

    SAVED = ("_mean", "_mean_square", "_steps")

    def __init__(self, module: nn.Module, max_gradient_norm: float | None) -> None:
        self._parameters = [each for each in module.parameters() if each.requires_grad]
        self._max_norm = max_gradient_norm
        self._vector = torch.cat([each.detach().flatten() for each in self._parameters])
        nn.utils.vector_to_parameters(self._vector, self._parameters)  # they become views of it
        self._mean = torch.zeros_like(self._vector)
        self._mean_square = torch.zeros_like(self._vector)
        self._steps = self._vector.new_zeros(())

    def step(self, loss: Tensor, learning_rate: float) -> None:
        parts = torch.autograd.grad(loss, self._parameters, materialize_grads=True)
        gradient = torch.cat([part.flatten() for part in parts])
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
