from functools import partial

from pgcc.lab.data.corpus import Corpus
from pgcc.lab.models.speech.task import SpeechSettings, speech_task
from pgcc.lab.training.run import train_and_export
from stages.common import paths
from stages.common.running import run
from stages.train_speech.settings import TrainSpeechSettings


def main() -> None:
    settings = TrainSpeechSettings.load()
    speech = SpeechSettings(**settings.speech.model_dump(), **settings.size.model_dump())
    seeds = settings.trainer.seeds_from(settings.seed)
    train_and_export(
        partial(speech_task, Corpus.open(paths.CORPUS), settings.sounds, paths.BANK, speech),
        {seed: paths.model(paths.SPEECH, seed) for seed in seeds},
        settings.trainer,
        paths.CHECKPOINTS,
    )


if __name__ == "__main__":
    run(main)
