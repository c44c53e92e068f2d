"""The paper's feature matrix (Salvati, Drioli and Foresti, Interspeech 2021)."""

from collections.abc import Sequence

import numpy as np

from pgcc._types import Array
from pgcc.features.spectra import TINY, cross_spectrum, spectrum, steering


def pgcc_matrix(
    frames: Array, betas: Sequence[float], lags: Array, *, scaled: bool = True
) -> Array:
    """Equations 9 and 10: ``(frames, 2, length)`` to ``(frames, betas, lags)``.

    ``scaled`` divides each row by the sum of its spectral weights, which removes the gain and
    bounds the row by 1. Without it the rows are equation 9 to the letter.
    """
    length = frames.shape[-1]
    cross = cross_spectrum(spectrum(frames.astype(np.float32, copy=False))) * np.float32(length)
    magnitude = np.maximum(np.abs(cross), TINY)
    exponents = np.asarray(betas, np.float32)[:, None]
    weights = np.exp(-exponents * np.log(magnitude)[:, None])

    share, cos, sin = steering(length, lags)
    rows = (weights * cross.real[:, None]) @ cos - (weights * cross.imag[:, None]) @ sin
    if scaled:
        rows /= np.maximum((weights * magnitude[:, None]) @ share, TINY)[..., None]
    return np.asarray(rows)
