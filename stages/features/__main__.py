"""Training scenes to the paper's feature matrices."""

from pgcc.lab.data.corpus import Corpus
from pgcc.lab.simulation import matrices
from stages import paths
from stages.params import Params
from stages.running import run


def main(params: Params) -> None:
    matrices.write(
        {paths.features(name): betas for name, betas in params.features.betas.items()},
        paths.TRAINING_SCENES,
        Corpus.open(paths.CORPUS),
        params.training_pair,
        params.signal.frame_length,
        scaled=params.features.scaled,
        seed=params.seed,
    )


if __name__ == "__main__":
    run(main, fans_out=True)
