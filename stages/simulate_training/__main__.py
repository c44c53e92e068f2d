from pgcc.lab.data.corpus import Corpus
from pgcc.lab.rooms import acoustics
from pgcc.lab.simulation import training_scenes
from stages.common import paths
from stages.common.running import run
from stages.common.settings import about
from stages.compute import workers
from stages.simulate_training.settings import SimulateTrainingSettings


def main() -> None:
    settings = SimulateTrainingSettings.load()
    with about("simulate.rt60_s"):
        for rt60_s in settings.conditions.rt60_s:
            acoustics.walls(settings.room, rt60_s)
    with workers():
        training_scenes.write(
            paths.TRAINING_SCENES,
            Corpus.open(paths.CORPUS),
            settings.room,
            settings.spacing_m,
            settings.conditions,
            settings.size.validation_scenes,
            settings.seed,
        )


if __name__ == "__main__":
    run(main)
