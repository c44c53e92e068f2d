"""When each channel hears a labelled talker, measured without trusting the geometry."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from pgcc._types import Array
from pgcc.diagnostics import messages
from pgcc.diagnostics.faults import Fault
from pgcc.diagnostics.pair_monitor import PairMonitor
from pgcc.errors import InputError, blaming
from pgcc.estimation import methods
from pgcc.estimation.methods import Method
from pgcc.evidence.scorer import Evidence, Frames
from pgcc.features.spectra import TINY
from pgcc.geometry.limits import SPACING_RANGE_M
from pgcc.geometry.pair import FRAME_LENGTH, SAMPLE_RATE, Pair
from pgcc.geometry.pairing import choose_pairs, incidence
from pgcc.geometry.vectors import unit_vectors
from pgcc.io.framing import Framer
from pgcc.labelled.recording import LabelledRecording
from pgcc.tracking.posterior import summit

_LEEWAY = 1.3  # any two channels are taken for a pair this much wider than the array
_NO_FAULT_HERE = (Fault.BEYOND, Fault.IDENTICAL)  # the geometry, or a symmetric simulation
_MOST_PAIRS = 16
_LEAST_FRAMES = 3  # of a talker alone
_SPEECH_SHARE = 0.2  # of the frames; with less, the sound is taken for another kind
_AGREEMENT = 0.25  # of the longest delay: how far the pairs may contradict each other
_OFFSET_WINDOW_S, _LONGEST_OFFSET_S = 20, 0.5
_OFFSET_BAND_HZ = (200, 4000)


@dataclass(frozen=True)
class Measurement:
    file: str
    toward: Array  # the label, as a unit vector
    arrivals_s: Array  # (microphones,) about their mean, in the order of the stated channels
    is_speech: bool


def _frames(recording: LabelledRecording, offsets_s: Array | None) -> Array:
    mics = recording.array.replaced(offsets_s=offsets_s)
    framer = Framer(mics, recording.sample_rate, SAMPLE_RATE, FRAME_LENGTH, spare_ok=False)
    with blaming(recording.name):
        return np.concatenate([framer.push(recording.audio), framer.flush()])


def rough_offsets_s(recordings: Iterable[LabelledRecording]) -> Array:
    """Each channel's usual delay after the first, where that is more than any direction gives."""
    delays_s = []
    for recording in recordings:
        frames = _frames(recording, None)[: _OFFSET_WINDOW_S * SAMPLE_RATE // FRAME_LENGTH]
        size = 2 * max(len(frames) * FRAME_LENGTH, SAMPLE_RATE)
        spectra = np.fft.rfft(np.concatenate(frames, axis=1), size)
        hz, cross = np.fft.rfftfreq(size, 1 / SAMPLE_RATE), spectra * spectra[0].conj()
        cross *= ((hz > _OFFSET_BAND_HZ[0]) & (hz < _OFFSET_BAND_HZ[1])) / (np.abs(cross) + TINY)
        reach = int(_LONGEST_OFFSET_S * SAMPLE_RATE)
        lags = np.arange(-reach, reach + 1)
        delays_s.append(lags[np.abs(np.fft.irfft(cross)[:, lags]).argmax(axis=1)] / SAMPLE_RATE)
    usual_s = np.median(delays_s, axis=0)
    longest_s = recording.array.across_m / recording.speed_of_sound
    return np.asarray(usual_s * (np.abs(usual_s).max() > longest_s))


def measure(recording: LabelledRecording, offsets_s: Array) -> Iterator[Measurement]:
    """One for each label that holds alone for long enough.

    Raises `InputError` where a fault of the channels would be mistaken for geometry.
    """
    mics, frames = recording.array, _frames(recording, offsets_s)
    pair = Pair(min(_LEEWAY * mics.across_m, SPACING_RANGE_M[1]), recording.speed_of_sound)
    pairs = choose_pairs(mics, range(len(mics)), frozenset(mics.pairs), _MOST_PAIRS)
    by_pair = [Frames(frames[:, each], SAMPLE_RATE) for each in pairs]
    for each, shared in zip(pairs, by_pair, strict=True):
        (monitor := PairMonitor(pair, FRAME_LENGTH)).check(shared)
        if faults := [fault for fault in monitor.lasting(True) if fault not in _NO_FAULT_HERE]:
            raise InputError(messages.fault(faults[0], *(mics.channel_numbers[m] for m in each)))

    labelled = recording.labelled((np.arange(len(frames)) + 0.5) * FRAME_LENGTH / SAMPLE_RATE)
    alone = labelled & (labelled.sum(axis=1, keepdims=True) == 1)
    method, lags, evidence = _listen(by_pair, pair, mics.across_m, alone.any(axis=1))
    present = _presence(evidence) > 0
    onto_pairs = incidence(pairs, len(mics))
    for label, heard in zip(recording.labels, alone.T & present, strict=True):
        if heard.sum() < _LEAST_FRAMES:
            continue
        delays = summit(np.stack([each.to_add[heard].sum(axis=0) for each in evidence]), lags)
        arrivals = np.linalg.pinv(onto_pairs) @ delays
        if np.abs(delays - onto_pairs @ arrivals).max() < max(_AGREEMENT * pair.max_lag, 0.5):
            yield Measurement(
                recording.name,
                unit_vectors(label.azimuth_deg, np.nan_to_num(label.elevation_deg)),
                arrivals / SAMPLE_RATE + offsets_s - offsets_s.mean(),
                method.needs_speech,
            )


def _presence(evidence: list[Evidence]) -> Array:
    return np.asarray(np.mean([each.presence for each in evidence], axis=0))


def _listen(
    by_pair: list[Frames], pair: Pair, across_m: float, wanted: Array
) -> tuple[Method, Array, list[Evidence]]:
    """By the network if it hears speech in the ``wanted`` frames, and else by GCC-PHAT."""
    for name in ("pgcc-offline", "gcc-phat"):
        if (method := methods.resolve(name, "offline")).fits(pair):
            scorer = method.scorer(pair, across_m)
            evidence = list(map(scorer.score, by_pair))
            if np.sum(_presence(evidence)[wanted] > 1) >= _SPEECH_SHARE * wanted.sum():
                break
    return method, scorer.lags, evidence
