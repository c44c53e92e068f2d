import numpy as np
import pytest

from pgcc.evidence.gcc import gcc_phat
from pgcc.evidence.scorer import Frames
from pgcc.features.matrix import pgcc_matrix
from pgcc.features.spectra import split_frames
from pgcc.geometry.pair import Pair, interpolator
from tests.signals import planted

PAPER = Pair(0.2, 340)
FRAMES = split_frames(planted(3.3, snr_db=5), 1024).astype(np.float32)


def test_the_papers_pair_has_19_lags_and_delays_beyond_them():
    assert PAPER.whole_lags.tolist() == list(range(-9, 10))
    assert PAPER.max_lag == pytest.approx(9.41, abs=0.005)


@pytest.mark.parametrize("beta", [0, 0.3, 1])
def test_literal_rows_are_equation_9(beta):
    first, second = np.fft.fft(FRAMES[9].astype(float))
    cross = first * second.conj()
    expected = np.fft.ifft(cross / np.abs(cross) ** beta).real[PAPER.whole_lags]
    (found,) = pgcc_matrix(FRAMES[9:10], [beta], PAPER.whole_lags, scaled=False)[0]
    np.testing.assert_allclose(found, expected, atol=1e-4 * np.abs(expected).max())


def test_beta_zero_is_the_direct_correlation():
    first, second = FRAMES[9]
    direct = [first @ np.roll(second, lag) for lag in PAPER.whole_lags]
    found = pgcc_matrix(FRAMES[9:10], [0], PAPER.whole_lags, scaled=False)
    np.testing.assert_allclose(found[0, 0], direct, rtol=1e-3)


def test_scaled_rows_ignore_gain_and_mirror_with_the_channels():
    def matrix(frames):
        return pgcc_matrix(frames, [0, 0.5, 1], PAPER.whole_lags)

    np.testing.assert_allclose(matrix(FRAMES * 300), matrix(FRAMES), atol=1e-4)
    np.testing.assert_allclose(matrix(FRAMES[:, ::-1]), matrix(FRAMES)[..., ::-1], atol=1e-4)
    assert not matrix(0 * FRAMES).any()


def test_plain_gcc_phat_is_the_peak_of_the_last_row():
    expected = PAPER.whole_lags[pgcc_matrix(FRAMES, [1], PAPER.whole_lags)[:, 0].argmax(axis=1)]
    found = gcc_phat(PAPER, 1024, plain=True).score(Frames(FRAMES, 16_000)).lag
    np.testing.assert_array_equal(found, expected)


def test_interpolation_is_exact_for_a_parabola():
    lags, at = np.arange(-6, 7) / 2, np.linspace(-2, 2, 33)
    np.testing.assert_allclose(
        (lags - 0.3) ** 2 @ interpolator(lags, at), (at - 0.3) ** 2, atol=1e-5
    )
