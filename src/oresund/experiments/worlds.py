"""A run's worlds in its checkpoint, so that it can go on in the middle of their episodes."""

from __future__ import annotations

import json
import zlib
from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from oresund.experiments.signing import signature

if TYPE_CHECKING:
    from torch import Tensor

    from oresund.envs import VectorEnv
    from oresund.experiments.recipe import Recipe

PACKAGE = Path(__file__).parents[1]
ENGINE = ("kernels", "mission", "game", "sim", "tasks")
HEADS = "heads"
QUICKEST = 1  # of zlib's levels: worlds are mostly zeros, so it is enough


@cache
def engine_version() -> str:
    """A digest of the simulator's sources. Worlds are raw records, which no other can read."""
    sources = (path for name in ENGINE for path in sorted((PACKAGE / name).rglob("*.py")))
    return sha256("".join(path.read_text("utf-8") for path in sources).encode()).hexdigest()[:16]


def save_worlds(envs: VectorEnv) -> tuple[dict[str, int], dict[str, Tensor]]:
    """How much each world can hold, and the bytes of its arrays."""
    import torch

    snapshot = envs.snapshot()
    arrays = {HEADS: snapshot.heads, **snapshot.arrays}
    packed = {name: zlib.compress(array.tobytes(), QUICKEST) for name, array in arrays.items()}
    return {name: int(size) for name, size in snapshot.room._asdict().items()}, {
        name: torch.frombuffer(bytearray(data), dtype=torch.uint8) for name, data in packed.items()
    }


def sign_worlds(recipe: Recipe, sizes: Mapping[str, int], saved: Mapping[str, Tensor]) -> str:
    """Kernels use the numbers in a world as indices, unchecked. So stored worlds are restored only
    if this user stored them, from the same engine, task and options.
    """
    import torch

    task = recipe.task
    terms = [engine_version(), task.name, task.preset, task.digests, recipe.env, sizes]
    described = json.dumps([*terms, recipe.settings.num_envs, sorted(saved)], sort_keys=True)
    tensors = (saved[name].flatten().view(torch.uint8).numpy().tobytes() for name in sorted(saved))
    return signature((described.encode(), *tensors))


def restore_worlds(envs: VectorEnv, sizes: Mapping[str, int], saved: Mapping[str, Tensor]) -> None:
    """Undo `save_worlds`, into envs that were made in the same way and have been reset."""
    fresh = envs.snapshot()
    room = fresh.room._replace(**sizes)
    lengths = room.capacities()
    arrays = {
        name: _unpacked(saved[name], like).reshape(envs.num_envs, lengths.get(name, 0))
        for name, like in fresh.arrays.items()
    }
    heads = _unpacked(saved[HEADS], fresh.heads).reshape(envs.num_envs)
    envs.restore(replace(fresh, room=room, heads=heads, arrays=arrays))


def _unpacked(data: Tensor, like: NDArray[Any]) -> NDArray[Any]:
    return np.frombuffer(zlib.decompress(data.numpy().tobytes()), like.dtype)
