"""From each frame's answer and truth to a condition's figures. What is undefined is NaN."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from pgcc.geometry.vectors import wrapped
from pgcc.lab.common import seeding
from pgcc.lab.evaluation.trials import PER_FRAME, Trial

Figures = dict[str, float]
_RESAMPLINGS = 1000


def frame_table(trials: Sequence[Trial]) -> pd.DataFrame:
    """A row for each frame of each trial."""
    columns = {
        name: np.concatenate([getattr(trial, name) for trial in trials]) for name in PER_FRAME
    }
    utterance = np.repeat([t.utterance for t in trials], [len(t.answer) for t in trials])
    return pd.DataFrame(columns | {"utterance": utterance})


def _rms(error: "pd.Series[float]") -> float:
    return float(np.sqrt((error**2).mean()))


def _rmse_interval(frames: pd.DataFrame, error: "pd.Series[float]") -> tuple[float, float]:
    """95 % bootstrap interval. It resamples utterances, since their frames are not independent."""
    squared = (error**2).groupby(frames["utterance"], sort=False)
    sums, counts = squared.sum().to_numpy(), squared.size().to_numpy()
    draws = seeding.generator("bootstrap").integers(len(counts), size=(_RESAMPLINGS, len(counts)))
    resampled = np.sqrt(sums[draws].sum(axis=1) / counts[draws].sum(axis=1))
    low, high = np.percentile(resampled, [2.5, 97.5])
    return float(low), float(high)


def _default_settings(
    trials: Sequence[Trial], frames: pd.DataFrame, error: "pd.Series[float]"
) -> Figures:
    """What the gate lets through, how well its spread is calibrated, and how often it warns.

    Simulated microphones are healthy, so every warning counts against the estimator.
    """
    heard = frames["active"][frames["speech"]].mean()
    return {
        "speech_active": heard,
        "missed_speech": 1 - heard,
        "within_two_std": (error.abs() <= 2 * frames["spread"])[frames["active"]].mean(),
        "warned": float(np.mean([bool(trial.warned) for trial in trials])),
    }


def delay_metrics(trials: Sequence[Trial], sample_ms: float, speed_of_sound: float) -> Figures:
    """Errors pooled over all frames, active or not, unless their name says active."""
    frames = frame_table(trials)
    error, active = frames["answer"] - frames["truth"], frames["active"]
    low, high = _rmse_interval(frames, error)
    return {
        "frames": len(frames),
        "rmse_ms": _rms(error),
        "rmse_low_ms": low,
        "rmse_high_ms": high,
        "mae_ms": error.abs().mean(),
        "within_one_sample": (error.abs() <= sample_ms).mean(),
        "within_10_cm": (error.abs() < 100 / speed_of_sound).mean(),
        "lean_ms": -(error * np.sign(frames["truth"]))[active].median(),
        "active_rmse_ms": _rms(error[active]),
        **_default_settings(trials, frames, error),
    }


def latency_metrics(trials: Sequence[Trial], sample_ms: float) -> Figures:
    """From a change of talker to the end of the first frame within one sample of the new one.

    A talker who is never found counts as one frame longer than the utterance.
    """
    frame_ms = 1e3 * trials[0].frame_s
    found = (np.abs(each.answer - each.truth)[each.after_change] <= sample_ms for each in trials)
    latencies = [frame_ms * (np.append(flags, True).argmax() + 1) for flags in found]
    median, late = np.percentile(latencies, [50, 90], method="inverted_cdf")
    return {"latency_median_ms": float(median), "latency_p90_ms": float(late)}


def azimuth_metrics(trials: Sequence[Trial]) -> Figures:
    frames = frame_table(trials)
    error = pd.Series(np.abs(wrapped((frames["answer"] - frames["truth"]).to_numpy())))
    figures = {"frames": int(frames["compared"].sum()), "mae_deg": error[frames["compared"]].mean()}
    if trials[0].warned is None:
        return figures
    return figures | {
        "active_within_5_deg": (error[frames["active"]] <= 5).mean(),
        "active_mae_deg": error[frames["active"]].mean(),
        **_default_settings(trials, frames, error),
    }
