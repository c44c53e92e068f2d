from functools import partial

from pgcc.lab.data.corpus import Corpus
from pgcc.lab.models.talkers.task import TalkerSettings, talker_task
from pgcc.lab.training.run import train_and_export
from stages.common import paths
from stages.common.running import run
from stages.train_talkers.settings import TrainTalkersSettings


def main() -> None:
    settings = TrainTalkersSettings.load()
    talkers = TalkerSettings(**settings.talkers.model_dump(), **settings.size.model_dump())
    seeds = settings.trainer.seeds_from(settings.seed)
    train_and_export(
        partial(talker_task, Corpus.open(paths.CORPUS), paths.EXAMPLES, talkers),
        {seed: paths.model(paths.TALKERS, seed) for seed in seeds},
        settings.trainer,
        paths.CHECKPOINTS,
    )


if __name__ == "__main__":
    run(main)
