"""Adam or SOAP, with gradient clipping, over one flat vector."""

import math

import torch
from torch import Tensor, nn
from torch.optim.adam import adam

from oresund.kernels import Float32, Rows, f32, kernel
from oresund.learn.eigenbases import Eigenbases
from oresund.learn.settings import OptimiserKind
from oresund.learn.state import NON_NEGATIVE, SavedTensors, Stateful

BETAS = (0.9, 0.999)
SOAP_BETAS = (0.8, 0.99)  # the moments must keep up with the changing bases
EPSILON = 1e-8


class Optimiser(Stateful):
    """Moves a module's parameters into one vector, and their gradients into another.

    With small networks, `torch.optim.Adam` and `clip_grad_norm_` spend longer in Python than on
    arithmetic, and the first of them imports PyTorch's compiler, which takes seconds.
    """

    SAVED = ("_mean", "_mean_square", "_steps", "_eigenbases")

    def __init__(
        self, module: nn.Module, max_gradient_norm: float | None, kind: OptimiserKind = "adam"
    ) -> None:
        self._parameters = [each for each in module.parameters() if each.requires_grad]
        self._max_norm = max_gradient_norm
        self._vector = torch.cat([each.detach().flatten() for each in self._parameters])
        self._gradient = torch.zeros_like(self._vector)
        self._mean = torch.zeros_like(self._vector)
        self._mean_square = torch.zeros_like(self._vector)
        self._steps = 0.0
        self._on_cpu = self._vector.is_cpu
        self._betas, self._eigenbases = BETAS, None
        if kind == "soap":
            shapes = [each.shape for each in self._parameters]
            self._betas, self._eigenbases = SOAP_BETAS, Eigenbases(shapes).to(self._vector.device)
        self.attach()

    def attach(self) -> None:
        """Make the parameters and their gradients views of the vectors.

        They cease to be when they are copied or pickled, or after `zero_grad`.
        """
        sizes = [each.numel() for each in self._parameters]
        views = self._vector.split_with_sizes(sizes), self._gradient.split_with_sizes(sizes)
        for parameter, values, gradient in zip(self._parameters, *views, strict=True):
            if parameter.data_ptr() != values.data_ptr():
                parameter.data = values.view_as(parameter).copy_(parameter.detach())
            parameter.grad = gradient.view_as(parameter)

    def check(self, saved: SavedTensors) -> None:
        saved.require_finite("mean")
        saved.require_within("mean_square", NON_NEGATIVE)
        for name in self._eigenbases.state_dict() if self._eigenbases else ():
            saved.require_finite(f"eigenbases.{name}")

    def has_diverged(self) -> bool:
        return not math.isfinite(self._vector.sum())

    def step(self, learning_rate: float) -> None:
        """Take a step with the parameters' gradients, then zero them."""
        adam_step = self._step_on_cpu if self._on_cpu else self._step_on_device
        if (bases := self._eigenbases) is None:
            adam_step(self._vector, learning_rate)
        else:
            bases.update(self._gradient, self._mean, int(self._steps))
            bases.rotate(self._gradient)
            change = torch.zeros_like(self._vector)
            adam_step(change, learning_rate)
            bases.rotate_back(change)
            self._vector += change
        self._steps += 1

    def _step_on_cpu(self, target: Tensor, learning_rate: float) -> None:
        """One compiled pass, which takes a fraction of the time of PyTorch's several."""
        # The arrays are not kept: `share_memory` moves a tensor, and would leave them dangling.
        vector, gradient = target.numpy(), self._gradient.numpy()
        moments = self._mean.numpy(), self._mean_square.numpy()
        clipping = 1.0
        if self._max_norm is not None:
            norm = math.sqrt(torch.dot(self._gradient, self._gradient).item())
            clipping = self._max_norm / max(norm, self._max_norm)
        _adam(vector, gradient, moments, self._betas, self._steps + 1, learning_rate, clipping)

    def _step_on_device(self, target: Tensor, learning_rate: float) -> None:
        gradient = self._gradient
        if self._max_norm is not None:
            gradient /= torch.linalg.vector_norm(gradient).div_(self._max_norm).clamp_(min=1)
        adam(
            params=[target],
            grads=[gradient],
            exp_avgs=[self._mean],
            exp_avg_sqs=[self._mean_square],
            max_exp_avg_sqs=[],
            state_steps=[self._vector.new_full((), self._steps)],
            fused=True,
            amsgrad=False,
            beta1=self._betas[0],
            beta2=self._betas[1],
            lr=learning_rate,
            weight_decay=0.0,
            eps=EPSILON,
            maximize=False,
        )
        gradient.zero_()


@kernel
def _adam(
    vector: Rows[Float32],
    gradient: Rows[Float32],
    moments: tuple[Rows[Float32], Rows[Float32]],
    betas: tuple[float, float],
    steps: float,
    learning_rate: float,
    clipping: float,
) -> None:
    """Every number in the loop is float32, so that twice as many fit in a vector register."""
    mean, mean_square = moments
    step_size = f32(learning_rate / (1 - betas[0] ** steps))
    bias_correction = f32(1 / (1 - betas[1] ** steps))
    for index in range(len(vector)):
        grad = gradient[index] * f32(clipping)
        first = mean[index] + (grad - mean[index]) * f32(1 - betas[0])
        second = mean_square[index] + (grad * grad - mean_square[index]) * f32(1 - betas[1])
        vector[index] -= step_size * first / (math.sqrt(second * bias_correction) + f32(EPSILON))
        mean[index], mean_square[index], gradient[index] = first, second, 0
