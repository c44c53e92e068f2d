from functools import partial

from pgcc.lab.data.corpus import Corpus
from pgcc.lab.models.talkers.task import TalkerSettings, talker_task
from pgcc.lab.training.run import train_and_export
from stages.common import paths
from stages.common.running import run
from stages.train_talkers.settings import TrainTalkersSettings


def main() -> None:
    settings = TrainTalkersSettings.load()
    chosen = settings.talkers.model_dump(exclude={"start"}) | settings.size.model_dump()
    task_for = partial(
        talker_task,
        Corpus.open(paths.CORPUS),
        paths.EXAMPLES,
        TalkerSettings(**chosen),
        start=settings.talkers.start,
    )
    seeds = settings.trainer.seeds_from(settings.seed)
    train_and_export(
        task_for,
        {seed: paths.model(paths.TALKERS, seed) for seed in seeds},
        settings.trainer,
        paths.CHECKPOINTS,
    )


if __name__ == "__main__":
    run(main)
