from pgcc.lab.common.storage import read_json, write_json
from pgcc.lab.data.corpus import Corpus
from pgcc.lab.selection.networks import TrainedNetwork
from stages.common import paths
from stages.common.running import run
from stages.common.settings import about
from stages.select_models.settings import SelectModelsSettings


def _trained(name: str, folder: str, settings: SelectModelsSettings) -> TrainedNetwork:
    seeds = range(settings.seed, settings.seed + settings.seeds)
    return TrainedNetwork.of(name, (paths.model(folder, seed) for seed in seeds))


def _write(kind: str, name: str, networks: list[TrainedNetwork]) -> None:
    planned = read_json(paths.entry(paths.PLAN, kind, name))
    models = {"networks": [network.model_dump(mode="json") for network in networks]}
    write_json(paths.entry(paths.SELECTED, kind, name), planned and planned | models)


def main() -> None:
    settings, speakers = SelectModelsSettings.load(), Corpus.open(paths.CORPUS).speakers("test")
    papers = [_trained(name, name, settings) for name in settings.networks]
    ours = [_trained("trained", paths.EVIDENCE, settings)]
    for network in papers + ours:
        network.require_held_out(speakers)
    if settings.evaluate.shipped:
        shipped = TrainedNetwork.of("pgcc", [paths.SHIPPED])
        with about("evaluate.shipped"):
            shipped.require_held_out(speakers)
        if [*ours[0].sha256.values()] == [*shipped.sha256.values()]:
            ours.clear()  # this run made the shipped weights; one set of rows is enough
        ours.append(shipped)

    names = read_json(paths.PLAN / "names.json")
    for name in names["scenarios"]:
        wanted = [
            network
            for network, entry in zip(papers, settings.networks.values(), strict=True)
            if entry.scenarios is None or name in entry.scenarios
        ]
        _write("scenarios", name, wanted + ours)
    for name in names["recordings"]:  # the paper's networks give no direction
        _write("recordings", name, ours)


if __name__ == "__main__":
    run(main)
