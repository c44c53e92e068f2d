"""What the earlier stages say of this run, besides its scores."""

import hashlib
import json
from typing import Any

from pgcc.lab.common.storage import read_json, sha256
from pgcc.lab.data.corpus import Corpus
from pgcc.lab.reporting import paper
from stages.common import paths


def training(params: dict[str, Any]) -> dict[str, Any]:
    """By ``<network>/seed-N``."""
    seeds = range(params["seed"], params["seed"] + params["trainer"]["seeds"])
    names = [*params["networks"], paths.SPEECH, paths.TALKERS, paths.EVIDENCE]
    names += [paths.ADAPTED] * ("adapt" in params)
    return {
        f"{model.parent.name}/{model.stem}": read_json(model.with_suffix(".json"))
        | {"sha256": sha256(model)}
        for model in (paths.model(name, seed) for name in names for seed in seeds)
    }


def notes(corpus: Corpus, trained: dict[str, Any], skipped: dict[str, str]) -> list[str]:
    epochs = ", ".join(
        f"{name.removesuffix('/seed-0')} {record['best_epoch']} of {len(record['history'])}"
        for name, record in trained.items()
    )
    return [
        f"{len(corpus.split('train'))} training and {len(corpus.split('test'))} test utterances; "
        f"test speakers, none heard in training: {len(corpus.speakers('test'))}.",
        f"Best epoch on validation: {epochs}.",
        *(f"The scenario {name} was not run: {reason}." for name, reason in skipped.items()),
    ]


def _short_hash(content: object) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:8]


def scenario_test_set(name: str, corpus: Corpus) -> str | None:
    """Equal in two runs if each condition that they share has the same audio in both.

    It is made from the settings, since the audio's last bits differ between machines.
    """
    scenes, scoring = (
        read_json(paths.entry(paths.PLAN, kind, name)) for kind in ("scenes", "scenarios")
    )
    if not scenes:
        return None
    setup = {
        key: value
        for key, value in scoring["scenario"].items()
        if key not in ("room", "rt60_s", "spacing_m", "snr_db")
    }
    speech = [(each.name, each.samples) for each in corpus.split("test")]
    room = scenes.get("rooms_sha256", scenes["room"])
    sounds = [speech, corpus.sample_rate, scoring.get("noise_sha256")]
    return _short_hash([sounds, scenes["seed"], room, scenes["setup"]["room"], setup])


def folder_test_set(name: str) -> str:
    return str(read_json(paths.entry(paths.PLAN, "recordings", name))["folder_sha256"][:8])


def headline_test_set(params: dict[str, Any], corpus: Corpus) -> dict[str, str]:
    """What the means over Tables 1 to 3 were taken on."""
    scenarios = [
        (scenario_test_set(name, corpus), params["scenarios"][name])
        for name in paper.AVERAGED
        if name in params["scenarios"]
    ]
    return {
        "id": _short_hash([scenarios, params["signal"]]),
        "description": f"{len(corpus.split('test'))} utterances of {corpus.name}",
    }
