import numpy as np
import pytest
import torch

from pgcc.features.spectra import split_frames
from pgcc.lab.augmentation.mixing import Clips
from pgcc.lab.models.evidence.data import as_batch
from pgcc.lab.models.evidence.network import EvidenceNet
from pgcc.lab.models.evidence.optimiser import orthogonalised, warm_up_and_decay
from pgcc.lab.models.paper.cnn import Network
from tests.signals import planted


def test_the_papers_cnn_has_4_19_million_parameters():
    assert sum(weights.numel() for weights in Network(11, 19).parameters()) == pytest.approx(
        4.19e6, abs=5e3
    )


@pytest.mark.parametrize("shape", [(1, 3), (3, 19), (4, 5), (11, 19), (12, 11)])
def test_any_matrix_size_gives_one_delay_a_frame(shape):
    network, matrices = Network(*shape), torch.randn(3, *shape)
    assert network(matrices).shape == network.eval()(matrices).shape == (3,)


def outputs(network, audio):
    frames = split_frames(audio[8192:16384].astype(np.float32), 1024)
    batch = as_batch(Clips(frames, np.zeros(1), np.ones(8), spacing_m=0.2))
    with torch.no_grad():
        return network(**batch.inputs)


@pytest.fixture
def untrained():
    torch.manual_seed(0)
    return EvidenceNet(16, 8).eval()


def test_swapping_the_channels_mirrors_our_networks_scores(untrained):
    alone, increment, speech = outputs(untrained, planted(3.3))
    swapped = outputs(untrained, planted(3.3)[:, ::-1])
    assert (alone - alone.flip(1)).abs().max() > 0.1
    mirrored = (alone.flip(1), increment.flip(1), speech)
    torch.testing.assert_close(swapped, mirrored, atol=1e-3, rtol=0)


def test_a_channels_gain_changes_none_of_our_networks_scores(untrained):
    quiet = outputs(untrained, planted(3.3) * [0.01, 0.5])
    torch.testing.assert_close(quiet, outputs(untrained, planted(3.3)), atol=1e-3, rtol=0)


def test_muon_evens_out_singular_values():
    torch.manual_seed(0)
    values = torch.linalg.svdvals(orthogonalised(torch.randn(40, 10) * torch.logspace(-1, 0, 10)))
    assert 0.6 < values.min() < values.max() < 1.25


@pytest.mark.parametrize(
    ("progress", "factor"), [(0, 0), (0.01, 0.5), (0.1, 1), (0.6, 0.5), (1, 0)]
)
def test_the_learning_rate_rises_holds_and_falls(progress, factor):
    assert warm_up_and_decay(progress) == pytest.approx(factor)


def test_pairs_that_share_cues_get_the_scores_that_each_would_alone(untrained):
    frames = split_frames(planted(3.3)[8192:16384].astype(np.float32), 1024)
    one = as_batch(Clips(frames, np.zeros(1), np.ones(8), spacing_m=0.2)).inputs
    other = one | {"long": -one["long"], "places": one["places"] / 2}
    both = one | {name: torch.cat([one[name], other[name]]) for name in ("short", "long", "places")}
    apart = [torch.cat(each) for each in zip(untrained(**one), untrained(**other), strict=True)]
    torch.testing.assert_close(list(untrained(**both)), apart, atol=1e-4, rtol=0)
