"""MERGED: How a learner uses the machine: its device, number format, memory and global generator.

The least memory that a network's training takes, worked out before any is allocated.
"""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import pairwise

import torch

from oresund.errors import OresundError
from oresund.learn.encoders import stages_of
from oresund.learn.network import Blueprint
from oresund.learn.settings import DQNSettings, NetworkSettings, NeuralSettings, PPOSettings
from oresund.memory import Need

LEAST_PRODUCTS_FOR_BFLOAT16 = 2**24  # in one layer; below this, converting costs more than it saves
LARGEST_BLOCK_THAT_GLIBC_NOTES = 31 * 2**20  # bytes; the limit is 32 MiB with its header


def choose_device(name: str) -> torch.device:
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "cpu"
    device = torch.device(name)
    if device.type == "cuda":
        present = (device.index or 0) < torch.cuda.device_count()
    else:
        present = device.type == "cpu" or torch.backends.mps.is_available()
    if not present:
        raise OresundError(f"PyTorch finds no device {name!r} here. Set device to 'auto'.")
    return device


def choose_dtype(
    precision: str, device: torch.device, trunk: NetworkSettings | None, batch_size: int
) -> torch.dtype:
    """`auto` keeps a user's module (`trunk` is None) in float32, which it was written for."""
    if precision != "auto":
        return torch.bfloat16 if precision == "bfloat16" else torch.float32
    if trunk is None or not has_native_bfloat16(device):
        return torch.float32
    products = batch_size * max(trunk.hidden or (0,)) ** 2
    worthwhile = trunk.kind == "conv" or products >= LEAST_PRODUCTS_FOR_BFLOAT16
    return torch.bfloat16 if worthwhile else torch.float32


def has_native_bfloat16(device: torch.device) -> bool:
    """Emulated bfloat16 is far slower than float32."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    # PyTorch has no public name for this check in the versions that we support.
    supported = getattr(torch.cpu, "_is_avx512_bf16_supported", lambda: False)
    return device.type == "cpu" and bool(supported())


@contextmanager
def borrowed_global_generator(seed: int, device: torch.device) -> Iterator[None]:
    """Seed PyTorch's global generator, and put it back afterwards."""
    gpus = [device] if device.type == "cuda" else []
    with torch.random.fork_rng(gpus):
        torch.default_generator.manual_seed(seed)
        for gpu in gpus:
            with torch.cuda.device(gpu):
                torch.cuda.manual_seed(seed)
        yield


def keep_freed_memory() -> None:
    """Stop glibc from handing each gradient step's scratch memory back to the system.

    Faulting it in again at every step is slow. glibc keeps twice as much as the largest
    block that it has freed, so freeing one untouched block is enough, and harmless elsewhere.
    """
    torch.empty(LARGEST_BLOCK_THAT_GLIBC_NOTES, dtype=torch.uint8)


PARAMETER_BYTES = 16  # a float32 each for the weight, its gradient and Adam's two moments
FEATURE_BYTES = 2  # in bfloat16
ROLLOUT_STEP_BYTES = 48  # besides its inputs: the action, its scores, values and rewards
TRANSITION_INPUT_BYTES = 8  # a float32 before the action and one after
TRANSITION_BYTES = 16  # besides its inputs
REPLAY_COPIES = 2  # a checkpoint makes one


def ppo_needs(blueprint: Blueprint, settings: PPOSettings) -> Iterator[Need]:
    steps = settings.rollout_steps * settings.num_envs
    yield from _network_needs(blueprint, settings, min(settings.batch_size, steps))
    size = steps * (_inputs(blueprint) * FEATURE_BYTES + ROLLOUT_STEP_BYTES)
    yield Need(size, "the rollout", "Lower rollout_steps or num_envs.")


def dqn_needs(blueprint: Blueprint, settings: DQNSettings) -> Iterator[Need]:
    yield from _network_needs(blueprint, settings, settings.batch_size)
    each = REPLAY_COPIES * (_inputs(blueprint) * TRANSITION_INPUT_BYTES + TRANSITION_BYTES)
    yield Need(settings.buffer_size * each, "the replay buffer", "Lower buffer_size.")
    waiting = settings.n_step * settings.num_envs
    yield Need(waiting * each, "the latest steps", "Lower n_step or num_envs.")


def _network_needs(blueprint: Blueprint, settings: NeuralSettings, batch: int) -> Iterator[Need]:
    layers, smaller = list(_layers(blueprint)), "network.hidden or network.channels."
    parameters = sum(weights for weights, _ in layers)
    yield Need(parameters * PARAMETER_BYTES, "the network", f"Lower {smaller}")
    features = _inputs(blueprint) + sum(outputs for _, outputs in layers)
    size = max(batch, settings.num_envs) * features * FEATURE_BYTES
    yield Need(size, "a batch", f"Lower batch_size, num_envs, {smaller}")


def _layers(blueprint: Blueprint) -> Iterator[tuple[int, int]]:
    """The number of weights and of outputs of each layer. A user's module is not counted."""
    if blueprint.trunk is None:
        return
    trunk, shape = blueprint.trunk, blueprint.observations.planes
    if trunk.kind == "conv":
        for stage in stages_of(trunk, shape):
            shape = stage.output_shape
            yield math.prod(stage.weight_shape), math.prod(shape)
    for before, after in pairwise((math.prod(shape), *(trunk.hidden or ()), blueprint.scores)):
        yield before * after, after


def _inputs(blueprint: Blueprint) -> int:
    return math.prod(blueprint.observations.input_shape)
