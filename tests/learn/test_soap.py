import copy

import pytest
import torch
from torch import nn

from oresund.learn import eigenbases
from oresund.learn.eigenbases import REFRESH_PERIOD, Eigenbases
from oresund.learn.optimiser import SOAP_BETAS, Optimiser

SHAPES = [torch.Size(each) for each in ((5, 3), (5,), (2, 3, 2, 2), (4, 1), (2, 7))]
SIZE = sum(each.numel() for each in SHAPES)


@pytest.mark.parametrize("seed", range(5))
def test_rotations_keep_lengths_and_momentum_keeps_its_direction_in_a_new_basis(seed):
    torch.manual_seed(seed)
    bases, original = Eigenbases(SHAPES), torch.randn(SIZE)
    momentum = original.clone()
    for steps in range(2 * REFRESH_PERIOD + 1):
        bases.update(torch.randn(SIZE), momentum, steps)
    assert not torch.allclose(momentum[:15], original[:15], atol=0.1)
    assert torch.equal(momentum[15:44], original[15:44])  # the bias and the convolution
    torch.testing.assert_close(momentum.norm(), original.norm())
    bases.rotate_back(momentum)
    torch.testing.assert_close(momentum, original)


def test_a_lone_gradient_is_rotated_to_its_singular_values():
    gradient = torch.randn(4, 4, generator=torch.Generator().manual_seed(0))
    bases, rotated = Eigenbases([gradient.shape]), gradient.flatten().clone()
    bases.update(rotated, torch.zeros(16), 0)
    bases.rotate(rotated)
    expected = torch.linalg.svdvals(gradient).flip(0).diag()
    torch.testing.assert_close(rotated.view(4, 4).abs(), expected, atol=1e-4, rtol=0)


def test_a_long_side_is_left_as_it_is():
    bases = Eigenbases([torch.Size((3, eigenbases.MAX_SIDE + 1))])
    assert {each.shape for each in bases.state_dict().values()} == {(3, 3)}


def fitted(module, step, steps=200):
    """The last loss of a regression whose inputs are strongly correlated."""
    generator = torch.Generator().manual_seed(0)
    mixing = torch.linalg.qr(torch.randn(16, 16, generator=generator)).Q
    inputs = torch.randn(256, 16, generator=generator) * torch.logspace(1, -1, 16) @ mixing
    targets = inputs @ torch.randn(16, 4, generator=generator)
    for number in range(steps):
        loss = (module(inputs) - targets).square().mean()
        loss.backward()
        step(0.05 * (1 - number / steps))
    return loss.item()


@pytest.mark.parametrize("compiled", [True, False])
def test_soap_fits_correlated_inputs_far_sooner_than_adam(compiled):
    losses = {}
    for kind in ("adam", "soap"):
        torch.manual_seed(0)
        module = nn.Linear(16, 4, bias=False)
        optimiser = Optimiser(module, None, kind)
        optimiser._on_cpu = compiled  # if not, as on a GPU
        losses[kind] = fitted(module, optimiser.step)
    assert losses["soap"] < losses["adam"] / 10


def test_with_nothing_to_rotate_it_is_adam(monkeypatch):
    monkeypatch.setattr(eigenbases, "MAX_SIDE", 0)
    ours = nn.Linear(16, 4)
    theirs = copy.deepcopy(ours)
    adam = torch.optim.Adam(theirs.parameters(), betas=SOAP_BETAS)

    def their_step(learning_rate):
        adam.param_groups[0]["lr"] = learning_rate
        adam.step()
        adam.zero_grad()

    fitted(ours, Optimiser(ours, None, "soap").step, 10)
    fitted(theirs, their_step, 10)
    torch.testing.assert_close(ours.state_dict(), theirs.state_dict(), atol=1e-4, rtol=0)


def test_a_gradient_that_is_not_finite_counts_as_diverging():
    module = nn.Linear(3, 3)
    optimiser = Optimiser(module, None, "soap")
    module.weight.grad.fill_(torch.nan)
    optimiser.step(0.1)
    assert optimiser.has_diverged()
