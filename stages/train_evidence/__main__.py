"""Speech and random rooms to our network."""

from pgcc.lab.data.corpus import Corpus
from pgcc.lab.models.evidence.module import EvidenceLesson
from stages import paths
from stages.fitting import train_seeds
from stages.params import Params
from stages.running import run


def main(params: Params) -> None:
    corpus = Corpus.open(paths.CORPUS)
    settings = params.evidence.model_dump() | params.sizes.evidence.model_dump()
    inputs = [paths.BANK, *sorted(path for path in paths.CORPUS.rglob("*") if path.is_file())]
    train_seeds(
        paths.EVIDENCE,
        lambda seed: EvidenceLesson(corpus, paths.BANK, seed=seed, **settings),
        params,
        settings,
        inputs,
    )


if __name__ == "__main__":
    run(main)
