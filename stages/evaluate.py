"""Every estimator in every test condition."""

import json

from pgcc.lab.parallel.tasks import fan_out
from pgcc.lab.common.storage import write_text
from pgcc.lab.data.corpus import Corpus, audio_files
from pgcc.lab.evaluation import evaluation
from pgcc.lab.evaluation.lineup import Entrant
from pgcc.models import runtime as models
from stages import paths
from stages.params import Params, about
from stages.running import run
from stages.selection import selected


def entrants(params: Params, test_speakers: list[str]) -> list[Entrant]:
    def trained(name: str, folder: str, scenarios: tuple[str, ...] | None = None) -> Entrant:
        return Entrant(
            name, tuple(paths.model(folder, seed).resolve() for seed in params.seeds), scenarios
        )

    found = [trained(name, name, network.scenarios) for name, network in params.networks.items()]
    found.append(trained("trained", paths.EVIDENCE))
    for entrant in found:
        entrant.require_unheard(test_speakers)
    if params.evaluate.shipped:
        if [file.read_bytes() for file in found[-1].files] == [models.SHIPPED.read_bytes()]:
            found.pop()  # this run made the shipped weights; one set of rows is enough
        found.append(Entrant("pgcc", (models.SHIPPED,)))
        with about("evaluate.shipped"):
            found[-1].require_unheard(test_speakers)
    return found


def main(params: Params) -> None:
    corpus = Corpus.open(paths.CORPUS)
    bench = evaluation.Bench(
        scenes=paths.TEST_SCENES.resolve(),
        corpus=corpus.folder,
        signal=params.signal,
        entrants=entrants(params, corpus.speakers("test")),
        noises=audio_files(params.recorded.noise.resolve()),
        seed=params.seed,
    )
    tasks = [(condition, bench) for condition in selected(params)]
    rows = [row for rows in fan_out(evaluation.score, tasks, "conditions") for row in rows]
    write_text(paths.SCORES, json.dumps(rows) + "\n")


if __name__ == "__main__":
    run(main, fans_out=True)
