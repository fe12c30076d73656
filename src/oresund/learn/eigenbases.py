"""The rotations that turn Adam into SOAP (Vyas et al., 2024; arXiv 2409.11321).

Adam scales each weight's step alone, so correlated inputs slow it down. SOAP runs it in the
eigenbases of the covariances of a matrix's gradient, where they are nearly uncorrelated.
"""

from collections.abc import Iterator, Sequence

import torch
from torch import Tensor, nn

MAX_SIDE = 1024  # a longer side of a matrix is not rotated, as the cost grows with its cube
COVARIANCE_PERIOD, REFRESH_PERIOD = 4, 40  # gradient steps
COVARIANCE_DECAY = 0.97


class _Side(nn.Module):
    """The covariance of a gradient's rows or of its columns, and its eigenvectors as rows."""

    covariance: Tensor
    basis: Tensor

    def __init__(self, length: int) -> None:
        super().__init__()
        self.register_buffer("covariance", torch.zeros(length, length))
        self.register_buffer("basis", torch.eye(length))

    def refresh(self) -> None:
        # In float32 the solver can fail on the repeated eigenvalues of inputs that are always 0.
        covariance = self.covariance.cpu().double()
        if covariance.isfinite().all():  # if not, the learner reports that it has diverged
            self.basis.copy_(torch.linalg.eigh(covariance).eigenvectors.T)


class Eigenbases(nn.Module):
    """Rotates the matrices within a flat vector of parameters, gradients or moments, in place."""

    def __init__(self, shapes: Sequence[torch.Size]) -> None:
        super().__init__()
        self.sides = nn.ModuleList()
        self._places: list[tuple[slice, torch.Size, int]] = []
        end = 0
        for shape in shapes:
            start, end = end, end + shape.numel()
            for axis, length in enumerate(shape if len(shape) == 2 else ()):
                if 1 < length <= MAX_SIDE:
                    self.sides.append(_Side(length))
                    self._places.append((slice(start, end), shape, axis))

    def update(self, gradient: Tensor, momentum: Tensor, steps: int) -> None:
        """Take account of an unrotated gradient. The rotated `momentum` follows any new basis."""
        if steps % COVARIANCE_PERIOD == 0:
            for side, rows in self._rows(gradient):
                side.covariance.addmm_(rows, rows.T, beta=COVARIANCE_DECAY)
        if steps % REFRESH_PERIOD == 0:
            self.rotate_back(momentum)
            for side, _ in self._rows(gradient):
                side.refresh()
            self.rotate(momentum)

    def rotate(self, vector: Tensor) -> None:
        for side, rows in self._rows(vector):
            rows.copy_(side.basis @ rows)

    def rotate_back(self, vector: Tensor) -> None:
        for side, rows in self._rows(vector):
            rows.copy_(side.basis.T @ rows)

    def _rows(self, vector: Tensor) -> Iterator[tuple[_Side, Tensor]]:
        """Each side, with a view of its matrix in which that side counts the rows."""
        for side, (span, shape, axis) in zip(self.sides, self._places, strict=True):
            assert isinstance(side, _Side)
            yield side, vector[span].view(shape).transpose(0, axis)
