"""Check every stage's outputs, and write the verdicts as JUnit XML."""

import json
import subprocess
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from pgcc.errors import InputError, require
from pgcc.geometry.pair import Pair
from pgcc.lab.checks import data_checks, result_checks
from pgcc.lab.common.storage import write_text
from pgcc.lab.data.corpus import MANIFEST, Corpus
from pgcc.lab.evaluation.lineup import lineup
from pgcc.lab.reporting import scores
from pgcc.lab.simulation.scenes import Condition, read_scenes
from stages import paths
from stages.evaluate import entrants
from stages.params import Params
from stages.running import run
from stages.selection import selected

JUNIT = Path("validation.xml")
Check = tuple[Path, str, Callable[[], None]]  # the file, what is checked, and how


def _json(path: Path) -> Any:
    return json.loads(path.read_text(encoding="utf-8"))


def _speech() -> Corpus:
    return Corpus.open(paths.CORPUS)


def _data_checks(params: Params) -> Iterator[Check]:
    sizes, signal, seed = params.sizes, params.signal, params.seed

    def training_scenes(split: str, count: int) -> None:
        data_checks.scenes(
            paths.TRAINING_SCENES, split, count, _speech(), split, params.rooms["train"], None, seed
        )

    def test_scenes(condition: Condition) -> None:
        count = min(sizes.split.test, condition.scenario.utterances or sizes.split.test)
        room = params.rooms.get(condition.scenario.room)
        data_checks.scenes(
            paths.TEST_SCENES, condition.group, count, _speech(), "test", room, condition, seed
        )

    def features(name: str) -> None:
        described = vars(params.training_pair) | {"betas": params.features.betas[name]}
        described |= {"frame_length": signal.frame_length, "scaled": params.features.scaled}
        data_checks.features(
            paths.features(name), paths.TRAINING_SCENES, _speech(), described, seed
        )

    def model(path: Path, features: Path | None) -> None:
        data_checks.model(path, features, _speech(), params.training_pair)

    yield (
        paths.CORPUS / MANIFEST,
        "speech and split",
        partial(data_checks.corpus, paths.CORPUS, signal.sample_rate, sizes.split.model_dump()),
    )
    for split, count in (
        ("train", sizes.split.train),
        ("validation", sizes.simulate.validation_scenes),
    ):
        yield paths.TRAINING_SCENES, split, partial(training_scenes, split, count)
    for group, condition in {condition.group: condition for condition in selected(params)}.items():
        yield paths.TEST_SCENES, group, partial(test_scenes, condition)
    for name in params.features.betas:
        yield paths.features(name), "matrices and labels", partial(features, name)
    yield (
        paths.BANK,
        "rooms and labels",
        partial(data_checks.rooms_bank, paths.BANK, sizes.bank.spacings, sizes.bank.rooms),
    )
    inputs = {name: paths.features(network.features) for name, network in params.networks.items()}
    for name in (*inputs, paths.EVIDENCE):
        for path in (paths.model(name, each) for each in params.seeds):
            yield path, "model against its inputs", partial(model, path, inputs.get(name))


def _result_checks(params: Params) -> Iterator[Check]:
    def complete() -> None:
        field, expected = entrants(params, []), []
        for condition in selected(params):
            pairs = {
                Pair(scene.spacing_m, scene.speed_of_sound)
                for scene in read_scenes(paths.TEST_SCENES, condition.group)
            }
            expected.append((condition, list(lineup(condition, params.signal, field, pairs))))
        result_checks.scores(_json(paths.SCORES), expected)

    def headline() -> dict[str, dict[str, float]]:
        return scores.headline(_json(paths.SCORES))

    def limit(measure: str, name: str, low: float, high: float) -> None:
        result_checks.limit(headline(), measure, name, low, high)

    results, metrics = paths.REPORTS / "results.csv", paths.REPORTS / "metrics.json"
    yield paths.SCORES, "every condition", complete
    yield (
        results,
        "against the scores",
        lambda: result_checks.results_csv(results, _json(paths.SCORES)),
    )
    yield metrics, "against the scores", lambda: result_checks.summary(_json(metrics), headline())
    yield (
        paths.RUN,
        "against the scores",
        lambda: result_checks.summary(_json(paths.RUN)["headline"], headline()),
    )
    for name, ending in (
        ("tables.md", "|"),
        ("tables.tex", r"\end{table*}"),
        ("report.html", "</html>"),
    ):
        path = paths.REPORTS / name
        yield (
            path,
            "whole",
            partial(result_checks.document, path, ending, set(params.sizes.scenarios)),
        )
    for measure, limits in params.sizes.limits.items():
        for name, (low, high) in limits.items():
            yield metrics, f"limits of {measure}.{name}", partial(limit, measure, name, low, high)


def _fresh() -> None:
    status = subprocess.run(
        [sys.executable, "-m", "dvc", "status", "--json"],
        capture_output=True,
        text=True,
        check=False,
    )
    require(status.returncode == 0, f"dvc status failed: {status.stderr.strip()}")
    stale = {
        stage: changes for stage, changes in json.loads(status.stdout).items() if stage != "publish"
    }
    require(not stale, f"stale; run dvc repro: {json.dumps(stale)}")


def output_checks(params: Params) -> list[Check]:
    return [*_data_checks(params), *_result_checks(params)]


def faults(all_checks: list[Check]) -> Iterator[tuple[Path, str, str | None]]:
    for path, name, check in all_checks:
        try:
            check()
            yield path, name, None
        except InputError as error:
            yield path, name, f"{path}: {error}"
        except Exception as error:  # a damaged file can fail in any way, and the others still count
            yield path, name, f"{path}: missing or malformed: {type(error).__name__}: {error}"


def main(params: Params) -> None:
    verdicts = list(
        faults([*output_checks(params), (Path("dvc.lock"), "outputs are up to date", _fresh)])
    )
    failed = [fault for *_, fault in verdicts if fault]
    suite = ElementTree.Element(
        "testsuite", name="validate", tests=str(len(verdicts)), failures=str(len(failed))
    )
    for path, name, fault in verdicts:
        case = ElementTree.SubElement(suite, "testcase", classname=path.as_posix(), name=name)
        if fault:
            ElementTree.SubElement(case, "failure", message="".join(filter(str.isprintable, fault)))
    write_text(JUNIT, ElementTree.tostring(suite, "unicode", xml_declaration=True) + "\n")
    print(
        *(f"FAILED {fault}" for fault in failed),
        f"{len(verdicts) - len(failed)} of {len(verdicts)} checks hold; see {JUNIT}",
        sep="\n",
    )
    sys.exit(bool(failed))


if __name__ == "__main__":
    run(main)
