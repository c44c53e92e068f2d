"""How many of a recording's labelled talkers are found, and how many others are invented."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from pgcc._types import Array
from pgcc.labelled.recording import LabelledRecording
from pgcc.labelled.scoring import Sums, complaints, errors_deg, ratio
from pgcc.results import Talkers

FOUND_DEG = 15


@dataclass(frozen=True)
class TalkerScore(Sums):
    files: int = 0
    warned_files: int = 0
    labels: int = 0
    found_labels: int = 0
    ids: int = 0
    invented_ids: int = 0
    error_sum_deg: float = 0

    def figures(self) -> dict[str, float]:
        return {
            "labels": self.labels,
            "ids": self.ids,
            "found": ratio(self.found_labels, self.labels),
            "invented": ratio(self.invented_ids, self.ids),
            "error_deg": ratio(self.error_sum_deg, self.found_labels),
            "warned": ratio(self.warned_files, self.files),
        }


def _nearest_first(errors: Array) -> dict[int, float]:
    """The error of each row that gets a column of its own within `FOUND_DEG`."""
    left, matches = errors.copy(), {}
    while left.size and left.min() <= FOUND_DEG:
        row, column = np.unravel_index(left.argmin(), left.shape)
        matches[int(row)] = float(left[row, column])
        left[row], left[:, column] = np.inf, np.inf
    return matches


def score_talkers(recording: LabelledRecording, found: Talkers) -> TalkerScore:
    """The labels that share a span of time are matched with the summary of that span."""
    spans = defaultdict(list)
    for label in recording.labels:
        spans[label.start_s, label.end_s].append(label.azimuth_deg)
    real, errors = set(), list[float]()
    for (start_s, end_s), truth_deg in spans.items():
        summary = found.rows((found.time_s >= start_s) & (found.time_s < end_s)).summary()
        answers = [(each["azimuth_deg"], each.get("mirror_deg", np.nan)) for each in summary]
        azimuth_deg, mirror_deg = np.reshape(answers, (-1, 2)).T
        matches = _nearest_first(errors_deg(azimuth_deg, mirror_deg, np.array(truth_deg)))
        real |= {summary[row]["talker"] for row in matches}
        errors += matches.values()
    ids = len(found.by_talker())
    return TalkerScore(
        files=1,
        warned_files=int(bool(complaints(found))),
        labels=len(recording.labels),
        found_labels=len(errors),
        ids=ids,
        invented_ids=ids - len(real),
        error_sum_deg=sum(errors),
    )
