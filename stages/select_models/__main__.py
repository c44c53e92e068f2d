from collections.abc import Iterator

from pgcc.lab.common.storage import read_json, write_json
from pgcc.lab.data.corpus import Corpus
from pgcc.lab.selection.networks import TrainedNetwork
from pgcc.models import runtime
from stages.common import paths
from stages.common.running import run
from stages.common.settings import about
from stages.select_models.settings import ScoredNetwork, SelectModelsSettings

_PAPERS_CODE = "pgcc/lab/models/paper/cnn.py"


def _trained(name: str, text: str, folder: str, settings: SelectModelsSettings) -> TrainedNetwork:
    seeds = range(settings.seed, settings.seed + settings.seeds)
    return TrainedNetwork.of(name, text, (paths.model(folder, seed) for seed in seeds))


def _matrix_network(
    name: str, entry: ScoredNetwork, settings: SelectModelsSettings
) -> TrainedNetwork:
    rows = len(runtime.load(paths.model(name, settings.seed)).card.betas)
    if entry.code == _PAPERS_CODE:
        text = f"Our build of the CNN that the paper describes, on {rows} PHAT weightings, with "
        text += "weights trained in this run, not the authors'"
    else:
        text = f"The network in {entry.code}, on {rows} PHAT weightings, trained in this run"
    return _trained(name, text, name, settings)


def _others(settings: SelectModelsSettings) -> Iterator[tuple[str, TrainedNetwork]]:
    """The models that are scored everywhere, each after the key that brings it in."""
    own = _trained("trained", "Our own network, trained in this run", paths.EVIDENCE, settings)
    text = "Our own network, with the weights that the package ships"
    shipped = TrainedNetwork.of("pgcc", text, [paths.SHIPPED])
    # If this run made the shipped weights, one set of rows is enough.
    repeats = settings.evaluate.shipped and [*own.sha256.values()] == [*shipped.sha256.values()]
    if settings.evaluate.trained and not repeats:
        yield "evidence", own
    if settings.evaluate.shipped:
        yield "evaluate.shipped", shipped
    if read_json(paths.HELD_OUT_SCORES) is not None:
        text = "Our own network, adapted in this run"
        yield "adapt.start", _trained(paths.ADAPTED, text, paths.ADAPTED, settings)
    for name, file in settings.evaluate.models.items():
        text = f"The model in {file.name}, trained on {runtime.load(file).card.corpus}"
        yield f"evaluate.models.{name}", TrainedNetwork.of(name, text, [file])


def _write(kind: str, name: str, networks: list[TrainedNetwork]) -> None:
    if planned := read_json(paths.entry(paths.PLAN, kind, name)):
        audio = planned.pop("audio_sha256", ())
        planned["networks"] = [
            each.unless_heard(audio).model_dump(mode="json") for each in networks
        ]
    write_json(paths.entry(paths.SELECTED, kind, name), planned)


def main() -> None:
    settings, speakers = SelectModelsSettings.load(), Corpus.open(paths.CORPUS).speakers("test")
    matrix = {
        f"networks.{name}": _matrix_network(name, entry, settings)
        for name, entry in settings.networks.items()
    }
    others = dict(_others(settings))
    for key, network in (matrix | others).items():
        with about(key):
            network.require_held_out(speakers)

    text = "The talker network trained in this run, on the shipped pair network"
    own = [_trained("trained", text, paths.TALKERS, settings)] if settings.evaluate.trained else []
    names = read_json(paths.PLAN / "names.json")
    for name in names["scenarios"]:
        wanted = [
            network
            for network, entry in zip(matrix.values(), settings.networks.values(), strict=True)
            if entry.scenarios is None or name in entry.scenarios
        ]
        planned = read_json(paths.entry(paths.PLAN, "scenes", name))
        if planned and planned["room"] is None:  # random rooms, with several talkers
            _write("scenarios", name, [*others.values(), *own])
        else:
            _write("scenarios", name, [*wanted, *others.values()])
    for name in names["recordings"]:  # the paper's networks give no direction
        _write("recordings", name, [*others.values()])


if __name__ == "__main__":
    run(main)
