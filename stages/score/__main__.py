from pgcc.lab.common.storage import read_json, write_json
from pgcc.lab.evaluation import folders
from pgcc.labelled.folder import read_folder
from stages.common import paths
from stages.common.running import run
from stages.common.settings import about
from stages.compute import workers
from stages.score.settings import ScoreSettings


def main(name: str) -> None:
    settings = ScoreSettings(**read_json(paths.entry(paths.SELECTED, "recordings", name)))
    with workers(), about(f"recordings.{name}"):
        scores = folders.score(read_folder(settings.folder.resolve()), settings.networks)
    write_json(paths.entry(paths.SCORES, "recordings", name), scores)


if __name__ == "__main__":
    run(main)
