"""The Markdown that MLflow shows on an experiment, a run and a model."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from pgcc.lab.publishing.metrics import HEADLINE
from pgcc.lab.publishing.origin import Origin
from pgcc.models.card import ModelCard

DESCRIPTION_TAG = "mlflow.note.content"
EXPERIMENT_DESCRIPTION = (
    "Rank runs only within a group: each is one test set. Open a run for its verdict and models."
)
PICTURE_FILE = "overview.png"
_LONGEST = 8000  # MLflow's limit on a tag
_NAMED_CHANGES = 5


def _plain(text: str) -> str:
    """By character references: MLflow's Markdown ignores a backslash before < and in links."""
    special = r"[\\`*\[\]<>|&~$#@]|\b_|_\b|__+|:(?! )|(?<=www)\.|^[-+]"
    return re.sub(
        special,
        lambda found: "".join(f"&#{ord(char)};" for char in found[0]),
        " ".join(text.split()),
    )


def _table(header: list[str], rows: Iterable[list[str]]) -> str:
    lines = [f"| {' | '.join(row)} |" for row in rows]
    head = [f"| {' | '.join(header)} |", "|---" * len(header) + "|"]
    return "\n".join(head + lines) if lines else ""


def _number(value: float | None) -> str:
    return "" if value is None else f"{value:.3g}"


def _usage(model_id: str, spacing_m: float) -> str:
    params = f'{{"sample_rate": rate, "spacing_m": {spacing_m:g}}}'
    return (
        "```python\n"
        f'model = mlflow.pyfunc.load_model("models:/{model_id}")\n'
        'audio, rate = soundfile.read("talk.wav")  # (samples, channels)\n'
        f"table = model.predict(audio, params={params})\n"
        "```\n\n"
        "The table has a row a frame. Set `MLFLOW_TRACKING_URI` to this store first. A model's "
        "`data/pgcc/model.onnx` also works as `pgcc-phat --method`."
    )


def _judgement(record: dict[str, Any]) -> Iterator[str]:
    headline, meanings = record["headline"], record.get("estimators", {})
    rows = [
        [figure.key, _number(value), figure.estimator, _plain(meanings.get(figure.estimator, ""))]
        for figure in HEADLINE
        if (value := headline.get(figure.measure, {}).get(figure.estimator)) is not None
    ]
    if rows:
        yield (
            "**Judge it by** these means over Tables 1 to 3; lower is better. The RMSE is of the "
            "delay in every frame, and missed speech is the share of speech frames with no answer."
        )
        yield _table(["Metric", "Value", "Estimator", "Which is"], rows)
    else:
        yield "**Judge it by** `reports/report.html`: without Tables 1 to 3 it has no headline."
    if test_set := record.get("test_set"):
        yield (
            f"**Test set** `{test_set['id']}`: {_plain(test_set['description'])}. "
            "A run with another test set cannot be ranked against this one."
        )
    yield "\n".join(f"- {_plain(sentence)}" for sentence in record.get("verdict", []))


def _source(record: dict[str, Any], origin: Origin) -> str:
    code = f"commit `{origin.commit[:12]}`" if origin.commit else "no git commit"
    if origin.changed:
        more = len(origin.changed) - _NAMED_CHANGES
        names = ", ".join(map(_plain, origin.changed[:_NAMED_CHANGES]))
        code += f", **dirty tree**: {names}" + (f" and {more} more" if more > 0 else "")
    elif origin.commit:
        code += ", clean tree"
    shipped = record.get("shipped_sha256")
    weights = f"SHA-256 `{shipped}`" if shipped else "not scored"
    return f"**Code:** {code}.\n\n**Shipped weights:** {weights}."


def _adaptation(adaptation: dict[str, Any]) -> Iterator[str]:
    yield f"**Adapted model:** {_plain(adaptation['model'])}, on recordings that were held out."
    yield _table(
        ["Held out", "Figure", "Before", "After"],
        (
            [_plain(name), _plain(figure), _number(moments["before"].get(figure)), _number(after)]
            for name, moments in adaptation["held_out"].items()
            for figure, after in moments["after"].items()
        ),
    )


def of_run(
    record: dict[str, Any], origin: Origin, run: Any, models: dict[str, str], has_picture: bool
) -> str:
    """``run`` is the run's info, and ``models`` has each model's id by its name."""
    parts = [*_judgement(record), _source(record, origin)]
    if has_picture:
        address = f"get-artifact?path=reports/{PICTURE_FILE}&run_uuid={run.run_id}"
        parts.append(f"![GCC-PHAT, the CNN and the paper's curves]({address})")
    parts += [
        "**Models.** `evidence` is our network, as trained in this run.",
        _usage([*models.values()][-1], record["params"]["signal"]["spacing_m"]),
    ]
    if adaptation := record.get("adaptation"):
        parts += _adaptation(adaptation)
    page = f"#/experiments/{run.experiment_id}/models"
    links = (
        [f"[{_plain(name)}]({page}/{id_})", f"`models:/{id_}`"] for name, id_ in models.items()
    )
    text = "\n\n".join(filter(None, [*parts, _table(["Model", "URI"], links)]))
    return text if len(text) <= _LONGEST else text[:_LONGEST].rpartition("\n")[0]


def of_model(name: str, model_id: str, card: ModelCard) -> str:
    low, high = card.spacing_range_m
    span = f"{low:g} m" if low == high else f"{low:g} to {high:g} m"
    kind = {
        "evidence": "our network, which draws on the whole recording",
        "matrix": "a network that reads the paper's feature matrix, one frame at a time",
    }[card.kind]
    return (
        f"{_plain(name)} is {kind}. It was trained on {_plain(card.corpus)}, for microphones "
        f"{span} apart.\n\n{_usage(model_id, min(max(0.2, low), high))}"
    )
