import pytest
import torch
from torch.nn import functional

from pgcc.lab.models.evidence.muon import orthogonalised
from pgcc.lab.models.paper import winograd
from pgcc.lab.models.paper.cnn import Network


def test_the_papers_cnn_has_4_19_million_parameters():
    assert sum(weights.numel() for weights in Network(11, 19).parameters()) == pytest.approx(
        4.19e6, abs=5e3
    )


@pytest.mark.parametrize("shape", [(1, 3), (3, 19), (4, 5), (11, 19), (12, 11)])
def test_any_matrix_size_gives_one_delay_a_frame(shape):
    network, matrices = Network(*shape), torch.randn(3, *shape)
    assert network(matrices).shape == network.eval()(matrices).shape == (3,)


@pytest.mark.parametrize("shape", [(3, 3), (3, 11), (11, 19), (21, 15)])
def test_winograd_is_a_convolution_forward_and_back(shape):
    torch.manual_seed(0)
    x, weight = (
        torch.randn(2, 5, *shape, requires_grad=True),
        torch.randn(7, 5, 3, 3, requires_grad=True),
    )
    ours, plain = (
        winograd.convolve(x.permute(2, 3, 0, 1), weight).permute(2, 3, 0, 1),
        functional.conv2d(x, weight),
    )
    torch.testing.assert_close(ours, plain, atol=1e-3, rtol=0)
    torch.testing.assert_close(
        *(torch.autograd.grad(y.square().mean(), (x, weight)) for y in (ours, plain)),
        atol=1e-3,
        rtol=0,
    )


def test_both_training_paths_give_the_same_network():
    network, matrices = Network(11, 19), torch.randn(8, 11, 19)
    outputs = []
    for network.unpadded in (True, False):
        torch.manual_seed(0)
        outputs.append(network(matrices))
    torch.testing.assert_close(*outputs, atol=1e-3, rtol=0)


def test_muon_evens_out_singular_values():
    torch.manual_seed(0)
    values = torch.linalg.svdvals(orthogonalised(torch.randn(40, 10) * torch.logspace(-1, 0, 10)))
    assert 0.6 < values.min() < values.max() < 1.25
