import tempfile
from pathlib import Path

from pgcc.lab.data import corpus
from pgcc.lab.download import tsp
from stages.common import paths
from stages.common.running import run
from stages.common.settings import about
from stages.compute import workers
from stages.download.settings import DownloadSettings

BUNDLED = Path("data/speech")


def main() -> None:
    settings = DownloadSettings.load()
    source, rate, sizes = settings.corpus, settings.sample_rate, settings.split.model_dump()
    if source.source == "folder":
        folder = source.folder
        name = "Asterisk prompts (bundled)" if folder == BUNDLED else folder.absolute().name
        with workers(), about("corpus.folder"):
            corpus.build(folder, paths.CORPUS, name, rate, sizes)
        return
    archive = paths.HOME / source.tsp.archive.expanduser()
    tsp.fetch(source.tsp.url, archive, source.tsp.sha256)
    paths.CORPUS.mkdir(parents=True, exist_ok=True)
    with workers(), tempfile.TemporaryDirectory(dir=paths.CORPUS) as unpacked:
        tsp.unpack(archive, Path(unpacked))
        corpus.build(Path(unpacked), paths.CORPUS, "TSP", rate, sizes)


if __name__ == "__main__":
    run(main)
