"""Matrix products, each by the library that is quickest for it.

PyTorch gives float32 products to MKL, which leaves AVX-512 unused on AMD's processors. oneDNN,
which PyTorch also holds, uses it on any. It has no gradient, so call these with autograd off.
"""

import torch
from torch import Tensor, nn

LEAST_MULTIPLICATIONS = 2**19  # in one product; below this, oneDNN's longer call costs more

# PyTorch's compiler calls oneDNN by this name. There is no public one that takes ordinary tensors.
_ONEDNN_LINEAR = (
    torch.ops.mkldnn._linear_pointwise.default
    if torch.backends.cpu.get_cpu_capability() == "AVX512"
    and hasattr(torch.ops.mkldnn, "_linear_pointwise")
    else None
)


def linear(inputs: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """`inputs @ weight.T + bias`."""
    if _ONEDNN_LINEAR is None or not _suits_onednn(inputs, weight.size(0)):
        return nn.functional.linear(inputs, weight, bias)
    outputs: Tensor = _ONEDNN_LINEAR(inputs, weight, bias, "none", [], "")
    return outputs


def sum_outer_products(left: Tensor, right: Tensor, out: Tensor) -> None:
    """Set `out` to `left.T @ right`, whatever its number format."""
    if _ONEDNN_LINEAR is not None and _suits_onednn(left, right.size(1)):
        # oneDNN copies its first argument to transpose it, so that had better be the narrower.
        if left.size(1) > right.size(1):
            left, right, out = right, left, out.t()
        out.copy_(linear(left.t(), right.t()))
    elif left.dtype is out.dtype:
        torch.mm(left.t(), right, out=out)
    else:
        out.copy_(torch.mm(left.t(), right))


def _suits_onednn(factor: Tensor, other_side: int) -> bool:
    large = factor.numel() * other_side >= LEAST_MULTIPLICATIONS
    return large and factor.dtype is torch.float32 and factor.is_cpu
