"""The scores of labelled folders, and the reports of them."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from pgcc.errors import require
from pgcc.lab.evaluation import peers
from pgcc.lab.evaluation.folders import CLASSICAL
from pgcc.lab.reporting import markup, recordings

_RANGES = {"error_deg": 180, "summary_error_deg": 180, "missed": 1, "false": 1, "warned": 1}


def scores(found: dict[str, Any], files: Iterable[str], networks: Iterable[str]) -> None:
    """Each estimator is there once for each file and for all, with figures that can be true."""
    estimators = {CLASSICAL, *networks, *peers.ABOUT} - found["left_out"].keys()
    keys = [(row["file"], row["estimator"]) for row in found["rows"]]
    require(len(set(keys)) == len(keys), "a row is there twice")
    expected = {(file, name) for file in (None, *files) for name in estimators}
    odd = sorted(expected.symmetric_difference(keys), key=str)
    require(not odd, f"rows are missing or unknown, by file and estimator: {odd[:3]}")
    for key, row in zip(keys, found["rows"], strict=True):
        require(row["frames"] > 0, f"the row {key} is empty")
        for name, most in _RANGES.items():
            require(0 <= (row[name] or 0) <= most, f"the row {key} has {name} = {row[name]}")


def csv_file(
    path: Path, folders: dict[str, Any], test_sets: dict[str, str], origin: dict[str, str]
) -> None:
    table = recordings.recording_table(folders)
    expected = markup.csv(table.assign(test_set=table["recordings"].map(test_sets), **origin))
    require(path.read_text(encoding="utf-8") == expected, "it is not what the scores give")


def summary(found: dict[str, Any], folders: dict[str, Any]) -> None:
    """``found`` has every folder, and may leave out estimators."""
    expected = recordings.summary(recordings.recording_table(folders))
    require(found.keys() == expected.keys(), f"it has the recordings {list(found)}")
    for folder, estimators in found.items():
        for name, figures in estimators.items():
            due = expected[folder].get(name)
            require(figures == due, f"{folder}.{name} is {figures}, but the scores give {due}")
