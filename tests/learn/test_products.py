import pytest
import torch

from oresund.learn import products

# As (batch, inputs, outputs): too small for oneDNN, and large with either side the narrower.
SIZES = [(7, 5, 3), (1, 1024, 512), (513, 67, 129), (513, 129, 67), (4096, 128, 1)]
PRECISIONS = [(torch.float32, 1e-5), (torch.bfloat16, 0.01)]

pytestmark = [
    pytest.mark.parametrize("sizes", SIZES),
    pytest.mark.parametrize(("dtype", "tolerance"), PRECISIONS),
]


@pytest.fixture(autouse=True, params=["as here", "without oneDNN"])
def _library(request, monkeypatch):
    if request.param == "without oneDNN":
        monkeypatch.setattr(products, "_ONEDNN_LINEAR", None)


def normal(dtype, *shapes):
    generator = torch.Generator().manual_seed(0)
    return [torch.randn(shape, generator=generator).to(dtype) for shape in shapes]


def error(found, exact):
    assert found.shape == exact.shape
    return (found - exact).norm() / exact.norm()


def test_linear_matches_double_precision(sizes, dtype, tolerance):
    batch, before, after = sizes
    inputs, weight, bias = normal(dtype, (batch, before), (after, before), (after,))
    exact = inputs.double() @ weight.double().T
    assert error(products.linear(inputs, weight, bias), exact + bias) < tolerance
    assert error(products.linear(inputs, weight.T.contiguous().T), exact) < tolerance


def test_outer_products_match_double_precision(sizes, dtype, tolerance):
    batch, before, after = sizes
    inputs, slopes = normal(dtype, (batch, before), (batch, after))
    for laid_out in slopes, slopes.T.contiguous().T:  # a head's slopes have the batch last
        found = torch.full((after, before), torch.nan)
        products.sum_outer_products(laid_out, inputs, found)
        assert error(found, slopes.double().T @ inputs.double()) < tolerance
