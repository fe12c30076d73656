"""Conversions between pictures as they are stored, in bytes, and a network's inputs of 0 to 1."""

from collections.abc import Mapping

import torch
from torch import Tensor

from oresund.learn.layers import as_dtype
from oresund.learn.spaces import BRIGHTEST

OBSERVATION_KEYS = (".observations", ".successors")  # the endings of their keys in a state
CHUNK_NUMBERS = 2**20  # converted at a time, because a replay buffer can fill most of the memory


def scale_pictures(pictures: Tensor, dtype: torch.dtype = torch.float32) -> Tensor:
    """A copy with 0 to 255 scaled to 0 to 1. Even bfloat16 holds a byte, so it is rounded once."""
    return pictures.to(dtype, copy=True).mul_(1 / BRIGHTEST)


def as_inputs(batch: Tensor, dtype: torch.dtype) -> Tensor:
    """A stored batch as a network takes it. Only pictures are stored as bytes."""
    return scale_pictures(batch, dtype) if batch.dtype is torch.uint8 else as_dtype(batch, dtype)


def with_byte_pictures(state: Mapping[str, Tensor]) -> dict[str, Tensor]:
    """A training state with its pictures in bytes. Oresund 0.1.0 saved them scaled, in float32."""
    return {
        key: _unscaled(tensor) if key.endswith(OBSERVATION_KEYS) else tensor
        for key, tensor in state.items()
    }


def _unscaled(saved: Tensor) -> Tensor:
    """Undo `scale_pictures`. What it cannot have made is left for the state's checks to judge."""
    if not isinstance(saved, Tensor) or saved.dtype is not torch.float32:
        return saved
    numbers = saved.detach().flatten()
    result = torch.empty_like(numbers, dtype=torch.uint8)
    for start in range(0, len(numbers), CHUNK_NUMBERS):
        part, scaled = (each[start : start + CHUNK_NUMBERS] for each in (result, numbers))
        part.copy_((scaled * BRIGHTEST).round_())
        if not torch.equal(scale_pictures(part), scaled):
            return saved
    return result.view(saved.shape)
