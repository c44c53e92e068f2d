from functools import partial

from pgcc.lab.data.corpus import Corpus
from pgcc.lab.models.evidence.task import EvidenceSettings, evidence_task
from pgcc.lab.training.run import train_and_export
from stages.common import paths
from stages.common.running import run
from stages.train_evidence.settings import TrainEvidenceSettings


def main() -> None:
    settings = TrainEvidenceSettings.load()
    evidence = EvidenceSettings(**settings.evidence.model_dump(), **settings.size.model_dump())
    seeds = settings.trainer.seeds_from(settings.seed)
    train_and_export(
        partial(evidence_task, Corpus.open(paths.CORPUS), settings.sounds, paths.BANK, evidence),
        {seed: paths.model(paths.EVIDENCE, seed) for seed in seeds},
        settings.trainer,
        paths.CHECKPOINTS,
    )


if __name__ == "__main__":
    run(main)
