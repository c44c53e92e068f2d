"""Which check reads which output."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from pgcc.estimation.methods import CONTEXTS
from pgcc.lab.checks import bank, corpus, features, meetings, models, recordings, results, scenes
from pgcc.lab.checks.verdicts import Check
from pgcc.lab.common.storage import read_json
from pgcc.lab.data.corpus import MANIFEST, Corpus
from pgcc.lab.estimators import REGISTERED
from pgcc.lab.evaluation.conditions import microphones_of
from pgcc.lab.evaluation.meetings import candidates as meeting_candidates
from pgcc.lab.evaluation.methods import scenario_candidates
from pgcc.lab.reporting import scores
from pgcc.lab.scenarios.settings import RANDOM, Condition, conditions
from pgcc.lab.selection.networks import TrainedNetwork
from pgcc.labelled.folder import read_folder
from stages import planning
from stages.common import paths
from stages.params import Params
from stages.report.record import folder_test_set

_ENDINGS = {"tables.md": "|", "tables.tex": r"\end{table*}", "report.html": "</html>"}


def _speech() -> Corpus:
    return Corpus.open(paths.CORPUS)


def _conditions(params: Params) -> list[Condition]:
    return [each for entry in planning.selected(params).items() for each in conditions(*entry)]


def _speech_and_scenes(params: Params) -> Iterator[Check]:
    split, seed = params.sizes.split, params.seed

    def training(group: str, count: int) -> None:
        room = params.rooms["train"]
        scenes.check(paths.TRAINING_SCENES, group, count, _speech(), group, room, None, seed)

    def test(path: Path, condition: Condition) -> None:
        count = min(split.test, condition.scenario.utterances or split.test)
        if condition.scenario.room == RANDOM:
            return meetings.scenes(path, condition, count, seed)
        room = params.rooms.get(condition.scenario.room)
        scenes.check(path, condition.group, count, _speech(), "test", room, condition, seed)

    speech = partial(corpus.check, paths.CORPUS, params.signal.sample_rate, split.model_dump())
    yield Check(paths.CORPUS / MANIFEST, "speech and split", speech)
    counts = {"train": split.train, "validation": params.sizes.simulate.validation_scenes}
    for group, count in counts.items():
        yield Check(paths.TRAINING_SCENES, group, partial(training, group, count))
    for condition in {(each.name, each.group): each for each in _conditions(params)}.values():
        path = paths.test_scenes(condition.name)
        yield Check(path, condition.group, partial(test, path, condition))


def _features_and_models(params: Params) -> Iterator[Check]:
    def matrices(name: str) -> None:
        described = vars(params.training_pair) | {
            "betas": params.features.betas[name],
            "frame_length": params.signal.frame_length,
            "scaled": params.features.scaled,
        }
        features.check(
            paths.features(name), paths.TRAINING_SCENES, _speech(), described, params.seed
        )

    def model(path: Path, trained_on: Path | None) -> None:
        models.check(path, trained_on, _speech())

    for name in params.features.betas:
        yield Check(paths.features(name), "matrices and labels", partial(matrices, name))
    size = params.sizes.bank
    rooms = partial(bank.check, paths.BANK, size.spacings, size.rooms)
    yield Check(paths.BANK, "rooms and labels", rooms)
    counts = params.sizes.examples.model_dump()
    yield Check(
        paths.EXAMPLES, "inputs and labels", partial(meetings.examples, paths.EXAMPLES, counts)
    )
    inputs = {name: paths.features(network.features) for name, network in params.networks.items()}
    for name in (
        *inputs,
        paths.SPEECH,
        paths.TALKERS,
        paths.EVIDENCE,
        *[paths.ADAPTED] * bool(params.adapt.start),
    ):
        for path in (paths.model(name, seed) for seed in params.seeds):
            yield Check(path, "model against its inputs", partial(model, path, inputs.get(name)))


def _selected_networks(kind: str, name: str) -> list[TrainedNetwork]:
    selected = read_json(paths.entry(paths.SELECTED, kind, name))
    return [TrainedNetwork(**entry) for entry in selected["networks"]]


def _every_condition_is_scored(params: Params) -> None:
    expected = []
    for name, scenario in planning.selected(params).items():
        left_out = read_json(paths.entry(paths.SCORES, "scenarios", name))["left_out"]
        contexts = ["offline"] if scenario.excerpt_samples else CONTEXTS
        networks = _selected_networks("scenarios", name)
        if scenario.room == RANDOM:
            due = [
                each.name for each in meeting_candidates(scenario, networks) if not each.left_out
            ]
            expected += [(condition, due) for condition in conditions(name, scenario)]
            continue
        names = (*REGISTERED, *results.estimator_names(networks, contexts))
        everywhere = [each for each in names if each not in left_out]
        for condition in conditions(name, scenario):
            # One that is left out of some spacings is still due at the others.
            microphones, _ = microphones_of(paths.test_scenes(name), condition)
            candidates = scenario_candidates(scenario, params.signal, networks, microphones)
            here = [each.name for each in candidates if not each.left_out]
            expected.append((condition, everywhere + here))
    results.scores(read_json(paths.ALL_SCORES), expected)


def _scores_and_reports(params: Params) -> Iterator[Check]:
    def headline() -> dict[str, dict[str, float]]:
        return scores.headline(scores.score_table(read_json(paths.ALL_SCORES)))

    def limit(measure: str, name: str, low: float, high: float) -> None:
        results.limit(headline(), measure, name, low, high)

    table, metrics = paths.REPORTS / "results.csv", paths.REPORTS / "metrics.json"
    yield Check(paths.ALL_SCORES, "every condition", partial(_every_condition_is_scored, params))
    against_the_scores = {
        table: lambda: results.results_csv(table, read_json(paths.ALL_SCORES)),
        metrics: lambda: results.summary(read_json(metrics), headline()),
        paths.RUN: lambda: results.summary(read_json(paths.RUN)["headline"], headline()),
    }
    for path, compare in against_the_scores.items():
        yield Check(path, "against the scores", compare)
    for name, ending in _ENDINGS.items():
        path, scenarios = paths.REPORTS / name, set(planning.selected(params))
        yield Check(path, "complete", partial(results.document, path, ending, scenarios))
    for measure, limits in params.sizes.limits.items():
        for name, span in limits.items():
            yield Check(
                metrics, f"limits of {measure}.{name}", partial(limit, measure, name, *span)
            )


def _real_recordings(params: Params) -> Iterator[Check]:
    files = {name: paths.entry(paths.SCORES, "recordings", name) for name in params.recordings}

    def complete(name: str) -> None:
        networks = results.estimator_names(_selected_networks("recordings", name), CONTEXTS)
        labelled = read_folder(params.recordings[name]).labels
        recordings.scores(read_json(files[name]), labelled, networks)

    def folders() -> dict[str, Any]:
        return {name: read_json(file) for name, file in files.items()}

    def table(path: Path) -> None:
        test_sets = {name: folder_test_set(name) for name in files}
        origin = {"corpus": _speech().name, "profile": params.profile}
        recordings.csv_file(path, folders(), test_sets, origin)

    def summary(path: Path) -> None:
        recordings.summary(read_json(path)["recordings"], folders())

    for name, file in files.items():
        yield Check(file, "every file and estimator", partial(complete, name))
    reports = {"recordings.csv": table, "metrics.json": summary, paths.RUN.name: summary}
    for name, compare in reports.items():
        path = paths.REPORTS / name
        yield Check(path, "against the recordings' scores", partial(compare, path))


def checks(params: Params) -> list[Check]:
    return [
        *_speech_and_scenes(params),
        *_features_and_models(params),
        *_scores_and_reports(params),
        *_real_recordings(params),
    ]
