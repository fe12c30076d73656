"""Training state as a flat dict of tensors, so that a checkpoint needs no pickle."""

import json
from collections.abc import Iterator, Mapping
from typing import Any, ClassVar

import numpy as np
import torch
from torch import Tensor, nn

from oresund.errors import OresundError

GENERATOR_BYTES = 256  # a generator's JSON is padded to this, so that its shape is fixed


class Stateful:
    """Names the attributes that a checkpoint holds.

    Each is a number, array, tensor, module, NumPy generator, `Stateful` or None.
    """

    SAVED: ClassVar[tuple[str, ...]] = ()
    SAVED_WITH_ENVS: ClassVar[tuple[str, ...]] = ()
    """Those that describe episodes under way, and are void if the envs start afresh."""


def capture(root: Stateful) -> dict[str, Tensor]:
    """Copy out everything that `root` and its parts name."""
    return copies(_views(root, with_envs=True))


def reinstate(root: Stateful, tensors: Mapping[str, Tensor], *, with_envs: bool) -> None:
    """Undo `capture`. Nothing changes unless every tensor fits."""
    check_fit(shapes_of(_views(root, with_envs)), tensors, "training state")
    for key, owner, name in _leaves(root, with_envs):
        value = getattr(owner, name)
        if isinstance(value, nn.Module):
            value.load_state_dict({part: tensors[f"{key}.{part}"] for part in value.state_dict()})
        elif isinstance(value, np.random.Generator):
            _set_generator(value, tensors[key])
        elif isinstance(value, int | float):
            setattr(owner, name, tensors[key].item())
        else:
            torch.as_tensor(value).copy_(tensors[key])


def copies(tensors: Mapping[str, Tensor]) -> dict[str, Tensor]:
    """Contiguous copies on the CPU that share no memory, as safetensors requires."""
    return {
        key: tensor.detach().to("cpu", copy=True, memory_format=torch.contiguous_format)
        for key, tensor in tensors.items()
    }


def shapes_of(tensors: Mapping[str, Tensor]) -> dict[str, tuple[int, ...]]:
    return {key: tensor.shape for key, tensor in tensors.items()}


def check_fit(
    expected: Mapping[str, tuple[int, ...]], given: Mapping[str, Tensor], what: str
) -> None:
    """Raise unless `given` has each expected tensor in its shape."""
    for key, shape in expected.items():
        if key not in given or given[key].shape != shape:
            found = f"has shape {tuple(given[key].shape)}" if key in given else "is missing"
            raise OresundError(
                f"cannot use the saved {what}: {key!r} should have shape {tuple(shape)} "
                f"and {found}. Use the same settings, env and network as when saving."
            )


def _set_generator(generator: np.random.Generator, text: Tensor) -> None:
    try:
        generator.bit_generator.state = json.loads(bytes(text.tolist()))
    except (ArithmeticError, KeyError, TypeError, ValueError) as error:
        raise OresundError("cannot use the saved training state: it is damaged.") from error


def _leaves(owner: Stateful, with_envs: bool, prefix: str = "") -> Iterator[tuple[str, Any, str]]:
    """Yield the key, owner and attribute name of each saved value."""
    for name in owner.SAVED + (owner.SAVED_WITH_ENVS if with_envs else ()):
        key, value = prefix + name.lstrip("_"), getattr(owner, name)
        if isinstance(value, Stateful):
            yield from _leaves(value, with_envs, f"{key}.")
        elif value is not None:
            yield key, owner, name


def _views(root: Stateful, with_envs: bool) -> dict[str, Tensor]:
    views: dict[str, Tensor] = {}
    for key, owner, name in _leaves(root, with_envs):
        value = getattr(owner, name)
        if isinstance(value, nn.Module):
            views |= value.state_dict(prefix=f"{key}.")
        elif isinstance(value, np.random.Generator):
            text = json.dumps(value.bit_generator.state).ljust(GENERATOR_BYTES)
            views[key] = torch.tensor(list(text.encode()), dtype=torch.uint8)
        else:
            dtype = torch.float64 if isinstance(value, float) else None
            views[key] = torch.as_tensor(value, dtype=dtype)
    return views
