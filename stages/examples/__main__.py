from pgcc.lab.data.corpus import Corpus
from pgcc.lab.examples import stored
from stages.common import paths
from stages.common.running import run
from stages.compute import workers
from stages.examples.settings import ExamplesSettings


def main() -> None:
    settings, corpus = ExamplesSettings.load(), Corpus.open(paths.CORPUS)
    counts = settings.counts.model_dump()
    with workers():
        stored.write(paths.EXAMPLES, corpus, settings.sounds, counts, settings.seed)


if __name__ == "__main__":
    run(main)
