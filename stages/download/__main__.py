"""Speech to a split corpus."""

import tempfile
from pathlib import Path

from pgcc.lab.data import corpus, tsp
from stages import paths
from stages.params import Params, about
from stages.running import run

BUNDLED = Path("data/speech")


def main(params: Params) -> None:
    rate, sizes = params.signal.sample_rate, params.sizes.split.model_dump()
    if params.corpus.source == "folder":
        folder = params.corpus.folder
        name = "Asterisk prompts (bundled)" if folder == BUNDLED else folder.absolute().name
        with about("corpus.folder"):
            return corpus.build(folder, paths.CORPUS, name, rate, sizes)
    archive = paths.HOME / params.corpus.tsp.archive.expanduser()
    tsp.fetch(params.corpus.tsp.url, archive, params.corpus.tsp.sha256)
    paths.CORPUS.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=paths.CORPUS) as unpacked:
        tsp.unpack(archive, Path(unpacked))
        corpus.build(Path(unpacked), paths.CORPUS, "TSP", rate, sizes)


if __name__ == "__main__":
    run(main, fans_out=True)
