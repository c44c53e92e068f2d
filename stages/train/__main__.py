"""Feature matrices to a trained network: ``python -m stages.train <name in networks>``."""

import sys

from pgcc.lab.models.paper.regression import Regression
from stages import paths
from stages.fitting import train_seeds
from stages.params import Params
from stages.running import run


def main(params: Params) -> None:
    name = sys.argv[1]
    code, features = params.networks[name].code, paths.features(params.networks[name].features)
    settings = params.train.model_dump() | params.sizes.train.model_dump()
    train_seeds(
        name,
        lambda seed: Regression(code, features, seed=seed, **settings),
        params,
        settings,
        [code, features],
    )


if __name__ == "__main__":
    run(main)
