"""A run's params, from the report's record."""

from collections.abc import Iterator
from typing import Any

from pgcc.lab.publishing.keys import key
from pgcc.lab.publishing.store import without_password

TEST_SET = "Test set"  # Compare sorts capitals first, and plots the first params that differ


def _flattened(values: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for name, value in values.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{key(name)}.")
        else:
            yield prefix + key(name), without_password(str(value))


def params(record: dict[str, Any]) -> dict[str, str]:
    settings = dict(record["params"])
    settings["sizes"] = settings.pop("profiles")[settings["profile"]]
    training = next(iter(record["training"].values()))
    settings["resolved"] = {
        name: training[name] for name in ("accelerator", "precision", "threads")
    }
    if test_set := record.get("test_set"):
        settings[TEST_SET] = f"{test_set['description']}, id {test_set['id']}"
    return dict(_flattened(settings))
