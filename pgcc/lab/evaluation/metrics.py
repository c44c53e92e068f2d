"""From each frame's answer and truth to a condition's figures. What is undefined is NaN."""

from collections.abc import Sequence
from dataclasses import astuple
from typing import Any

import numpy as np
import pandas as pd

from pgcc._types import Array
from pgcc.geometry.vectors import wrapped
from pgcc.lab.evaluation import intervals
from pgcc.lab.evaluation.trials import PER_FRAME, Trial
from pgcc.labelled.scoring import Score, overall

Figures = dict[str, float]
_BOUNDED = {  # the figures that get an interval, and the names of its ends
    "error_deg": ("error_low_deg", "error_high_deg"),
    **{name: (f"{name}_low", f"{name}_high") for name in ("missed", "false", "warned")},
}


def frame_table(trials: Sequence[Trial]) -> pd.DataFrame:
    """A row for each frame of each trial."""
    columns = {
        name: np.concatenate([getattr(trial, name) for trial in trials]) for name in PER_FRAME
    }
    utterance = np.repeat([t.utterance for t in trials], [len(t.answer) for t in trials])
    return pd.DataFrame(columns | {"utterance": utterance})


def _rms(error: "pd.Series[float]") -> float:
    return float(np.sqrt((error**2).mean()))


def _mean_interval(values: "pd.Series[Any]", utterance: "pd.Series[str]") -> Array:
    """Of the mean of ``values``, which may cover only some of the rows of ``utterance``."""
    if values.empty:
        return np.full(2, np.nan)
    sums = values.astype(float).groupby(utterance, sort=False).agg(["sum", "size"])
    total, count = intervals.resampled_totals(sums.to_numpy()).T
    return np.array(intervals.bounds(total / count))


def _default_settings(
    trials: Sequence[Trial], frames: pd.DataFrame, error: "pd.Series[float]"
) -> Figures:
    """What the gate lets through, how well its spread is calibrated, and how often it warns.

    Simulated microphones are healthy, so every warning counts against the estimator.
    """
    missed = ~frames["active"][frames["speech"]]
    warned = pd.Series([bool(trial.warned) for trial in trials])
    missed_low, missed_high = _mean_interval(missed, frames["utterance"])
    warned_low, warned_high = _mean_interval(warned, pd.Series([t.utterance for t in trials]))
    return {
        "speech_active": 1 - missed.mean(),
        "missed_speech": missed.mean(),
        "missed_speech_low": missed_low,
        "missed_speech_high": missed_high,
        "within_two_std": (error.abs() <= 2 * frames["spread"])[frames["active"]].mean(),
        "warned": warned.mean(),
        "warned_low": warned_low,
        "warned_high": warned_high,
    }


def delay_metrics(trials: Sequence[Trial], sample_ms: float, speed_of_sound: float) -> Figures:
    """Errors pooled over all frames, active or not, unless their name says active."""
    frames = frame_table(trials)
    error, active = frames["answer"] - frames["truth"], frames["active"]
    low, high = np.sqrt(_mean_interval(error**2, frames["utterance"]))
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
    compared = error[frames["compared"]]
    low, high = _mean_interval(compared, frames["utterance"])
    figures = {
        "frames": len(compared),
        "mae_deg": compared.mean(),
        "mae_low_deg": low,
        "mae_high_deg": high,
    }
    if trials[0].warned is None:
        return figures
    return figures | {
        "active_within_5_deg": (error[frames["active"]] <= 5).mean(),
        "active_mae_deg": error[frames["active"]].mean(),
        **_default_settings(trials, frames, error),
    }


def pooled_figures(files: Sequence[Score]) -> Figures:
    """The figures over these files, with intervals."""
    totals = intervals.resampled_totals(np.array([astuple(score) for score in files]))
    resampled = pd.DataFrame([Score(*total).figures() for total in totals.tolist()])
    figures = overall(files).figures()
    for name, ends in _BOUNDED.items():
        figures |= zip(ends, intervals.bounds(resampled[name].to_numpy()), strict=True)
    return figures
