"""A run's metrics, from the report's record."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from pgcc.lab.publishing.keys import key

# All from one frame. On a whole recording, the tracker flatters even an untrained network.
PAPER_CNN, OURS, SHIPPED = "pgcc-cnn", "trained-frame", "pgcc-frame"
_STEPS = {"snr_db": ("snr_db", 1), "rt60_s": ("rt60_ms", 1000)}  # MLflow's steps are integers


class Point(NamedTuple):
    key: str
    value: float
    step: int = 0


@dataclass(frozen=True)
class Figure:
    key: str
    measure: str
    estimator: str
    is_charted: bool = True  # in the saved view


# MLflow lists metrics by name, and Compare plots the first: hence the numbers.
HEADLINE = (
    Figure("1 CNN RMSE over GCC-PHAT", "ratio", PAPER_CNN),
    Figure("2 Our missed speech", "missed_speech", OURS),
    Figure("3 Our RMSE over GCC-PHAT", "ratio", OURS),
    Figure("4 Shipped RMSE over GCC-PHAT", "ratio", SHIPPED, is_charted=False),
    Figure("5 GCC-PHAT RMSE in ms", "rmse_ms", "gcc-phat", is_charted=False),
)


def curve_key(scenario: str, measure: str, axis: str, name: str) -> str:
    return key(f"{scenario}_{measure}_by_{_STEPS[axis][0]}", name)


def _published(name: str) -> str:
    return f"{name} in the paper"


def _group(prefix: str, values: dict[str, float | None]) -> Iterator[Point]:
    return (Point(key(prefix, name), value) for name, value in values.items() if value is not None)


def headline(record: dict[str, Any]) -> dict[Figure, float]:
    """Those that this run has."""
    means = record["headline"]
    return {
        figure: means[figure.measure][figure.estimator]
        for figure in HEADLINE
        if figure.estimator in means.get(figure.measure, {})
    }


def _means(record: dict[str, Any]) -> Iterator[Point]:
    yield from (Point(figure.key, value) for figure, value in headline(record).items())
    for measure, values in record["headline"].items():
        yield from _group(f"summary_{measure}", values)
    for scenario, figures in record.get("default_settings", {}).items():
        for name, values in figures.items():
            yield from _group(f"{scenario}_{name}", values)
    for name, row in record.get("table_4", {}).items():
        both = {name: row["rmse_ms"], _published(name): row["paper_rmse_ms"]}
        yield from _group("table_4_rmse_ms", both)


def _recordings(record: dict[str, Any]) -> Iterator[Point]:
    for folder, estimators in record.get("recordings", {}).items():
        for name, figures in estimators.items():
            for figure, value in figures.items():
                yield from _group(f"real_{folder}_{figure}", {name: value})
    for folder, moments in (record.get("adaptation") or {}).get("held_out", {}).items():
        for moment in ("before", "after"):
            for figure, value in moments[moment].items():
                yield from _group(f"adaptation_{folder}_{figure}", {moment: value})


def _curves(record: dict[str, Any]) -> Iterator[Point]:
    for curves in record["curves"]:
        published = {_published(name): line for name, line in curves["published"].items()}
        for name, line in (curves["lines"] | published).items():
            name = curve_key(curves["scenario"], curves["measure"], curves["axis"], name)
            scale = _STEPS[curves["axis"]][1]
            yield from (Point(name, value, round(float(at) * scale)) for at, value in line.items())


def _losses(record: dict[str, Any]) -> Iterator[Point]:
    """Seeds go by their rank, so that runs with other seeds overlay."""
    ranks: Counter[str] = Counter()
    for model, training in record["training"].items():
        network = model.partition("/")[0]
        ranks[network] += 1
        name = network if ranks[network] == 1 else f"{network} {ranks[network]}"
        for epoch, losses in enumerate(training["history"], 1):
            yield from (Point(key(loss, name), value, epoch) for loss, value in losses.items())


def metrics(record: dict[str, Any]) -> list[Point]:
    return [*_means(record), *_recordings(record), *_curves(record), *_losses(record)]
