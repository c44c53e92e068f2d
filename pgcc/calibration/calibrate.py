"""Calibration, and how well it holds on recordings that it left out."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from pgcc.calibration.fitting import Fit, errors_s, fit
from pgcc.calibration.measurement import Measurement, measure, rough_offsets_s
from pgcc.errors import InputError, WarningLog, require
from pgcc.geometry.array_file import ArrayChoice
from pgcc.geometry.mic_array import MicArray
from pgcc.geometry.pair import SPEED_OF_SOUND
from pgcc.geometry.vectors import angles_deg
from pgcc.io.audio import FilePath
from pgcc.labelled.folder import LabelledFolder, played, read_folder
from pgcc.labelled.recording import LabelledRecording
from pgcc.labelled.scoring import frame_errors_deg, locate_recording

_LEAST_DIRECTIONS = 4
_LEAST_SPREAD = 0.15  # the RMS of the labels' unit vectors across their main axis
_FOLDS = 12
_LONGEST_RESPONSE_S, _NOISE_S = 0.5, 1.5
_OUTLIER = 4, 0.15  # times the usual error, and a share of the usual spread of the times
_DOUBTFUL_DEG = 15


@dataclass(frozen=True)
class Calibration:
    """``before_deg`` and ``after_deg`` have each file's error with the stated array, and with one
    that was fitted without that file."""

    fit: Fit
    before_deg: dict[str, float]
    after_deg: dict[str, float]
    warnings: tuple[str, ...]

    @property
    def array(self) -> MicArray:
        return self.fit.array


def calibrate(
    folder: FilePath,
    *,
    array: ArrayChoice | None = None,
    speed_of_sound: float = SPEED_OF_SOUND,
    play: FilePath | None = None,
) -> Calibration:
    """Measure a device from a labelled folder: about a dozen recordings, from all around.

    Args:
        folder: Holds the recordings, ``labels.csv`` and ``array.toml``.
        array: The geometry to start from, in place of ``array.toml``.
        speed_of_sound: In m/s.
        play: If the files are impulse responses, speech to play through them.
    """
    labelled = read_folder(folder, array=array, speed_of_sound=speed_of_sound, play=play)
    log = WarningLog()
    stated, measurements = labelled.array, _measure_all(labelled, log)
    folds = _folds(measurements)
    azimuths = sorted({_azimuth_deg(each) for each in measurements})
    require(
        len(folds) > 1 and _is_spread(measurements),
        f"calibration needs a lone talker from {_LEAST_DIRECTIONS} or more directions, well apart "
        f"and in separate files; it could measure these azimuths, in degrees: {azimuths}",
    )
    whole, outliers = _robust_fit(stated, measurements, speed_of_sound)
    reordered = whole.array.channel_numbers != stated.channel_numbers
    is_level = np.ptp([each.toward[2] for each in measurements]) < _LEAST_SPREAD
    if reordered and is_level and stated.shape.kind not in ("line", "level"):
        log.extend(["talkers at one height cannot order microphones that are above one another"])
    log.extend(f"{name} does not fit its label, and is left out of the fit" for name in outliers)

    before_deg, after_deg = {}, {}
    is_speech = {each.file: each.is_speech for each in measurements}
    for left_out in folds:
        others = [each for each in measurements if each.file not in left_out]
        fitted = _robust_fit(stated, others, speed_of_sound)[0].array
        for name in left_out:
            recording = _audible(labelled.recording(name))
            before_deg[name] = _error_deg(recording, is_speech[name])
            after_deg[name] = _error_deg(replace(recording, array=fitted), is_speech[name])
    typical_deg = np.median(list(after_deg.values()))
    require(
        typical_deg <= _DOUBTFUL_DEG,
        f"no calibration holds: recordings that are left out stay {typical_deg:.0f} degrees off; "
        "check the labels and the channels",
    )
    in_order = [{name: each[name] for name in is_speech} for each in (before_deg, after_deg)]
    return Calibration(whole, in_order[0], in_order[1], log.messages)


def _audible(recording: LabelledRecording) -> LabelledRecording:
    """An impulse response, or a clap, is too short for frames; noise keeps its delays."""
    if len(recording.audio) > _LONGEST_RESPONSE_S * recording.sample_rate:
        return recording
    noise = np.random.default_rng(0).standard_normal(round(_NOISE_S * recording.sample_rate))
    return played(recording, noise)


def _measure_all(labelled: LabelledFolder, log: WarningLog) -> list[Measurement]:
    def recordings() -> Iterator[LabelledRecording]:
        return (_audible(each) for each in labelled if each.labels)

    require(any(labelled.labels.values()), "calibration needs labels with an azimuth")
    offsets_s, measurements = rough_offsets_s(recordings()), []
    for recording in recordings():
        log.extend(recording.warnings)
        try:
            found, cause = list(measure(recording, offsets_s)), "it has no clear, lone talker"
        except InputError as error:
            found, cause = [], str(error)
        log.extend([] if found else [f"{recording.name} is left out: {cause}"])
        measurements += found
    return measurements


def _is_spread(measurements: list[Measurement]) -> bool:
    level = np.array([each.toward[:2] for each in measurements]).reshape(-1, 2)
    if len(np.unique(level.round(2), axis=0)) < _LEAST_DIRECTIONS:
        return False
    return bool(np.linalg.svd(level, compute_uv=False)[1] > _LEAST_SPREAD * np.sqrt(len(level)))


def _azimuth_deg(measurement: Measurement) -> int:
    return round(float(angles_deg(measurement.toward)[0]))


def _folds(measurements: list[Measurement]) -> list[list[str]]:
    """Files to leave out together. Those of one azimuth share a fold, and neighbours do not."""
    azimuths = {each.file: _azimuth_deg(each) for each in measurements}
    distinct = sorted(set(azimuths.values()))
    return [
        [name for name, azimuth in azimuths.items() if azimuth in distinct[fold::_FOLDS]]
        for fold in range(min(_FOLDS, len(distinct)))
    ]


def _robust_fit(
    stated: MicArray, measurements: list[Measurement], speed_of_sound: float
) -> tuple[Fit, list[str]]:
    """The fit without the measurements that plainly contradict the others, and their files."""
    kept = list(measurements)
    outliers: list[str] = []
    times_usual, share = _OUTLIER
    least_s = share * np.std([each.arrivals_s for each in kept], axis=0).mean()
    while True:
        found = fit(stated, kept, speed_of_sound)
        errors = errors_s(found.array, stated, kept, speed_of_sound)
        plain = errors.max() > max(times_usual * np.median(errors), least_s)
        if not plain or len(outliers) >= len(measurements) // 5:
            return found, outliers
        outliers.append(kept.pop(errors.argmax()).file)


def _error_deg(recording: LabelledRecording, is_speech: bool) -> float:
    """The median over the labelled frames: the active ones, or else the guesses of all."""
    found = locate_recording(recording, "pgcc-offline" if is_speech else "gcc-phat")
    errors = frame_errors_deg(recording, found).min(axis=1)
    labelled = np.isfinite(errors)
    answered = labelled & found.active
    return float(np.median(errors[answered if answered.any() else labelled]))
