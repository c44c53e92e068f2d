"""Answers against several talkers' truth, matched as in the LOCATA challenge."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment

from pgcc._types import Array
from pgcc.geometry.vectors import wrapped
from pgcc.lab.evaluation import intervals
from pgcc.lab.meetings.scenes import FRAME_S, Meeting
from pgcc.labelled.scoring import CLOSE_DEG, MATCH_DEG, complaints
from pgcc.results import Bearings, Talkers

Counts = dict[str, float]

# Each figure is a ratio of two counts. These get an interval, whose ends have these names.
_BOUNDED = {
    "mae_deg": ("error_deg", "matched", "mae_low_deg", "mae_high_deg"),
    "missed_speech": ("missed", "frames", "missed_speech_low", "missed_speech_high"),
    "false_answers": ("false", "frames", "false_answers_low", "false_answers_high"),
    "warned": ("warned", "scenes", "warned_low", "warned_high"),
}
_PLAIN = {
    "within_two_std": ("within_two_std", "matched"),
    "elevation_mae_deg": ("elevation_error_deg", "elevations"),
    "diarisation_error": ("misattributed", "frames"),
    "talker_ids": ("ids", "scenes"),
}


def _matches(errors: Array, frames: Array, talks: Array) -> tuple[Array, Array]:
    """The answers that have a talker, and those talkers. ``errors`` is ``(answers, talkers)``."""
    costs, pairs = np.where((errors <= MATCH_DEG) & talks[frames], errors, 1e4), []
    for rows in np.split(np.arange(len(frames)), np.flatnonzero(np.diff(frames)) + 1):
        answers, talkers = linear_sum_assignment(costs[rows])
        pairs.append(np.stack([rows[answers], talkers]))
    answers, talkers = np.concatenate(pairs, axis=1)
    matched = costs[answers, talkers] <= MATCH_DEG
    return answers[matched], talkers[matched]


def _diarisation(ids: Array, frames: Array, talks: Array) -> Counts:
    """The frames that are missed, added or given to another, with each id taken for one talker."""
    numbers, columns = np.unique(ids, return_inverse=True)
    said = np.zeros((len(talks), len(numbers)), int)
    said[frames, columns] = 1
    shared = said.T @ talks
    right = shared[linear_sum_assignment(shared, maximize=True)].sum()
    wrong = np.maximum(said.sum(axis=1), talks.sum(axis=1)).sum() - right
    return {"misattributed": wrong, "ids": len(numbers)}


def _latency_ms(errors: Array, frames: Array, talks: Array) -> float:
    """From the start of a talker to the end of the first frame with an answer close to them."""
    start = int(talks.argmax())
    close = frames[(errors <= CLOSE_DEG) & (frames >= start)]
    return 1e3 * FRAME_S * (int(close.min(initial=len(talks))) - start + 1)


def counts(scene: Meeting, found: Bearings) -> Counts:
    """Of one scene's active answers. Those in frames with no talker count only in diarisation."""
    rows = np.flatnonzero(found.active)
    frames, talks = (found.time_s[rows] / FRAME_S).astype(int), scene.talks
    errors = np.abs(wrapped(found.azimuth_deg[rows, None] - scene.azimuth_deg[frames]))
    answers, talkers = _matches(errors, frames, talks)
    error = errors[answers, talkers]
    off_level = found.elevation_deg[rows[answers]] - scene.elevation_deg[frames[answers], talkers]
    ids = _diarisation(found.talker[rows], frames, talks) if isinstance(found, Talkers) else {}
    return ids | {
        "scenes": 1,
        "warned": bool(complaints(found)),
        "frames": talks.sum(),
        "matched": len(answers),
        "missed": talks.sum() - len(answers),
        "false": talks[frames].any(axis=1).sum() - len(answers),
        "error_deg": error.sum(),
        "within_two_std": np.sum(error <= 2 * found.std_deg[rows[answers]]),
        "elevations": np.isfinite(off_level).sum(),
        "elevation_error_deg": np.nansum(np.abs(off_level)),
        "latency_ms": _latency_ms(errors[:, -1], frames, talks[:, -1]),
    }


def figures(scenes: Sequence[Counts], *, with_latency: bool) -> dict[str, float]:
    """Pooled over the scenes. What is undefined is NaN."""
    table = pd.DataFrame(scenes, dtype=float)
    resampled = pd.DataFrame(intervals.resampled_totals(table.to_numpy()), columns=table.columns)
    total, found = table.sum(), {}
    with np.errstate(invalid="ignore"):
        for name, (part, whole, *ends) in (_BOUNDED | _PLAIN).items():
            found[name] = total.get(part, np.nan) / total[whole]
            if ends:
                ratios = (resampled[part] / resampled[whole]).to_numpy()
                found |= zip(ends, intervals.bounds(ratios), strict=True)
    if with_latency:
        median, late = np.percentile(table["latency_ms"], [50, 90], method="inverted_cdf")
        found |= {"latency_median_ms": median, "latency_p90_ms": late}
    return found | {
        "frames": int(total["frames"]),
        "missed_plus_false": found["missed_speech"] + found["false_answers"],
    }
