"""Frames, windows and cross-spectra."""

from functools import lru_cache

import numpy as np

from pgcc._types import Array

TINY = np.float32(1e-30)


def split_frames(audio: Array, frame_length: int) -> Array:
    """``(samples, channels)`` to whole, non-overlapping ``(frames, channels, frame_length)``."""
    count, channels = len(audio) // frame_length, audio.shape[1]
    whole = audio[: count * frame_length].reshape(count, frame_length, channels)
    return np.ascontiguousarray(whole.transpose(0, 2, 1))


@lru_cache
def taper(length: int, share: float) -> Array:
    """A Tukey window whose two slopes together take ``share`` of it; 1 is a Hann window."""
    edge = 1 - np.abs((2 * np.arange(length) + 1) / length - 1)
    return np.asarray(np.sin(np.pi / 2 * np.minimum(edge / share, 1)) ** 2, np.float32)


def spectrum(signals: Array) -> Array:
    """The real FFT along the last axis, in the input's precision."""
    # Without a `norm`, numpy computes a float32 FFT in double precision at thrice the cost.
    return np.fft.rfft(signals, norm="ortho")


def short_spectra(frames: Array, windows: int) -> Array:
    """``(..., windows, bins)``, of Hann windows that overlap by half and fill each frame."""
    halves = frames.reshape(*frames.shape[:-1], windows + 1, frames.shape[-1] // (windows + 1))
    joined = np.concatenate([halves[..., :-1, :], halves[..., 1:, :]], axis=-1)
    joined *= taper(joined.shape[-1], 1)
    return spectrum(joined)


def cross_spectrum(spectra: Array) -> Array:
    """``X1 conj(X2)`` of ``(frames, 2, ...)`` spectra."""
    return np.asarray(spectra[:, 0] * spectra[:, 1].conj())


def steering(length: int, lags: Array) -> tuple[Array, Array, Array]:
    """The inverse DFT of a half spectrum at any lags: each bin's share, and its share of the
    ``(bins, lags)`` cosines and sines. A bin stands for two, save 0 Hz and Nyquist."""
    bins = np.arange(length // 2 + 1)
    share = (np.where(2 * bins % length == 0, 1, 2) / length).astype(np.float32)
    phase = 2 * np.pi / length * np.outer(bins, lags)
    cos, sin = (share[:, None] * wave(phase).astype(np.float32) for wave in (np.cos, np.sin))
    return share, cos, sin


def complex_steering(length: int, lags: Array) -> Array:
    """`steering` as one matrix, for a complex64 spectrum viewed as float32."""
    _, cos, sin = steering(length, lags)
    return np.stack([cos, -sin], axis=1).reshape(-1, len(lags))


def levelled(frames: Array, span: Array | None = None) -> Array:
    """Each channel of each frame without its offset and gain: a ``span`` of 1, or all zeros."""
    span = np.ptp(frames, axis=-1) if span is None else span
    centred = frames - np.einsum("...i->...", frames)[..., None] / frames.shape[-1]
    centred *= ((span > 0) / np.maximum(span, np.finfo(span.dtype).tiny))[..., None]
    return np.asarray(centred, np.float32)
