from pgcc.geometry.pair import Pair
from pgcc.lab.data.corpus import Corpus
from pgcc.lab.features import matrices
from stages.common import paths
from stages.common.running import run
from stages.compute import workers
from stages.features.settings import FeaturesSettings


def main() -> None:
    settings = FeaturesSettings.load()
    signal, features = settings.signal, settings.features
    with workers():
        matrices.write(
            {paths.features(name): betas for name, betas in features.betas.items()},
            paths.TRAINING_SCENES,
            Corpus.open(paths.CORPUS),
            Pair(signal.spacing_m, settings.speed_of_sound, signal.sample_rate),
            signal.frame_length,
            scaled=features.scaled,
            seed=settings.seed,
        )


if __name__ == "__main__":
    run(main)
