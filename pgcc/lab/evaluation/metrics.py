"""From each frame's answer and truth to a condition's figures."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pgcc._types import Array
from pgcc.geometry.vectors import wrapped
from pgcc.lab.common import seeding

_RESAMPLINGS = 1000


@dataclass(frozen=True)
class Trial:
    """An estimator's frames of one utterance: in ms for a pair, in degrees for an array."""

    answer: Array
    truth: Array
    spread: Array
    active: Array
    speech: Array
    counted: (
        Array  # frames after a change of talker; for an array, those that all estimators answer
    )


def _pooled(trials: Sequence[Trial]) -> Trial:
    return Trial(
        *(
            np.concatenate(column)
            for column in zip(*(vars(trial).values() for trial in trials), strict=True)
        )
    )


def _share(flags: Array) -> float | None:
    return float(flags.mean()) if len(flags) else None


def rmse_interval(squared_sums: Array, counts: Array) -> tuple[float, float]:
    """95 % bootstrap interval. It resamples utterances, since their frames are not independent."""
    draws = seeding.generator("bootstrap").integers(len(counts), size=(_RESAMPLINGS, len(counts)))
    low, high = np.percentile(
        np.sqrt(squared_sums[draws].sum(axis=1) / counts[draws].sum(axis=1)), [2.5, 97.5]
    )
    return float(low), float(high)


def _honesty(pool: Trial, error: Array) -> dict[str, float | None]:
    return {
        "speech_active": _share(pool.active[pool.speech]),
        "within_two_std": _share((np.abs(error) <= 2 * pool.spread)[pool.active]),
    }


def delay_metrics(
    trials: Sequence[Trial], sample_ms: float, speed_of_sound: float
) -> dict[str, float | None]:
    """Errors pooled over all frames, active or not."""
    pool = _pooled(trials)
    error = pool.answer - pool.truth
    squared = np.array([np.sum((trial.answer - trial.truth) ** 2) for trial in trials])
    low, high = rmse_interval(squared, np.array([len(trial.truth) for trial in trials]))
    outward = (error * np.sign(pool.truth))[pool.active]
    return {
        "frames": len(error),
        "rmse_ms": float(np.sqrt(np.mean(error**2))),
        "rmse_low_ms": low,
        "rmse_high_ms": high,
        "mae_ms": float(np.abs(error).mean()),
        "within_one_sample": _share(np.abs(error) <= sample_ms),
        "within_10_cm": _share(np.abs(error) < 100 / speed_of_sound),
        "lean_ms": -float(np.median(outward)) if len(outward) else None,
        **_honesty(pool, error),
    }


def latency_metrics(
    trials: Sequence[Trial], sample_ms: float, frame_ms: float
) -> dict[str, float | None]:
    """From a change of talker to the end of the first frame within one sample of the new one.

    A talker who is never found counts as one frame longer than the utterance.
    """
    found = (np.abs(trial.answer - trial.truth)[trial.counted] <= sample_ms for trial in trials)
    latencies = [frame_ms * (np.append(flags, True).argmax() + 1) for flags in found]
    median, late = np.percentile(latencies, [50, 90], method="inverted_cdf")
    return {"latency_median_ms": float(median), "latency_p90_ms": float(late)}


def azimuth_metrics(trials: Sequence[Trial]) -> dict[str, float | None]:
    pool = _pooled(trials)
    error = np.abs(wrapped(pool.answer - pool.truth))
    return {
        "frames": int(pool.counted.sum()),
        "mae_deg": float(error[pool.counted].mean()),
        "active_within_5_deg": _share(error[pool.active] <= 5),
        **(_honesty(pool, error) if np.isfinite(pool.spread).all() else {}),
    }


def over_seeds(runs: Sequence[dict[str, float | None]]) -> dict[str, float | None]:
    """The mean of each figure over training seeds, and the standard deviation of the RMSE."""
    if len(runs) == 1:
        return runs[0] | {"seeds": 1}
    values = {name: [value for run in runs if (value := run[name]) is not None] for name in runs[0]}
    means = {name: float(np.mean(each)) if each else None for name, each in values.items()}
    spread = float(np.std(values["rmse_ms"], ddof=1)) if "rmse_ms" in values else None
    return means | {"frames": runs[0]["frames"], "seeds": len(runs), "rmse_seed_std_ms": spread}
