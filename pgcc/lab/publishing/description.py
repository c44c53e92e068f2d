"""The Markdown that MLflow shows on an experiment, a run and a model."""

import re
from collections.abc import Iterator
from typing import Any

from pgcc.lab.publishing import pictures
from pgcc.lab.publishing.metrics import headline
from pgcc.lab.publishing.origin import Origin
from pgcc.lab.publishing.view import NOT_GENAI
from pgcc.models.card import ModelCard

DESCRIPTION_TAG = "mlflow.note.content"
EXPERIMENT_DESCRIPTION = (
    "Rank runs only within a group: each is one test set. Open a run for its verdict and models."
)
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


def _number(value: float | None) -> str:
    return "none" if value is None else f"{value:.3g}"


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


def _judgement(record: dict[str, Any]) -> str:
    figures = [
        f"{figure.key.partition(' ')[2]} **{_number(value)}**"
        for figure, value in headline(record).items()
        if figure.is_charted
    ]
    if not figures:
        return "**Judge it by** `reports/report.html`: without Tables 1 to 3 it has no headline."
    return f"**Judge it by** (lower is better): {'; '.join(figures)}."


def _test_set(test_set: dict[str, str]) -> str:
    return (
        f"**Test set** `{test_set['id']}`: {_plain(test_set['description'])}. "
        "Rank it only against runs with the same one."
    )


def _source(record: dict[str, Any], origin: Origin) -> str:
    code = f"`{origin.commit[:12]}`" if origin.commit else "none"
    if origin.changed:
        more = len(origin.changed) - _NAMED_CHANGES
        names = ", ".join(map(_plain, origin.changed[:_NAMED_CHANGES]))
        code += f", **dirty tree**: {names}" + (f" and {more} more" if more > 0 else "")
    elif origin.commit:
        code += ", clean tree"
    shipped = record.get("shipped_sha256")
    weights = f"SHA-256 `{shipped}`" if shipped else "not scored"
    return f"**Commit** {code}.\n**Shipped weights:** {weights}."


def _meanings(record: dict[str, Any]) -> Iterator[str]:
    lines = record.get("estimators", {})
    if figures := headline(record):
        yield (
            "**The numbered metrics** are means over Tables 1 to 3. The RMSE is of the delay in "
            "every frame, and missed speech is the share of speech frames with no answer."
        )
    yield "\n".join(
        f"- {figure.key} is of `{figure.estimator}`. {_plain(lines.get(figure.estimator, ''))}"
        for figure in figures
    )


def _adaptation(adaptation: dict[str, Any]) -> Iterator[str]:
    def changes(before: dict[str, float], after: dict[str, float]) -> str:
        return ", ".join(
            f"{name} {_number(before.get(name))} → {_number(after.get(name))}"
            for name in before | after
        )

    yield f"**Adapted model** {_plain(adaptation['model'])}, before and after, on held-out data:"
    yield "\n".join(
        f"- {_plain(name)}: {changes(figures['before'], figures['after'])}"
        for name, figures in adaptation["held_out"].items()
    )


def of_run(
    record: dict[str, Any], origin: Origin, run: Any, models: dict[str, str], has_picture: bool
) -> str:
    """``run`` is the run's info, and ``models`` has each model's id by its name."""
    # The page shows about four lines until "Show more" is clicked.
    test_set = [_test_set(record["test_set"])] if "test_set" in record else []
    parts = ["\n".join([_judgement(record), *test_set, _source(record, origin)])]
    parts.append("\n".join(f"- {_plain(sentence)}" for sentence in record.get("verdict", [])))
    if has_picture:
        address = f"get-artifact?path={pictures.IN_DESCRIPTION}&run_uuid={run.run_id}"
        parts.append(f"![GCC-PHAT, the CNN and the paper's curves]({address})")
    if adaptation := record.get("adaptation"):
        parts += _adaptation(adaptation)
    *_, last = models  # ours, or the adapted one if there is one
    parts += [
        *_meanings(record),
        "**Models.** `evidence` is our network, `speech` its speech detector and `talkers` the "
        f"network that tells several apart, as trained in this run. To use {_plain(last)}:",
        _usage(models[last], record["params"]["signal"]["spacing_m"]),
    ]
    page = f"#/experiments/{run.experiment_id}/models"
    parts.append(
        "\n".join(
            f"- [{_plain(name)}]({page}/{model_id}?{NOT_GENAI}): `models:/{model_id}`"
            for name, model_id in models.items()
        )
    )
    text = "\n\n".join(filter(None, parts))
    return text if len(text) <= _LONGEST else text[:_LONGEST].rpartition("\n")[0]


def of_model(name: str, model_id: str, card: ModelCard) -> str:
    low, high = card.spacing_range_m
    kind = {
        "evidence": "our network, which draws on the whole recording",
        "speech": "our speech detector, here with the shipped network",
        "talkers": "our talker network, for `pgcc-phat talkers --method`; `predict` gives the "
        "shipped pair network's answers",
        "matrix": "a network that reads the paper's feature matrix, one frame at a time",
    }[card.kind]
    return (
        f"{_plain(name)} is {kind}. It was trained on {_plain(card.corpus)}, for microphones "
        f"{card.spacings} apart. Its scores are on the source run's page.\n\n"
        + _usage(model_id, min(max(0.2, low), high))
    )
