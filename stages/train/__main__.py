"""``python -m stages.train <name in networks>``."""

from functools import partial

from pgcc.errors import InputError
from pgcc.lab.models.paper.task import RegressionSettings, regression_task
from pgcc.lab.training.run import train_and_export
from stages.common import paths
from stages.common.running import run
from stages.train.settings import TrainSettings


def main(name: str) -> None:
    settings = TrainSettings.load()
    if name not in settings.networks:
        known = ", ".join(settings.networks)
        raise InputError(f"{paths.PARAMS}: networks: {name!r} is not one of {known}")
    network = settings.networks[name]
    regression = RegressionSettings(**settings.train.model_dump(), **settings.size.model_dump())
    train_and_export(
        partial(regression_task, network.code, paths.features(network.features), regression),
        {seed: paths.model(name, seed) for seed in settings.trainer.seeds_from(settings.seed)},
        settings.trainer,
        paths.CHECKPOINTS,
    )


if __name__ == "__main__":
    run(main)
