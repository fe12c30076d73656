"""How a learner uses the machine: device, dtype, allocator and PyTorch's global generator."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch

from oresund.errors import OresundError
from oresund.learn.settings import NetworkSettings

MIN_PRODUCTS_FOR_BFLOAT16 = 2**24  # in one layer; below this, converting costs more than it saves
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
    worthwhile = trunk.kind == "conv" or products >= MIN_PRODUCTS_FOR_BFLOAT16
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
